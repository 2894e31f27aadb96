#include "ashlar/io/field_writer.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <optional>

#include "ashlar/field/average.hpp"
#include "ashlar/field/staging.hpp"
#include "ashlar/io/checksum.hpp"
#include "ashlar/io/draft.hpp"
#include "ashlar/io/header_tree.hpp"
#include "ashlar/io/mpi_io_name.hpp"
#include "ashlar/kernel/parallel_for.hpp"
#include "ashlar/runtime/state.hpp"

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

// What is found here is found before HDF5 can be left in a bad state.
void require_room(const std::string& path, std::uintmax_t bytes, const Comm& comm) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  require(bytes <= limit.rlim_cur, "it needs ", bytes, " bytes, and the file-size limit is ", limit.rlim_cur);
  if (comm.rank() != 0) return;
  const std::uintmax_t available =
      std::filesystem::space(std::filesystem::absolute(path).parent_path()).available;
  require(bytes <= available, "no space: it needs ", bytes, " bytes, and its disk has ", available, " left");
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

// One process makes everything but the values, so that the ranks' writes change no metadata.
void create_skeleton(const std::string& path, const FileHeader& header, const StoredLevels& stored,
                     const FileKind& kind) {
  const h5::Handle access = h5::file_access();
  h5::check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110), "H5Pset_libver_bounds");
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
  h5::check(file, "H5Fcreate");
  add_header(file, header, stored, kind.version);
  kind.add_structure(file, stored);
  h5::check(H5Fclose(file), "H5Fclose");
}

hid_t open_on_all_ranks(const MpiIoName& name, const Comm& comm) {
  const h5::Handle access = h5::file_access();
  h5::check(H5Pset_fapl_mpio(access, comm.native(), MPI_INFO_NULL), "H5Pset_fapl_mpio");
  const hid_t file = H5Fopen(name.c_str(), H5F_ACC_RDWR, access);
  h5::check(file, "H5Fopen");
  return file;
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

// Sets this rank's part of each checksum. The writes are independent: collective ones have reported success
// on a full disk.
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
  const h5::Session session;
  Draft draft(comm, path);
  std::optional<MpiIoName> shared_name;
  StoredLevels stored;
  draft.on_all_ranks([&] {
    require_same_on_all_ranks(comm, digest_of_shapes(levels, kind),
                              "the fields' layouts, centrings or names");
    require_storable(levels);
    kind.check();
    require(std::isfinite(header.time), "the time is ", header.time);
    stored = places_for(levels, kind);
    require_room(path, file_bytes(stored, kind), comm);
    shared_name.emplace(draft.name(), /*maker=*/comm.rank() == 0);
  });

  // After a failure the file stays open: closing it could crash, or wait for a rank that will never come.
  const bool was_unsafe = std::exchange(state().unsafe_to_finalize, true);
  hid_t file = H5I_INVALID_HID;
  draft.on_first_rank([&] { create_skeleton(draft.name(), header, stored, kind); });
  draft.collectively([&] { file = open_on_all_ranks(*shared_name, comm); });
  draft.on_all_ranks([&] {
    for (std::size_t level = 0; level < levels.size(); ++level)
      write_level(file, levels[level], stored[level].components, kind.exact);
  });
  if (kind.exact) {
    for (StoredLevel& level : stored) {
      for (StoredValues& values : level.components)
        values.checksum = comm.all_reduce(values.checksum, std::plus());
    }
  }
  draft.on_all_ranks([&] { kind.finish(file, stored); });
  draft.collectively([&] { h5::check(H5Fflush(file, H5F_SCOPE_LOCAL), "H5Fflush"); });
  draft.collectively([&] { h5::check(H5Fclose(file), "H5Fclose"); });
  state().unsafe_to_finalize = was_unsafe;
  shared_name.reset();
  draft.publish();
}

}  // namespace ashlar::detail
