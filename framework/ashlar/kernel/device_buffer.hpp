// A list of values where kernels run, and a kernel's view of one.
#pragma once

#include <span>
#include <vector>

#include "ashlar/check/access_check.hpp"
#include "ashlar/core/error.hpp"
#include "ashlar/runtime/buffer.hpp"

namespace ashlar {

/// It owns nothing. Only kernels may read or write through it.
template <class T>
class DeviceSpan : public detail::Watched {
 public:
  DeviceSpan() = default;

  /// `data` is the caller's memory, where kernels run.
  KOKKOS_FUNCTION DeviceSpan(T* data, std::size_t size) : data_(data), size_(size) {}

  /// A writable span serves as a read-only one.
  template <class U, std::enable_if_t<std::is_same_v<const U, T>, int> = 0>
  KOKKOS_FUNCTION DeviceSpan(const DeviceSpan<U>& other)
      : Watched(other), data_(other.data()), size_(other.size()) {}

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](std::int64_t index) const {
    return element(data_.get(), index, size_);
  }

  KOKKOS_FUNCTION T* data() const { return data_.get(); }
  KOKKOS_FUNCTION std::size_t size() const { return size_; }

 private:
  detail::Address<T> data_;
  std::size_t size_ = 0;
};

/// It can be moved, not copied. Its destructor waits for the kernels launched so far.
template <class T>
class DeviceBuffer {
  static_assert(std::is_trivially_copyable_v<T>, "Ashlar: a DeviceBuffer holds a trivially copyable type");

 public:
  DeviceBuffer() = default;

  /// The values start undefined.
  explicit DeviceBuffer(std::size_t size) : values_(size, "ashlar::device_buffer", detail::Memory::user) {}
  explicit DeviceBuffer(const std::vector<T>& host) : DeviceBuffer(host.size()) { copy_from_host(host); }

  std::size_t size() const { return values_.size(); }
  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }

  /// What a kernel captures.
  DeviceSpan<T> span() & { return watched<T>(); }
  DeviceSpan<const T> span() const& { return watched<const T>(); }
  void span() && = delete;

  /// These come after the kernels launched so far, and are complete on return. They copy `host.size()`
  /// values, from element `first` of the buffer on.
  void copy_from_host(std::span<const T> host, std::size_t first = 0) {
    ashlar::copy_to_device(at(first, host.size()), host.data(), host.size_bytes());
  }
  void copy_to_host(std::span<T> host, std::size_t first = 0) const {
    ashlar::copy_to_host(host.data(), at(first, host.size()), host.size_bytes());
  }

  std::vector<T> to_host() const {
    std::vector<T> host(size());
    copy_to_host(host);
    return host;
  }

 private:
  template <class U>
  DeviceSpan<U> watched() const {
    DeviceSpan<U> view(values_.data(), size());
    detail::Watched::link(view, detail::device_memory());
    return view;
  }

  T* at(std::size_t first, std::size_t count) const {
    detail::require(first <= size() && count <= size() - first, "DeviceBuffer: asked to copy ", count,
                    " value(s) from element ", first, ", and it has ", size());
    return values_.data() + first;
  }

  detail::Buffer<T> values_;
};

}  // namespace ashlar
