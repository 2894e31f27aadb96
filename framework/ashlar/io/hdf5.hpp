// HDF5's handles and calls, owned and checked.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <string>
#include <vector>

namespace ashlar::detail::h5 {

/// Throws an Error with HDF5's deepest message if `status` is negative.
void check(std::int64_t status, const char* call);

/// Keeps HDF5 from printing its own errors while it lives.
class Quiet {
 public:
  Quiet();
  ~Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;

 private:
  H5E_auto2_t handler_ = nullptr;
  void* data_ = nullptr;
};

class Handle {
 public:
  Handle(hid_t id, const char* call);
  ~Handle();
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  operator hid_t() const { return id_; }

  /// Closes it now, so that a failure is reported.
  void close();

 private:
  hid_t id_;
};

using Shape = std::vector<hsize_t>;

/// An empty shape is a scalar.
Handle space(const Shape& shape);
void select(hid_t space, const Shape& start, const Shape& count);

Handle group(hid_t parent, const std::string& name);
Handle dataset(hid_t parent, const std::string& name, hid_t type, const Shape& shape,
               hid_t properties = H5P_DEFAULT);

hid_t type_of(const int* values);
hid_t type_of(const std::int64_t* values);
hid_t type_of(const double* values);

void write_attribute(hid_t parent, const char* name, hid_t type, const Shape& shape, const void* values);
void write_dataset(hid_t parent, const char* name, hid_t type, const Shape& shape, const void* values);

/// Fixed length, with no terminator: ParaView 5.11 reads no other kind.
Handle text_type(const std::string& text, H5T_cset_t encoding);

template <class T>
void attribute(hid_t parent, const char* name, const std::vector<T>& values) {
  write_attribute(parent, name, type_of(values.data()), {values.size()}, values.data());
}

template <class T>
void attribute(hid_t parent, const char* name, const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    write_attribute(parent, name, type_of(&value), {}, &value);
  } else {
    const std::string& text = value;
    write_attribute(parent, name, text_type(text, H5T_CSET_ASCII), {}, text.data());
  }
}

template <class T>
void array(hid_t parent, const char* name, const Shape& shape, const std::vector<T>& values) {
  write_dataset(parent, name, type_of(values.data()), shape, values.data());
}

}  // namespace ashlar::detail::h5
