// How Ashlar's views hold a pointer to device memory.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ashlar/check/checks.hpp"

namespace ashlar::detail {

/// In a checked build it is a number, so that any pointer left in a kernel is known to be the host's.
template <class T>
class Address {
 public:
  Address() = default;
  KOKKOS_FORCEINLINE_FUNCTION explicit Address(T* pointer) : value_(reinterpret_cast<Value>(pointer)) {}

  KOKKOS_FORCEINLINE_FUNCTION T* get() const { return reinterpret_cast<T*>(value_); }

 private:
  using Value = std::conditional_t<checked_build, std::uintptr_t, T*>;
  Value value_{};
};

}  // namespace ashlar::detail
