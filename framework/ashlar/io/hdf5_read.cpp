#include "ashlar/io/hdf5_read.hpp"

namespace ashlar::detail::h5 {

void read_attribute(hid_t parent, const char* name, hid_t type, hssize_t count, void* values) {
  const Handle attribute(H5Aopen(parent, name, H5P_DEFAULT), cat("opening ", name).c_str());
  const hssize_t found = H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute), "H5Aget_space"));
  require(found == count, "its ", name, " has ", found, " value(s), not ", count);
  check(H5Aread(attribute, type, values), "H5Aread");
}

std::vector<std::string> members(hid_t group) {
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* names) -> herr_t {
    static_cast<std::vector<std::string>*>(names)->emplace_back(name);
    return 0;
  };
  std::vector<std::string> names;
  check(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names), "H5Literate");
  return names;
}

hsize_t num_values(hid_t dataset) {
  const hssize_t count = H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset), "H5Dget_space"));
  check(count, "H5Sget_simple_extent_npoints");
  return count;
}

hsize_t num_stored_values(hid_t dataset) {
  hsize_t bytes = 0;
  check(H5Fget_filesize(Handle(H5Iget_file_id(dataset), "H5Iget_file_id"), &bytes), "H5Fget_filesize");
  const hsize_t count = num_values(dataset);
  const std::size_t size = H5Tget_size(Handle(H5Dget_type(dataset), "H5Dget_type"));
  require(size > 0 && count <= bytes / size, "a dataset claims ", count, " values of ", size,
          " bytes, and the file has ", bytes, " bytes");
  return count;
}

std::string read_text(hid_t parent, const char* name) {
  const Handle data = open(parent, name);
  const Handle type(H5Dget_type(data), "H5Dget_type");
  require(H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0 && num_stored_values(data) == 1,
          "its ", name, " is not one text of fixed length");
  std::string text(H5Tget_size(type), '\0');
  check(H5Dread(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()), "H5Dread");
  return text == std::string(1, '\0') ? "" : text;  // HDF5 has no empty strings
}

void read_runs(hid_t dataset, const Runs& runs, hid_t type, void* values) {
  check(H5Dread(dataset, type, space({runs.count * runs.length}), select_runs(dataset, runs), H5P_DEFAULT,
                values),
        "H5Dread");
}

hid_t number_type(hid_t dataset) {
  const Handle stored(H5Dget_type(dataset), "H5Dget_type");
  const Handle native(H5Tget_native_type(stored, H5T_DIR_DEFAULT), "H5Tget_native_type");
  for (const hid_t type : {type_of<double>(), type_of<float>(), type_of<int>()}) {
    if (H5Tequal(native, type) > 0) return type;
  }
  throw Error("a dataset of values is not of double, float or int");
}

std::string name_of(hid_t number_type) {
  return number_type == type_of<double>() ? "double" : number_type == type_of<float>() ? "float" : "int";
}

}  // namespace ashlar::detail::h5
