// The integers that a particle adds to the points round it, and the words that they are added to.
#pragma once

#include "ashlar/particles/fixed_sums.hpp"

namespace ashlar::detail {

/// Whether `old + term`, which wraps round, has done so.
template <class Signed>
KOKKOS_FORCEINLINE_FUNCTION bool overflows_with(Signed old, Signed term) {
  using Bits = std::make_unsigned_t<Signed>;
  const auto sum = static_cast<Signed>(static_cast<Bits>(old) + static_cast<Bits>(term));
  return ((old ^ sum) & (term ^ sum)) < 0;
}

struct SumWords {
  std::int64_t* words;
  int* overflows;

  void add_alone(std::int64_t* word, std::int64_t term) const {
    if (__builtin_add_overflow(*word, term, word)) [[unlikely]]
      overflows[word - words] += term > 0 ? 1 : -1;
  }

  /// An atomic addition is in two halves, so that a GPU can start several and wait for them together.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t start_adding(std::int64_t place, std::int64_t term) const {
    if (term == 0) return 0;
    return static_cast<std::int64_t>(Kokkos::atomic_fetch_add(reinterpret_cast<std::uint64_t*>(words + place),
                                                              static_cast<std::uint64_t>(term)));
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish_adding(std::int64_t place, std::int64_t term,
                                                 std::int64_t old) const {
    if (overflows_with(old, term)) count_overflow(place, term > 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION void count_overflow(std::int64_t place, bool is_upwards) const {
    Kokkos::atomic_add(overflows + place, is_upwards ? 1 : -1);
  }
};

/// One particle's shares of its amount.
template <ParticleShape Shape>
struct Shares {
  static constexpr int width = AxisShape<Shape>::width;

  AxisShape<Shape> x, y, z;
  double amount;
  std::int64_t first;  ///< of the sums
  std::int64_t row;
  std::int64_t plane;

  KOKKOS_FORCEINLINE_FUNCTION Shares(const CellMeasure& measure, const IntVect& nodal, const SumBox& box,
                                     const RealVect& position, double scaled_amount)
      : x(measure, nodal, 0, position[0]),
        y(measure, nodal, 1, position[1]),
        z(measure, nodal, 2, position[2]),
        amount(scaled_amount),
        first(box.place(x.first, y.first, z.first)),
        row(box.row * y.step),
        plane(box.plane * z.step) {}

  KOKKOS_FORCEINLINE_FUNCTION IntVect point(int a, int b, int c) const {
    return {x.first + a * x.step, y.first + b * y.step, z.first + c * z.step};
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t place(int a, int b, int c) const {
    return first + c * plane + b * row + std::int64_t{a} * x.step;
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t term(int a, int b, int c) const {
    return static_cast<std::int64_t>(amount * z.weight(c) * y.weight(b) * x.weight(a));
  }
};

/// What a kernel needs to deposit any of a rank's particles.
template <ParticleShape Shape>
struct DepositTask {
  ParticleArrays arrays;
  const SumBox* boxes;
  const double* amounts;
  double scale;
  IntVect nodal;
  SumWords sums;

  KOKKOS_FORCEINLINE_FUNCTION Shares<Shape> shares_of(int n) const {
    const int home = tag::owner(arrays.tags[n]);
    return {arrays.homes[home].measure, nodal, boxes[home], arrays.position(n), amounts[n] * scale};
  }
};

}  // namespace ashlar::detail
