#include "ashlar/io/shared_file.hpp"

#include <sys/resource.h>

#include <filesystem>
#include <optional>

#include "ashlar/io/draft.hpp"
#include "ashlar/io/mpi_io_name.hpp"
#include "ashlar/runtime/state.hpp"

namespace ashlar::detail {
namespace {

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

void create_skeleton(const std::string& path, const FileStages& stages) {
  const h5::Handle access = h5::file_access();
  h5::check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110), "H5Pset_libver_bounds");
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
  h5::check(file, "H5Fcreate");
  stages.add_structure(file);
  h5::check(H5Fclose(file), "H5Fclose");
}

hid_t open_on_all_ranks(const MpiIoName& name, const Comm& comm) {
  const h5::Handle access = h5::file_access();
  h5::check(H5Pset_fapl_mpio(access, comm.native(), MPI_INFO_NULL), "H5Pset_fapl_mpio");
  const hid_t file = H5Fopen(name.c_str(), H5F_ACC_RDWR, access);
  h5::check(file, "H5Fopen");
  return file;
}

}  // namespace

void write_shared_file(const Comm& comm, const std::string& path, const FileStages& stages) {
  const h5::Session session;
  Draft draft(comm, path);
  std::optional<MpiIoName> shared_name;
  draft.on_all_ranks([&] {
    require_room(path, stages.check(), comm);
    shared_name.emplace(draft.name(), /*maker=*/comm.rank() == 0);
  });

  // After a failure the file stays open: closing it could crash, or wait for a rank that will never come.
  const bool was_unsafe = std::exchange(state().unsafe_to_finalize, true);
  hid_t file = H5I_INVALID_HID;
  draft.on_first_rank([&] { create_skeleton(draft.name(), stages); });
  draft.collectively([&] { file = open_on_all_ranks(*shared_name, comm); });
  draft.on_all_ranks([&] { stages.write(file); });
  stages.join();
  draft.on_all_ranks([&] { stages.finish(file); });
  draft.collectively([&] { h5::check(H5Fflush(file, H5F_SCOPE_LOCAL), "H5Fflush"); });
  draft.collectively([&] { h5::check(H5Fclose(file), "H5Fclose"); });
  state().unsafe_to_finalize = was_unsafe;
  shared_name.reset();
  draft.publish();
}

}  // namespace ashlar::detail
