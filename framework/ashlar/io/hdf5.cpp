#include "ashlar/io/hdf5.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <string_view>
#include <system_error>

#include "ashlar/runtime/state.hpp"

namespace ashlar::detail::h5 {
namespace {

// The deepest entry of HDF5's error stack, and the errno of a system call that failed, or 0.
struct Failure {
  std::string function;
  std::string message;
  int system_code = 0;
};

// HDF5 puts a system call's errno in a message. By the time it returns, errno itself may have changed.
herr_t note_failure(unsigned depth, const H5E_error2_t* error, void* data) {
  Failure& failure = *static_cast<Failure*>(data);
  const std::string text = error->desc != nullptr ? error->desc : "";
  constexpr std::string_view marker = "errno = ";
  if (const std::size_t at = text.rfind(marker); at != text.npos && failure.system_code == 0) {
    failure.system_code = static_cast<int>(std::strtol(text.c_str() + at + marker.size(), nullptr, 10));
  }
  if (depth == 0) {
    failure.function = error->func_name != nullptr ? error->func_name : "";
    failure.message = text;
    std::erase(failure.message, '\n');
  }
  return 0;
}

}  // namespace

void check(std::int64_t status, const char* call) {
  if (status >= 0) return;
  const int last_errno = errno;
  Failure failure;
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_failure, &failure);
  // This function fails only in following a file's name through links, and leaves the errno out.
  if (failure.function.ends_with("build_actual_name") && failure.system_code == 0) {
    failure.system_code = last_errno != 0 ? last_errno : EIO;
  }
  // H5F_open itself objects only to who else has the file open: faults in its contents are found deeper.
  // EWOULDBLOCK is a lock's, which the environment variable HDF5_USE_FILE_LOCKING can turn back on.
  if (failure.system_code == EWOULDBLOCK || (failure.function == "H5F_open" && failure.system_code == 0)) {
    throw AccessError(cat("a program has it open for writing, or did not close it: ", failure.message));
  }
  if (failure.system_code != 0) throw AccessError(std::generic_category().message(failure.system_code));
  throw Error(cat(call, " failed: ", failure.message));
}

Session::Session() {
  // MPICH's MPI_Abort runs exit handlers, and HDF5's crashes on a file that it failed to write. Once MPI is
  // running it needs none, since MPI_Finalize ends it. This does nothing if the program has started HDF5.
  if (state_if_running() != nullptr) H5dont_atexit();
  H5Eget_auto2(H5E_DEFAULT, &handler_, &data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Session::~Session() { H5Eset_auto2(H5E_DEFAULT, handler_, data_); }

Handle::Handle(hid_t id, const char* call) : id_(id) { check(id, call); }

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

void Handle::close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)), "closing"); }

Handle file_access() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS), "H5Pcreate");
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
  check(H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true),
        "H5Pset_file_locking");
#else
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", /*overwrite=*/0);  // These read it at each open.
#endif
  return access;
}

Shape slowest_first(const IntVect& v, int rank) {
  Shape shape;
  for (int axis = rank - 1; axis >= 0; --axis) shape.push_back(v[axis]);
  return shape;
}

Handle space(const Shape& shape) {
  return {H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr), "H5Screate_simple"};
}

void select(hid_t space, const Shape& start, const Shape& count) {
  const Shape ones(start.size(), 1);
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, ones.data(), count.data()),
        "H5Sselect_hyperslab");
}

Handle group(hid_t parent, const std::string& name) {
  return {H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), "H5Gcreate"};
}

Handle dataset(hid_t parent, const std::string& name, hid_t type, const Shape& shape, hid_t properties) {
  return {H5Dcreate2(parent, name.c_str(), type, space(shape), H5P_DEFAULT, properties, H5P_DEFAULT),
          "H5Dcreate"};
}

void reserve(hid_t parent, const std::string& name, hid_t type, hsize_t count, hsize_t width) {
  const Handle properties(H5Pcreate(H5P_DATASET_CREATE), "H5Pcreate");
  check(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY), "H5Pset_alloc_time");
  check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER), "H5Pset_fill_time");
  dataset(parent, name, type, width == 1 ? Shape{count} : Shape{count, width}, properties);
}

void write_attribute(hid_t parent, const char* name, hid_t type, const Shape& shape, const void* values) {
  const Handle attribute(H5Acreate2(parent, name, type, space(shape), H5P_DEFAULT, H5P_DEFAULT), "H5Acreate");
  check(H5Awrite(attribute, type, values), "H5Awrite");
}

void write_dataset(hid_t parent, const char* name, hid_t type, const Shape& shape, const void* values) {
  Handle data = dataset(parent, name, type, shape);
  check(H5Dwrite(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), "H5Dwrite");
  data.close();
}

Handle text_type(const std::string& text, H5T_cset_t encoding) {
  Handle type(H5Tcopy(H5T_C_S1), "H5Tcopy");
  check(H5Tset_size(type, std::max<std::size_t>(text.size(), 1)), "H5Tset_size");
  check(H5Tset_strpad(type, H5T_STR_NULLPAD), "H5Tset_strpad");
  check(H5Tset_cset(type, encoding), "H5Tset_cset");
  return type;
}

bool exists(hid_t parent, const std::string& name) {
  const htri_t found = H5Lexists(parent, name.c_str(), H5P_DEFAULT);
  check(found, "H5Lexists");
  return found > 0;
}

Handle open(hid_t parent, const std::string& name) {
  return {H5Oopen(parent, name.c_str(), H5P_DEFAULT), cat("opening ", name).c_str()};
}

Handle select_runs(hid_t dataset, const Runs& runs) {
  Handle all(H5Dget_space(dataset), "H5Dget_space");
  require(H5Sget_simple_extent_ndims(all) == 1, "a dataset of values is not a list");
  check(H5Sselect_hyperslab(all, H5S_SELECT_SET, &runs.first, &runs.stride, &runs.count, &runs.length),
        "H5Sselect_hyperslab");
  return all;
}

}  // namespace ashlar::detail::h5
