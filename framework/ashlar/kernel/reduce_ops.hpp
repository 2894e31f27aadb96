// The ways to join values in a reduction.
#pragma once

#include <Kokkos_Macros.hpp>
#include <limits>

namespace ashlar {
namespace detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_nan(T value) {
  return value != value;  // NOLINT(misc-redundant-expression): it serves integers too, and vectorises
}

}  // namespace detail

/// In ParallelReduce, integers are summed in 64 bits, and floating-point values exactly, then rounded to
/// double.
struct Sum {
  template <class T>
  static constexpr T identity = 0;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T a, T b) const {
    return a + b;
  }
};

/// NaN if any value is.
struct Min {
  template <class T>
  static constexpr T identity = std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                                                     : std::numeric_limits<T>::max();

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T a, T b) const {
    return a < b || detail::is_nan(a) ? a : b;
  }
};

/// NaN if any value is.
struct Max {
  template <class T>
  static constexpr T identity = std::numeric_limits<T>::has_infinity ? -std::numeric_limits<T>::infinity()
                                                                     : std::numeric_limits<T>::lowest();

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T a, T b) const {
    return a > b || detail::is_nan(a) ? a : b;
  }
};

/// Several reductions in one pass. The kernel returns a std::tuple with a number for each, and so does
/// ParallelReduce:
///
///     const auto [least, total] = ParallelReduce(field, ReduceOps<Min, Sum>{}, kernel);
template <class... Ops>
struct ReduceOps {};

namespace detail {

template <class Op>
inline constexpr bool is_reduce_ops = false;
template <class... Ops>
inline constexpr bool is_reduce_ops<ReduceOps<Ops...>> = true;

}  // namespace detail
}  // namespace ashlar
