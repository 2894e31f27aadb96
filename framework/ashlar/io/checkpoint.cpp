#include "ashlar/io/checkpoint.hpp"

#include <array>

#include "ashlar/field/staging.hpp"
#include "ashlar/io/checkpoint_index.hpp"
#include "ashlar/io/checksum.hpp"
#include "ashlar/io/draft.hpp"
#include "ashlar/io/field_writer.hpp"
#include "ashlar/io/header_tree.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar {
namespace detail {
namespace {

constexpr std::array note_attributes = {
    std::pair("app", &CheckpointNotes::app), std::pair("changed_ghosts", &CheckpointNotes::changed_ghosts),
    std::pair("last_row", &CheckpointNotes::last_row), std::pair("last_plot", &CheckpointNotes::last_plot),
    std::pair("other_inputs", &CheckpointNotes::other_inputs)};

std::string read_note(hid_t root, const char* name) {
  if (H5Aexists(root, name) == 0) return {};
  const h5::Handle type(H5Aget_type(h5::Handle(H5Aopen(root, name, H5P_DEFAULT), "H5Aopen")), "H5Aget_type");
  require(H5Tis_variable_str(type) == 0, "its ", name, " is not a text of fixed length");
  std::string text(H5Tget_size(type), '\0');
  h5::read_attribute(root, name, type, 1, text.data());
  return text;
}

// The checksum of this rank's equal share of the values, whichever boxes they belong to.
template <class Bits>
std::uint64_t checksum_of_share(hid_t file, const CheckpointIndex::Component& component, const Comm& comm) {
  const h5::Handle data = h5::open(file, component.stored.dataset);
  const hsize_t total = h5::num_values(data);
  const hsize_t share = (total + comm.size() - 1) / comm.size();
  const hsize_t end = std::min(total, share * (comm.rank() + 1));
  std::vector<Bits> values(std::min<hsize_t>(share, staged_points));
  std::uint64_t sum = 0;
  for (hsize_t at = share * comm.rank(); at < end; at += values.size()) {
    values.resize(std::min<hsize_t>(values.size(), end - at));
    h5::read_runs(data, {.first = at, .length = values.size()}, component.number_type, values.data());
    sum += checksum<Bits>(values, at);
  }
  return sum;
}

// Calls `visit(field, comp, name, component)` for each component of `fields`, with its match in the file.
template <class Visit>
void for_each_match(const std::vector<NamedField>& fields, const CheckpointIndex& index, const Visit& visit) {
  for (const NamedField& named : fields) {
    for (int comp = 0; comp < shape_of(named).ncomp; ++comp) {
      const std::string& name = named.names()[comp];
      const CheckpointIndex::Component& component = index.components[find_component(index.header, name)];
      named.visit([&](const auto& field) { visit(storage(field), comp, name, component); });
    }
  }
}

}  // namespace

void save_checkpoint(const std::string& path, const std::vector<NamedField>& fields,
                     const CheckpointHeader& header, const CheckpointNotes& notes) {
  const InPhase phase(Phase::output, "ashlar::write_checkpoint");
  std::optional<CheckpointIndex> index;
  write_fields(
      path, fields, header,
      {.exact = true,
       .dataset_of = checkpoint_data_path,
       .add_structure =
           [&](hid_t file) {
             add_checkpoint_tree(file, index.emplace(index_for(fields, header)));
             for (const auto& [name, note] : note_attributes) {
               if (!(notes.*note).empty()) h5::attribute(h5::open(file, "checkpoint"), name, notes.*note);
             }
           },
       .finish = [&](hid_t file, const auto& checksums) { write_checksums(file, *index, checksums); }});
}

CheckpointNotes notes_of_checkpoint(const std::string& path, const Comm& comm) {
  CheckpointNotes notes;
  const auto read = [&](hid_t file) {
    const h5::Handle root = h5::open(file, "checkpoint");
    for (const auto& [name, note] : note_attributes) notes.*note = read_note(root, name);
  };
  on_first_rank(comm, [&] { read_file(path, read); });
  for (const auto& [name, note] : note_attributes) notes.*note = broadcast(comm, notes.*note, 0);
  return notes;
}

std::optional<std::string> checkpoint_damage(const std::string& path, const Comm& comm) {
  const InPhase phase(Phase::output, "ashlar::verify_checkpoint");
  std::optional<CheckpointIndex> index;
  std::vector<std::uint64_t> sums;
  const auto add_up = [&](hid_t file) {
    for (const auto& component : index.emplace(read_index(file)).components) {
      const bool is_wide = H5Tget_size(component.number_type) == 8;
      sums.push_back((is_wide ? checksum_of_share<std::uint64_t>
                              : checksum_of_share<std::uint32_t>)(file, component, comm));
    }
  };
  std::string damage;
  succeed_together(comm, [&] {
    try {
      read_file(path, add_up);
    } catch (const DamagedFile& error) {
      damage = error.what();
    }
  });
  const Outcome first = first_failure(comm, {damage.empty() ? 0 : 1, damage});
  if (first.status != 0) return first.message;
  for (std::size_t n = 0; n < sums.size(); ++n) {
    if (comm.all_reduce(sums[n], std::plus()) != index->components[n].checksum) {
      return cat(path, " is damaged: the values of '", index->header.names[n],
                 "' do not match their checksum");
    }
  }
  return std::nullopt;
}

CheckpointHeader load_checkpoint(const std::string& path, const std::vector<NamedField>& fields,
                                 const Geometry& geom) {
  const InPhase phase(Phase::output, "ashlar::read_checkpoint");
  const Comm& comm = shape_of(fields[0]).layout.comm();
  std::optional<CheckpointIndex> index;
  const auto check = [&](hid_t file) {
    require_same_grid(index.emplace(read_index(file)).header, geom);
    for_each_match(fields, *index,
                   []<class T>(const Storage<T>& field, int, const auto& name, const auto& match) {
                     if (match.number_type != h5::type_of<T>()) {
                       throw InputError(cat("'", name, "' is ", h5::name_of(match.number_type),
                                            " in the file and ", h5::name_of(h5::type_of<T>()), " here"));
                     }
                     require_readable(match.stored, field, name);
                   });
  };
  const auto read = [&](hid_t file) {
    for_each_match(fields, *index, [&](const auto& field, int comp, const auto&, const auto& match) {
      read_values(file, match.stored, field, comp);
    });
  };
  succeed_together(comm, [&] { read_file(path, check); });
  succeed_together(comm, [&] { read_file(path, read); });
  return index->header;
}

}  // namespace detail

void write_checkpoint(const std::string& path, const std::vector<NamedField>& fields, const Geometry& geom,
                      double time, std::int64_t step, const CheckpointOptions& options) {
  detail::save_checkpoint(path, fields, {{geom, time, step, detail::names_of(fields), options.inputs}, {}});
}

FileHeader read_checkpoint(const std::string& path, const std::vector<NamedField>& fields,
                           const Geometry& geom) {
  detail::require_storable(fields, geom);
  for (const NamedField& field : fields) {
    detail::require(!detail::is_const(field), "read_checkpoint: the field of '", field.names()[0],
                    "' is const");
  }
  const Comm& comm = detail::shape_of(fields[0]).layout.comm();
  if (const auto damage = detail::checkpoint_damage(path, comm)) throw InputError(*damage);
  return detail::load_checkpoint(path, fields, geom);
}

}  // namespace ashlar
