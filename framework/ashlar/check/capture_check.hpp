// Refuses at compile time, in every build, the kernels that could not run on a GPU.
#pragma once

#include <type_traits>

#include "ashlar/check/checks.hpp"

namespace ashlar {

/// Declares that a copy of T's bytes is a working T inside a kernel, although it has a destructor or
/// pointers:
///
///     template <> inline constexpr bool ashlar::safe_on_device<Table> = true;
///
/// Such a type may be a kernel itself, or go into a lambda through `borrow`. It is true of any Kokkos::View.
template <class T>
inline constexpr bool safe_on_device = Kokkos::is_view_v<T>;

namespace detail {

/// With Ashlar's own part, a kernel then fits in the 4 KiB that a GPU takes as arguments.
inline constexpr std::size_t max_kernel_bytes = 3072;

template <class F>
struct BytesOf {
  unsigned char bytes[sizeof(F)];
};

/// Making an object from bytes is a constant expression unless it holds a pointer, a reference or a union.
/// This is false where the compiler cannot tell: nvcc adds a pointer to every lambda, and g++ needs a literal
/// type.
template <class F>
constexpr bool holds_address() {
#ifndef __NVCC__
#ifdef __clang__
  constexpr bool can_tell = std::is_trivially_copyable_v<F>;
#else
  constexpr bool can_tell = std::is_trivially_copyable_v<F> && __is_literal_type(F);
#endif
  if constexpr (can_tell) {
    return !requires { typename std::bool_constant<(__builtin_bit_cast(F, BytesOf<F>{}), true)>; };
  }
#endif
  return false;
}

/// Whether the launch can be compiled. If anything is wrong with the kernel, an assertion has said what.
template <class F, class... Arguments>
constexpr bool check_kernel() {
  constexpr bool callable = std::is_invocable_v<const F&, Arguments...>;
  if constexpr (!callable) {
    constexpr bool is_mutable = std::is_invocable_v<F&, Arguments...>;
    static_assert(
        !is_mutable,
        "Ashlar: a kernel must not be mutable, because its threads share one copy of it. Remove `mutable` "
        "or make operator() const, and keep what changes in local variables or a field");
    static_assert(
        is_mutable,
        "Ashlar: the kernel cannot take this launch's arguments. Give it (int i, int j, int k), then n if "
        "there is an ncomp, or an Array4 for each field, of const for a const field; a Stencil's takes "
        "(const Point&). One over particles takes a const ParticleRef&, or a const ConstParticleRef& in a "
        "reduction, a deposit or a count of children. Then comes a const Interpolant& or a const "
        "Kokkos::Array<double, NComp>& for each field; in add, an integer; in add_from, the parent and an "
        "int");
  }
  // Only nvcc's device pass sees what a lambda holds.
#if !defined(__NVCC__) || defined(__CUDA_ARCH__)
  static_assert(
      sizeof(F) <= max_kernel_bytes,
      "Ashlar: a kernel may capture at most 3072 bytes. Put large tables in a DeviceBuffer, and capture "
      "its span()");
  if constexpr (!safe_on_device<F>) {
    // Whether a closure is trivially copyable is not reliably known. These two are.
    constexpr bool plain = std::is_trivially_copy_constructible_v<F> && std::is_trivially_destructible_v<F>;
    static_assert(
        plain,
        "Ashlar: this kernel captures an object that cannot be copied to a device, such as a std::vector, "
        "std::string or Kokkos::View. Capture numbers, an Array4, a DeviceBuffer's span(), or borrow(x) of "
        "a View or of a type declared safe_on_device");
    if constexpr (checked_build && plain) {
      static_assert(
          !holds_address<F>(),
          "Ashlar: this kernel captures a reference, `this` or a pointer, which on a GPU would lead to the "
          "host's memory. Capture by value, copy members to local variables first, and wrap a device "
          "pointer in a DeviceSpan or an Array4. A union, std::optional or std::variant looks the same here: "
          "capture its value");
    }
  }
#endif
  return callable;
}

}  // namespace detail
}  // namespace ashlar
