#include "ashlar/io/field_writer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashlar/field/average.hpp"
#include "ashlar/field/staging.hpp"
#include "ashlar/io/checksum.hpp"
#include "ashlar/io/header_tree.hpp"
#include "ashlar/io/shared_file.hpp"
#include "ashlar/kernel/parallel_for.hpp"

namespace ashlar::detail {
namespace {

template <class T>
struct StageAtCells {
  Array4<double> staged;
  Array4<const T> field;
  int comp;
  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    staged(i, j, k) = mean_at_cell(field, i, j, k, comp);
  }
};

// Where each box's points begin.
std::vector<std::int64_t> starts_of(const Layout& layout, IndexType type) {
  const BoxArray& boxes = layout.boxes();
  std::vector<std::int64_t> starts(boxes.size());
  std::int64_t at = 0;
  for (const int b : boxes_by_rank(layout))
    starts[b] = std::exchange(at, at + convert(boxes[b], type).num_points());
  return starts;
}

StoredLevels places_for(const std::vector<LevelFields>& levels, const FileKind& kind) {
  StoredLevels stored;
  for (const auto& [geom, fields] : levels) {
    std::vector<StoredValues> components;
    for (const NamedField& named : fields) {
      const Layout& layout = shape_of(named).layout;
      const IndexType type = kind.exact ? shape_of(named).type : IndexType::cell();
      const hid_t own_type = named.visit([]<class T>(const FabArray<T>&) { return h5::type_of<T>(); });
      const auto starts = starts_of(layout, type);
      for (const std::string& name : named.names()) {
        if (!kind.only.empty() && std::ranges::count(kind.only, name) == 0) continue;
        components.push_back({name, kind.dataset_of(stored.size(), name),
                              kind.exact ? own_type : h5::type_of<double>(), layout.boxes(), type, starts});
      }
    }
    stored.push_back({geom, std::move(components)});
  }
  return stored;
}

// A little more than the file will take.
std::uintmax_t file_bytes(const StoredLevels& stored, const FileKind& kind) {
  std::uintmax_t bytes = 32768 + kind.more_bytes();
  for (const StoredLevel& level : stored) {
    for (const StoredValues& values : level.components)
      bytes += values.num_points() * H5Tget_size(values.number_type) + 160 * values.starts.size();
  }
  return bytes;
}

// Ranks that disagreed on these would write over each other.
std::uint64_t digest_of_shapes(const std::vector<LevelFields>& levels, const FileKind& kind) {
  Digest digest;
  for (const std::string& name : kind.only) digest.add(name);
  for (const LevelFields& level : levels) {
    digest.add(level.fields.size());
    for (const NamedField& named : level.fields) {
      const FieldShape& shape = shape_of(named);
      digest.add(Access::data(shape.layout)->fingerprint);
      digest.add(cat(shape.type));
      for (const std::string& name : named.names()) digest.add(name);
    }
  }
  return digest.sum();
}

template <class Stored, class T>
void stage(const StagedBatch& batch, Stored* buffer, const Storage<T>& field, int comp, IndexType type) {
  if constexpr (std::is_same_v<Stored, T>) {
    if (type == field.type) return copy_staged(Towards::buffer, batch, buffer, field, comp);
  }
  if constexpr (std::is_same_v<Stored, double>) {
    for (const auto& [box, local, start] : batch)
      ParallelFor(box, StageAtCells<T>{{buffer + start, box, 1}, field.array(local), comp}, "ashlar::write");
    synchronize();
  }
}

// Sets this rank's part of each checksum.
template <class Stored, class T>
void write_values(hid_t file, const Storage<T>& field, const std::vector<std::string>& names,
                  std::span<StoredValues> components, bool exact) {
  const auto batches = staging_batches(field, exact ? field.type : IndexType::cell());
  const Buffer<Stored> staging(staged_points, "ashlar::write_staging", Memory::pinned);
  for (int comp = 0; comp < field.ncomp; ++comp) {
    const auto found = std::ranges::find(components, names[comp], &StoredValues::name);
    if (found == components.end()) continue;
    StoredValues& stored = *found;
    const h5::Handle data = h5::open(file, stored.dataset);
    hsize_t at = stored.start_of_rank(field.layout);
    for (const StagedBatch& batch : batches) {
      stage(batch, staging.data(), field, comp, stored.type);
      const std::span<const Stored> values(staging.data(), batch.back().end());
      if (exact) stored.checksum += checksum(values, at);
      h5::write_run(data, at, values);
      at += values.size();
    }
  }
}

void write_level(hid_t file, const LevelFields& level, std::span<StoredValues> components, bool exact) {
  for (const NamedField& named : level.fields) {
    named.visit([&]<class T>(const FabArray<T>& field) {
      (exact ? write_values<T, T> : write_values<double, T>)(file, storage(field), named.names(), components,
                                                             exact);
    });
  }
}

}  // namespace

std::vector<int> boxes_by_rank(const Layout& layout) {
  std::vector<int> order(layout.boxes().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int b) { return layout.owners()[b]; });
  return order;
}

void write_fields(const std::string& path, const std::vector<LevelFields>& levels, const FileHeader& header,
                  const FileKind& kind) {
  const Comm& comm = comm_of(levels, path);
  for (const LevelFields& level : levels) {
    for (const NamedField& named : level.fields)
      named.visit([](const auto& field) { storage(field).checks().audit(); });
  }
  StoredLevels stored;
  const auto check = [&] {
    require_same_on_all_ranks(comm, digest_of_shapes(levels, kind),
                              "the fields' layouts, centrings or names");
    require_storable(levels);
    kind.check();
    require(std::isfinite(header.time), "the time is ", header.time);
    stored = places_for(levels, kind);
    return file_bytes(stored, kind);
  };
  const auto add_structure = [&](hid_t file) {
    add_header(file, header, stored, kind.version);
    kind.add_structure(file, stored);
  };
  const auto write = [&](hid_t file) {
    for (std::size_t level = 0; level < levels.size(); ++level)
      write_level(file, levels[level], stored[level].components, kind.exact);
  };
  const auto join_checksums = [&] {
    if (!kind.exact) return;
    for (StoredLevel& level : stored) {
      for (StoredValues& values : level.components)
        values.checksum = comm.all_reduce(values.checksum, std::plus());
    }
  };
  write_shared_file(comm, path, {check, add_structure, write, join_checksums, [&](hid_t file) {
                                   kind.finish(file, stored);
                                 }});
}

}  // namespace ashlar::detail
