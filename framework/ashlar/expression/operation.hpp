// The operations that expressions are made of, and their one definition for the host and every back end.
#pragma once

#include <Kokkos_MathematicalFunctions.hpp>
#include <cstdint>

#include "ashlar/expression/elementary.hpp"

// Each one's name, and its value from the operands a, b and c.
#define ASHLAR_DETAIL_ARITHMETIC(EACH)   \
  EACH(copy, a)                          \
  EACH(add, (a + b))                     \
  EACH(subtract, (a - b))                \
  EACH(multiply, (a * b))                \
  EACH(divide, (a / b))                  \
  EACH(negate, -a)                       \
  EACH(square, (a * a))                  \
  EACH(less, a < b ? 1 : 0)              \
  EACH(less_equal, a <= b ? 1 : 0)       \
  EACH(equal, a == b ? 1 : 0)            \
  EACH(not_equal, a != b ? 1 : 0)        \
  EACH(both, a != 0 && b != 0 ? 1 : 0)   \
  EACH(either, a != 0 || b != 0 ? 1 : 0) \
  EACH(select, a != 0 ? b : c)           \
  EACH(min, b < a ? b : a)               \
  EACH(max, a < b ? b : a)               \
  EACH(sign, a > 0 ? 1 : a < 0 ? -1 : a) \
  EACH(abs, Kokkos::fabs(a))

#define ASHLAR_DETAIL_FUNCTIONS(EACH)  \
  EACH(sqrt, Kokkos::sqrt(a))          \
  EACH(floor, Kokkos::floor(a))        \
  EACH(ceil, Kokkos::ceil(a))          \
  EACH(round, Kokkos::round(a))        \
  EACH(fmod, Kokkos::fmod(a, b))       \
  EACH(exp, elementary::exp(a))        \
  EACH(log, elementary::log(a))        \
  EACH(log2, elementary::log2(a))      \
  EACH(log10, elementary::log10(a))    \
  EACH(pow, elementary::pow(a, b))     \
  EACH(cbrt, elementary::cbrt(a))      \
  EACH(hypot, elementary::hypot(a, b)) \
  EACH(sin, elementary::sin(a))        \
  EACH(cos, elementary::cos(a))        \
  EACH(tan, elementary::tan(a))        \
  EACH(asin, elementary::asin(a))      \
  EACH(acos, elementary::acos(a))      \
  EACH(atan, elementary::atan(a))      \
  EACH(atan2, elementary::atan2(a, b)) \
  EACH(sinh, elementary::sinh(a))      \
  EACH(cosh, elementary::cosh(a))      \
  EACH(tanh, elementary::tanh(a))      \
  EACH(asinh, elementary::asinh(a))    \
  EACH(acosh, elementary::acosh(a))    \
  EACH(atanh, elementary::atanh(a))    \
  EACH(erf, elementary::erf(a))        \
  EACH(erfc, elementary::erfc(a))

namespace ashlar::detail {

enum class Operation : std::uint8_t {
#define ASHLAR_DETAIL_NAME(name, value) name,
  ASHLAR_DETAIL_ARITHMETIC(ASHLAR_DETAIL_NAME) ASHLAR_DETAIL_FUNCTIONS(ASHLAR_DETAIL_NAME)
#undef ASHLAR_DETAIL_NAME
  // These need more than their operands.
  table,
  array,
  constant,
  coordinate,
  time,
  variable
};

/// The value of arithmetic or a function. Kernels share one copy of this, since it is long.
KOKKOS_INLINE_FUNCTION __attribute__((noinline)) double calculate(Operation operation, double a, double b,
                                                                  double c) {
  switch (operation) {
#define ASHLAR_DETAIL_CASE(name, value) \
  case Operation::name:                 \
    return value;
    ASHLAR_DETAIL_ARITHMETIC(ASHLAR_DETAIL_CASE)
    ASHLAR_DETAIL_FUNCTIONS(ASHLAR_DETAIL_CASE)
#undef ASHLAR_DETAIL_CASE
    default:
      return a;
  }
}

}  // namespace ashlar::detail
