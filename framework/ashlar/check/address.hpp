// How Ashlar's views hold a pointer to device memory.
#pragma once

#include <cstdint>

#include "ashlar/check/checks.hpp"

namespace ashlar::detail {

/// In a checked build it is a number, so that any pointer left in a kernel is known to be the host's.
template <class T>
class Address {
 public:
  Address() = default;

#ifdef ASHLAR_CHECKED
  KOKKOS_FORCEINLINE_FUNCTION explicit Address(T* pointer)
      : value_(reinterpret_cast<std::uintptr_t>(pointer)) {}
  KOKKOS_FORCEINLINE_FUNCTION T* get() const { return reinterpret_cast<T*>(value_); }

 private:
  std::uintptr_t value_ = 0;
#else
  KOKKOS_FORCEINLINE_FUNCTION explicit Address(T* pointer) : value_(pointer) {}
  KOKKOS_FORCEINLINE_FUNCTION T* get() const { return value_; }

 private:
  T* value_ = nullptr;
#endif
};

}  // namespace ashlar::detail
