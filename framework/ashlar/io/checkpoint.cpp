#include "ashlar/io/checkpoint.hpp"

#include <array>

#include "ashlar/field/staging.hpp"
#include "ashlar/io/checkpoint_index.hpp"
#include "ashlar/io/checksum.hpp"
#include "ashlar/io/field_reader.hpp"
#include "ashlar/io/field_writer.hpp"
#include "ashlar/io/header_tree.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar {
namespace detail {
namespace {

constexpr std::array note_attributes = {
    std::pair("app", &CheckpointNotes::app),
    std::pair("changed_ghosts", &CheckpointNotes::changed_ghosts),
    std::pair("last_row", &CheckpointNotes::last_row),
    std::pair("last_plot", &CheckpointNotes::last_plot),
    std::pair("last_particle_plots", &CheckpointNotes::last_particle_plots),
    std::pair("other_inputs", &CheckpointNotes::other_inputs),
    std::pair("defined_files", &CheckpointNotes::defined_files)};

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
std::uint64_t checksum_of_share(hid_t file, const StoredValues& component, const Comm& comm) {
  const h5::Handle data = h5::open(file, component.dataset);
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

}  // namespace

void save_checkpoint(const std::string& path, const std::vector<LevelFields>& levels,
                     const CheckpointHeader& header, const CheckpointNotes& notes,
                     const ParticlesByName& particles) {
  const InPhase phase(Phase::output, "ashlar::write_checkpoint");
  const Comm& comm = comm_of(levels, path);
  const int version = levels.size() == 1 && header.numbers.empty() && particles.empty() ? 1 : 2;
  std::map<std::string, StoredParticles> sets;
  std::uintmax_t more_bytes = 512 * header.numbers.size();
  for (const auto& [name, set] : particles) {
    sets[name] = describe_particles(store_of(*set));
    more_bytes += sets[name].bytes();
  }
  const auto check = [&] {
    for (const auto& number : header.numbers) require_storable_name(number.first, "number");
  };
  const auto add_structure = [&](hid_t file, const StoredLevels& stored) {
    add_checkpoint_tree(file, {version, header, stored, sets});
    for (const auto& [name, note] : note_attributes) {
      if (!(notes.*note).empty()) h5::attribute(h5::open(file, "checkpoint"), name, notes.*note);
    }
  };
  const auto finish = [&](hid_t file, const StoredLevels& stored) {
    if (comm.rank() == 0) write_checksums(file, {version, header, stored, sets});
    for (const auto& [name, set] : particles)
      write_particle_values(h5::open(file, checkpoint_particles_path(name)), store_of(*set), sets[name]);
  };
  Digest numbers;
  add_numbers(numbers, header.numbers);
  require_same_on_all_ranks(comm, numbers.sum(), "a checkpoint's numbers");
  write_fields(path, levels, header,
               {.version = version,
                .exact = true,
                .more_bytes = [&] { return more_bytes; },
                .dataset_of = checkpoint_data_path,
                .check = check,
                .add_structure = add_structure,
                .finish = finish});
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
  StoredLevels levels;
  std::map<std::string, std::uint64_t> sums;  // by dataset
  std::map<std::string, StoredParticles> sets;
  const auto add_up = [&](hid_t file) {
    CheckpointIndex index = read_index(file);
    levels = std::move(index.levels);
    sets = std::move(index.particles);
    for (const auto& [name, stored] : sets) {
      const std::string group = checkpoint_particles_path(name);
      sums[group] = part_of_particle_checksum(h5::open(file, group), stored, comm);
    }
    for (const StoredLevel& level : levels) {
      for (const StoredValues& component : level.components) {
        const bool is_wide = H5Tget_size(component.number_type) == 8;
        const auto of_share = is_wide ? checksum_of_share<std::uint64_t> : checksum_of_share<std::uint32_t>;
        sums[component.dataset] = of_share(file, component, comm);
      }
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
  for (std::size_t level = 0; level < levels.size(); ++level) {
    for (const StoredValues& component : levels[level].components) {
      if (comm.all_reduce(sums[component.dataset], std::plus()) == component.checksum) continue;
      return cat(path, " is damaged: the values of '", component.name, "'",
                 level > 0 ? cat(" on level ", level) : "", " do not match their checksum");
    }
  }
  for (const auto& [name, stored] : sets) {
    if (comm.all_reduce(sums[checkpoint_particles_path(name)], std::plus()) != stored.checksum)
      return cat(path, " is damaged: the particles '", name, "' do not match their checksum");
  }
  return std::nullopt;
}

CheckpointHeader load_checkpoint(const std::string& path, const std::vector<LevelFields>& levels) {
  const InPhase phase(Phase::output, "ashlar::read_checkpoint");
  std::optional<CheckpointIndex> index;
  read_fields(path, levels, [&](hid_t file) { return index.emplace(read_index(file)).levels; });
  return index->header;
}

void load_checkpoint(const std::string& path, const std::string& name, ParticleContainer& particles) {
  const InPhase phase(Phase::output, "ashlar::read_checkpoint");
  const std::string group = checkpoint_particles_path(name);
  load_particles(path, group, group, *Access::data(particles));
}

}  // namespace detail

void write_checkpoint(const std::string& path, const std::vector<LevelFields>& levels, double time,
                      std::int64_t step, const CheckpointOptions& options) {
  detail::require(!levels.empty(), "cannot write ", path, ": there are no levels");
  detail::save_checkpoint(
      path, levels, {{levels[0].geom, time, step, detail::names_of(levels[0].fields), options.inputs}, {}});
}

void write_checkpoint(const std::string& path, const std::vector<NamedField>& fields, const Geometry& geom,
                      double time, std::int64_t step, const CheckpointOptions& options) {
  write_checkpoint(path, std::vector<LevelFields>{{geom, fields}}, time, step, options);
}

FileHeader read_checkpoint(const std::string& path, const std::vector<LevelFields>& levels) {
  detail::require(!levels.empty(), "cannot read ", path, ": there are no levels");
  detail::require_storable(levels);
  for (const LevelFields& level : levels) {
    for (const NamedField& field : level.fields)
      detail::require(!detail::is_const(field), "read_checkpoint: the field of '", field.names()[0],
                      "' is const, as are all that level_fields lists");
  }
  if (const auto damage = detail::checkpoint_damage(path, detail::comm_of(levels, path)))
    throw InputError(*damage);
  return detail::load_checkpoint(path, levels);
}

FileHeader read_checkpoint(const std::string& path, const std::vector<NamedField>& fields,
                           const Geometry& geom) {
  return read_checkpoint(path, std::vector<LevelFields>{{geom, fields}});
}

std::vector<SavedLevel> levels_of_checkpoint(const std::string& path, const Geometry& geom,
                                             const Comm& comm) {
  using namespace detail;
  const InPhase phase(Phase::output, "ashlar::read_checkpoint");
  std::optional<CheckpointIndex> index;
  const auto read = [&](hid_t file) { require_same_grid(index.emplace(read_index(file)).header.geom, geom); };
  succeed_together(comm, [&] { read_file(path, read); });
  return outline_of(index->levels);
}

}  // namespace ashlar
