// Three integers: an index, a size, a shift or a width for each axis.
#pragma once

#include <Kokkos_Macros.hpp>
#include <cstdint>
#include <ostream>

namespace ashlar {

/// Arithmetic works axis by axis, and one integer stands for the same value on all three.
class IntVect {
 public:
  constexpr IntVect() = default;
  KOKKOS_FUNCTION constexpr IntVect(int all) : values_{all, all, all} {}
  KOKKOS_FUNCTION constexpr IntVect(int i, int j, int k) : values_{i, j, k} {}

  /// 1 on `axis` and 0 on the others.
  KOKKOS_FUNCTION static constexpr IntVect unit(int axis) { return IntVect().with(axis, 1); }

  KOKKOS_FUNCTION constexpr int operator[](int axis) const { return values_[axis]; }
  KOKKOS_FUNCTION constexpr int& operator[](int axis) { return values_[axis]; }

  /// A copy with `value` on `axis`.
  [[nodiscard]] KOKKOS_FUNCTION constexpr IntVect with(int axis, int value) const {
    return {axis == 0 ? value : values_[0], axis == 1 ? value : values_[1], axis == 2 ? value : values_[2]};
  }

  KOKKOS_FUNCTION constexpr std::int64_t product() const {
    return std::int64_t{values_[0]} * values_[1] * values_[2];
  }

  KOKKOS_FUNCTION friend constexpr bool operator==(const IntVect& a, const IntVect& b) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
  }
  KOKKOS_FUNCTION friend constexpr IntVect operator+(const IntVect& a, const IntVect& b) {
    return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
  }
  KOKKOS_FUNCTION friend constexpr IntVect operator-(const IntVect& a, const IntVect& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
  }
  KOKKOS_FUNCTION friend constexpr IntVect operator*(const IntVect& a, const IntVect& b) {
    return {a[0] * b[0], a[1] * b[1], a[2] * b[2]};
  }

  // Left to the implicit conversion, nvcc 13 compiles v * (1 + 2) as v * 1 + 2.
  KOKKOS_FUNCTION friend constexpr IntVect operator+(const IntVect& a, int b) { return a + IntVect(b); }
  KOKKOS_FUNCTION friend constexpr IntVect operator+(int a, const IntVect& b) { return IntVect(a) + b; }
  KOKKOS_FUNCTION friend constexpr IntVect operator-(const IntVect& a, int b) { return a - IntVect(b); }
  KOKKOS_FUNCTION friend constexpr IntVect operator-(int a, const IntVect& b) { return IntVect(a) - b; }
  KOKKOS_FUNCTION friend constexpr IntVect operator*(const IntVect& a, int b) { return a * IntVect(b); }
  KOKKOS_FUNCTION friend constexpr IntVect operator*(int a, const IntVect& b) { return IntVect(a) * b; }
  KOKKOS_FUNCTION friend constexpr IntVect operator-(const IntVect& a) { return 0 - a; }

  KOKKOS_FUNCTION friend constexpr IntVect min(const IntVect& a, const IntVect& b) {
    return {a[0] < b[0] ? a[0] : b[0], a[1] < b[1] ? a[1] : b[1], a[2] < b[2] ? a[2] : b[2]};
  }
  KOKKOS_FUNCTION friend constexpr IntVect max(const IntVect& a, const IntVect& b) { return -min(-a, -b); }

  /// Whether a <= b on every axis.
  KOKKOS_FUNCTION friend constexpr bool all_le(const IntVect& a, const IntVect& b) {
    return a[0] <= b[0] && a[1] <= b[1] && a[2] <= b[2];
  }

  friend std::ostream& operator<<(std::ostream& out, const IntVect& a) {
    return out << '(' << a[0] << ',' << a[1] << ',' << a[2] << ')';
  }

 private:
  int values_[3] = {0, 0, 0};
};

namespace detail {

/// Divisions by a positive number that round down and up.
KOKKOS_INLINE_FUNCTION constexpr int floor_div(int a, int b) { return a >= 0 ? a / b : -1 - (-1 - a) / b; }
KOKKOS_INLINE_FUNCTION constexpr int ceil_div(int a, int b) { return -floor_div(-a, b); }

KOKKOS_INLINE_FUNCTION constexpr IntVect ceil_div(const IntVect& a, const IntVect& b) {
  return {ceil_div(a[0], b[0]), ceil_div(a[1], b[1]), ceil_div(a[2], b[2])};
}

/// Whether `a` comes before `b` in memory order, where i is fastest.
KOKKOS_INLINE_FUNCTION constexpr bool precedes(const IntVect& a, const IntVect& b) {
  if (a[2] != b[2]) return a[2] < b[2];
  return a[1] != b[1] ? a[1] < b[1] : a[0] < b[0];
}

/// The greatest of the three.
constexpr int widest(const IntVect& v) {
  const int of_two = v[0] > v[1] ? v[0] : v[1];
  return of_two > v[2] ? of_two : v[2];
}

inline char axis_name(int axis) { return "xyz"[axis]; }

}  // namespace detail

/// The coarse cell that holds cell `index`. It rounds down, so -1 coarsens to -1.
KOKKOS_INLINE_FUNCTION constexpr IntVect coarsen(const IntVect& index, const IntVect& ratio) {
  return -detail::ceil_div(-index, ratio);
}

}  // namespace ashlar
