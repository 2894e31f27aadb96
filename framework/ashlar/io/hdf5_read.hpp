// Reads from an HDF5 file that may be damaged: no size in it is believed until checked.
#pragma once

#include "ashlar/io/hdf5.hpp"

namespace ashlar::detail::h5 {

/// An Error unless the attribute has `count` values.
void read_attribute(hid_t parent, const char* name, hid_t type, hssize_t count, void* values);

template <class T>
T read_scalar(hid_t parent, const char* name) {
  T value{};
  read_attribute(parent, name, type_of<T>(), 1, &value);
  return value;
}

/// An IntVect or a RealVect.
template <class Vect>
Vect read_triple(hid_t parent, const char* name) {
  auto values = list(Vect());
  read_attribute(parent, name, type_of(values.data()), 3, values.data());
  return {values[0], values[1], values[2]};
}

/// The names in a group, in rising order.
std::vector<std::string> members(hid_t group);

hsize_t num_values(hid_t dataset);

/// The same, or an Error if the whole file is too small to hold them.
hsize_t num_stored_values(hid_t dataset);

template <class T>
std::vector<T> read_array(hid_t parent, const std::string& name) {
  const Handle data = open(parent, name);
  std::vector<T> values(num_stored_values(data));
  check(H5Dread(data, type_of<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), "H5Dread");
  return values;
}

/// A dataset that was written with `text_type`.
std::string read_text(hid_t parent, const char* name);

void read_runs(hid_t dataset, const Runs& runs, hid_t type, void* values);

/// `type_of` double, float or int, whichever the dataset holds, or an Error.
hid_t number_type(hid_t dataset);

/// "double", "float" or "int".
std::string name_of(hid_t number_type);

}  // namespace ashlar::detail::h5
