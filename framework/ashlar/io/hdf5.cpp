#include "ashlar/io/hdf5.hpp"

#include <algorithm>
#include <utility>

namespace ashlar::detail::h5 {

void check(std::int64_t status, const char* call) {
  if (status >= 0) return;
  std::string cause;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  std::erase(cause, '\n');
  throw Error(cat(call, " failed: ", cause));
}

Quiet::Quiet() {
  H5Eget_auto2(H5E_DEFAULT, &handler_, &data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Quiet::~Quiet() { H5Eset_auto2(H5E_DEFAULT, handler_, data_); }

Handle::Handle(hid_t id, const char* call) : id_(id) { check(id, call); }

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

void Handle::close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)), "closing"); }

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

void reserve(hid_t parent, const std::string& name, hid_t type, hsize_t count) {
  const Handle properties(H5Pcreate(H5P_DATASET_CREATE), "H5Pcreate");
  check(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY), "H5Pset_alloc_time");
  check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER), "H5Pset_fill_time");
  dataset(parent, name, type, {count}, properties);
}

hid_t type_of(const int* /*values*/) { return H5T_NATIVE_INT32; }
hid_t type_of(const std::int64_t* /*values*/) { return H5T_NATIVE_INT64; }
hid_t type_of(const std::uint64_t* /*values*/) { return H5T_NATIVE_UINT64; }
hid_t type_of(const float* /*values*/) { return H5T_NATIVE_FLOAT; }
hid_t type_of(const double* /*values*/) { return H5T_NATIVE_DOUBLE; }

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
  const Handle type(H5Tcopy(H5T_C_S1), "H5Tcopy");
  check(H5Tset_size(type, std::max<std::size_t>(text.size(), 1)), "H5Tset_size");
  check(H5Tset_strpad(type, H5T_STR_NULLPAD), "H5Tset_strpad");
  check(H5Tset_cset(type, encoding), "H5Tset_cset");
  return {H5Tcopy(type), "H5Tcopy"};
}

Handle open(hid_t parent, const std::string& name) {
  return {H5Oopen(parent, name.c_str(), H5P_DEFAULT), cat("opening ", name).c_str()};
}

Handle select_runs(hid_t dataset, const Runs& runs) {
  const Handle all(H5Dget_space(dataset), "H5Dget_space");
  require(H5Sget_simple_extent_ndims(all) == 1, "a dataset of values is not a list");
  check(H5Sselect_hyperslab(all, H5S_SELECT_SET, &runs.first, &runs.stride, &runs.count, &runs.length),
        "H5Sselect_hyperslab");
  return {H5Scopy(all), "H5Scopy"};
}

}  // namespace ashlar::detail::h5
