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
#include "ashlar/runtime/run.hpp"
#include "ashlar/runtime/state.hpp"

namespace ashlar::detail {
namespace {

template <class T>
struct StageExactly {
  using Stored = T;
  Array4<T> staged;
  Array4<const T> field;
  int comp;
  KOKKOS_FUNCTION void operator()(int i, int j, int k) const { staged(i, j, k) = field(i, j, k, comp); }
};

template <class T>
struct StageAtCells {
  using Stored = double;
  Array4<double> staged;
  Array4<const T> field;
  int comp;
  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    staged(i, j, k) = mean_at_cell(field, i, j, k, comp);
  }
};

IndexType stored_centring(const FieldShape& shape, const FileKind& kind) {
  return kind.exact ? shape.type : IndexType::cell();
}

hsize_t points_below_rank(const Layout& layout, IndexType type, int rank) {
  hsize_t points = 0;
  for (int b = 0; b < layout.boxes().size(); ++b) {
    if (layout.owners()[b] < rank) points += convert(layout.boxes()[b], type).num_points();
  }
  return points;
}

// A little more than the file will take.
std::uintmax_t file_bytes(const std::vector<NamedField>& fields, const FileKind& kind) {
  std::uintmax_t bytes = 32768;
  for (const NamedField& named : fields) {
    const FieldShape& shape = shape_of(named);
    const std::size_t size =
        named.visit([&]<class T>(const FabArray<T>&) { return kind.exact ? sizeof(T) : 8; });
    const hsize_t points =
        points_below_rank(shape.layout, stored_centring(shape, kind), shape.layout.comm().size());
    bytes += shape.ncomp * (points * size + std::uintmax_t{160} * shape.layout.boxes().size());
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
std::uint64_t digest_of_shapes(const std::vector<NamedField>& fields) {
  Digest digest;
  for (const NamedField& named : fields) {
    const FieldShape& shape = shape_of(named);
    digest.add(Access::data(shape.layout)->fingerprint);
    digest.add(cat(shape.type));
    for (const std::string& name : named.names()) digest.add(name);
  }
  return digest.sum();
}

// One process makes everything but the values, so that the ranks' writes change no metadata.
void create_skeleton(const std::string& path, const FileHeader& header, const FileKind& kind) {
  const h5::Handle access = h5::file_access();
  h5::check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110), "H5Pset_libver_bounds");
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
  h5::check(file, "H5Fcreate");
  add_header(file, header);
  kind.add_structure(file);
  h5::check(H5Fclose(file), "H5Fclose");
}

hid_t open_on_all_ranks(const MpiIoName& name, const Comm& comm) {
  const h5::Handle access = h5::file_access();
  h5::check(H5Pset_fapl_mpio(access, comm.native(), MPI_INFO_NULL), "H5Pset_fapl_mpio");
  const hid_t file = H5Fopen(name.c_str(), H5F_ACC_RDWR, access);
  h5::check(file, "H5Fopen");
  return file;
}

// Appends this rank's part of each component's checksum. The writes are independent: collective ones have
// reported success on a full disk.
template <class Stage, class T>
void write_values(hid_t file, const FileKind& kind, const Storage<T>& field,
                  const std::vector<std::string>& names, std::vector<std::uint64_t>& checksums) {
  using Stored = typename Stage::Stored;
  const IndexType type = stored_centring(field, kind);
  const hsize_t first = points_below_rank(field.layout, type, field.layout.comm().rank());
  const auto batches = staging_batches(field, type);
  const Buffer<Stored> staging(staged_points, "ashlar::write_staging", Memory::pinned);
  for (int comp = 0; comp < field.ncomp; ++comp) {
    const h5::Handle data = h5::open(file, kind.dataset_of(names[comp]));
    std::uint64_t& sum = checksums.emplace_back(0);
    hsize_t at = first;
    for (const std::vector<StagedPiece>& batch : batches) {
      for (const auto& [box, local, start] : batch) {
        ParallelFor(box, Stage{{staging.data() + start, box, 1}, field.array(local), comp}, "ashlar::write");
      }
      synchronize();
      const std::span<const Stored> values(staging.data(), batch.back().end());
      if (kind.exact) sum += checksum(values, at);
      h5::write_run(data, at, values);
      at += values.size();
    }
  }
}

std::vector<std::uint64_t> write_all_values(hid_t file, const std::vector<NamedField>& fields,
                                            const FileKind& kind) {
  std::vector<std::uint64_t> checksums;
  for (const NamedField& named : fields) {
    named.visit([&]<class T>(const FabArray<T>& field) {
      const bool as_it_is = kind.exact || (std::is_same_v<T, double> && field.type() == IndexType::cell());
      const auto write = as_it_is ? write_values<StageExactly<T>, T> : write_values<StageAtCells<T>, T>;
      write(file, kind, storage(field), named.names(), checksums);
    });
  }
  return checksums;
}

}  // namespace

std::vector<int> stored_order(const Layout& layout) {
  std::vector<int> order(layout.boxes().size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return layout.owners()[a] < layout.owners()[b]; });
  return order;
}

void write_fields(const std::string& path, const std::vector<NamedField>& fields, const FileHeader& header,
                  const FileKind& kind) {
  require(!fields.empty(), "cannot write ", path, ": there are no fields");
  const Comm& comm = shape_of(fields[0]).layout.comm();
  for (const NamedField& named : fields)
    named.visit([](const auto& field) { storage(field).checks().audit(); });
  const h5::Session session;
  Draft draft(comm, path);
  std::optional<MpiIoName> shared_name;
  draft.on_all_ranks([&] {
    require_same_on_all_ranks(comm, digest_of_shapes(fields), "the fields' layouts, centrings or names");
    require_storable(fields, header.geom);
    require(std::isfinite(header.time), "the time is ", header.time);
    require_room(path, file_bytes(fields, kind), comm);
    shared_name.emplace(draft.name(), /*maker=*/comm.rank() == 0);
  });

  // After a failure the file stays open: closing it could crash, or wait for a rank that will never come.
  const bool was_unsafe = std::exchange(state().unsafe_to_finalize, true);
  hid_t file = H5I_INVALID_HID;
  std::vector<std::uint64_t> checksums;
  draft.on_first_rank([&] { create_skeleton(draft.name(), header, kind); });
  draft.collectively([&] { file = open_on_all_ranks(*shared_name, comm); });
  draft.on_all_ranks([&] { checksums = write_all_values(file, fields, kind); });
  if (kind.finish) {
    for (std::uint64_t& sum : checksums) sum = comm.all_reduce(sum, std::plus());
    draft.on_first_rank([&] { kind.finish(file, checksums); });
  }
  draft.collectively([&] { h5::check(H5Fflush(file, H5F_SCOPE_LOCAL), "H5Fflush"); });
  draft.collectively([&] { h5::check(H5Fclose(file), "H5Fclose"); });
  state().unsafe_to_finalize = was_unsafe;
  shared_name.reset();
  draft.publish();
}

}  // namespace ashlar::detail
