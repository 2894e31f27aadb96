// HDF5's handles and calls, owned and checked.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ashlar/core/error.hpp"
#include "ashlar/index/int_vect.hpp"

namespace ashlar::detail::h5 {

/// A failure that says nothing of a file's contents: the system refused a call, or the file is in use.
class AccessError : public Error {
 public:
  using Error::Error;
};

/// If `status` is negative, throws an AccessError, or else an Error with HDF5's deepest message.
void check(std::int64_t status, const char* call);

/// Make one before any other use of HDF5. It keeps HDF5 from printing its own errors while it lives.
class Session {
 public:
  Session();
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Keeps it from printing them afterwards too.
  void stay_quiet() { handler_ = nullptr; }

 private:
  H5E_auto2_t handler_ = nullptr;
  void* data_ = nullptr;
};

class Handle {
 public:
  Handle(hid_t id, const char* call);
  ~Handle();
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  operator hid_t() const { return id_; }

  /// Closes it now, so that a failure is reported.
  void close();

 private:
  hid_t id_;
};

/// The properties with which every file is opened. They take no lock, which some parallel file systems
/// refuse.
Handle file_access();

using Shape = std::vector<hsize_t>;

/// The first `rank` numbers of `v`, in HDF5's order.
Shape slowest_first(const IntVect& v, int rank = 3);

/// An empty shape is a scalar.
Handle space(const Shape& shape);
void select(hid_t space, const Shape& start, const Shape& count);

Handle group(hid_t parent, const std::string& name);
Handle dataset(hid_t parent, const std::string& name, hid_t type, const Shape& shape,
               hid_t properties = H5P_DEFAULT);

/// A list of `count` values, or rows of `width`, whose room is set aside now, so that writing them changes no
/// metadata.
void reserve(hid_t parent, const std::string& name, hid_t type, hsize_t count, hsize_t width = 1);

inline hid_t type_of(const std::uint8_t* /*values*/) { return H5T_NATIVE_UINT8; }
inline hid_t type_of(const int* /*values*/) { return H5T_NATIVE_INT32; }
inline hid_t type_of(const std::int64_t* /*values*/) { return H5T_NATIVE_INT64; }
inline hid_t type_of(const std::uint64_t* /*values*/) { return H5T_NATIVE_UINT64; }
inline hid_t type_of(const float* /*values*/) { return H5T_NATIVE_FLOAT; }
inline hid_t type_of(const double* /*values*/) { return H5T_NATIVE_DOUBLE; }

template <class T>
hid_t type_of() {
  return type_of(static_cast<const T*>(nullptr));
}

/// The three numbers of an IntVect or a RealVect.
template <class Vect>
auto list(const Vect& v) {
  return std::vector{v[0], v[1], v[2]};
}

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

/// Whether there is a link of that name. Any groups on the way to it must exist.
bool exists(hid_t parent, const std::string& name);

/// A group or a dataset.
Handle open(hid_t parent, const std::string& name);

/// `count` runs of `length` values in a list, which start `stride` apart.
struct Runs {
  hsize_t first;
  hsize_t length;
  hsize_t count = 1;
  hsize_t stride = 1;
};

/// The dataset's space, with `runs` selected. An Error unless it is a list.
Handle select_runs(hid_t dataset, const Runs& runs);

template <class T>
void write_run(hid_t dataset, hsize_t first, std::span<const T> values) {
  check(H5Dwrite(dataset, type_of<T>(), space({values.size()}), select_runs(dataset, {first, values.size()}),
                 H5P_DEFAULT, values.data()),
        "H5Dwrite");
}

}  // namespace ashlar::detail::h5
