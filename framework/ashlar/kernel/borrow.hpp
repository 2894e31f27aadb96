// The way to take a Kokkos::View, or another object that owns device memory, into a kernel.
#pragma once

#include <cstring>
#include <new>

#include "ashlar/check/capture_check.hpp"
#include "ashlar/kernel/kokkos_view.hpp"

namespace ashlar {

/// The bytes of a T, which own nothing. Use it as a pointer to the T, or index it as the T is indexed.
template <class T>
class Borrowed {
 public:
  KOKKOS_FORCEINLINE_FUNCTION const T& operator*() const { return *reinterpret_cast<const T*>(bytes_); }
  KOKKOS_FORCEINLINE_FUNCTION const T* operator->() const { return &**this; }

  template <class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) operator()(const Arguments&... arguments) const {
    return (**this)(arguments...);
  }

 private:
  template <class U>
  friend Borrowed<U> borrow(const U& object);

  constexpr Borrowed() = default;

  alignas(T) unsigned char bytes_[sizeof(T)] = {};
};

/// What a kernel captures in place of `object`, which must outlive the kernels that use it. For a View that
/// this rank's kernels cannot reach, an Error.
template <class T>
Borrowed<T> borrow(const T& object) {
  static_assert(
      safe_on_device<T>,
      "Ashlar: borrow takes a Kokkos::View, or a type declared safe_on_device. Declare yours so if all that "
      "it points to is device memory; otherwise copy its values to a DeviceBuffer");
  if constexpr (Kokkos::is_view_v<T>) detail::require_reachable<typename T::memory_space>("borrow");
  Borrowed<T> borrowed;
  std::memcpy(borrowed.bytes_, static_cast<const void*>(&object), sizeof(T));
  return borrowed;
}

/// A temporary would be gone before the kernel ran.
template <class T>
void borrow(const T&& temporary) = delete;

}  // namespace ashlar
