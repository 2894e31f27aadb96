// Sums of particles' shares at the points of each local box, as integers, which no order of adding rounds.
#pragma once

#include "ashlar/field/fab_array.hpp"
#include "ashlar/particles/particle_store.hpp"
#include "ashlar/particles/shape.hpp"

namespace ashlar::detail {

/// Where the sums of one home lie: its points and one ghost layer.
struct SumBox {
  std::int64_t origin;  ///< where index (0, 0, 0) would be
  std::int64_t row;
  std::int64_t plane;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t place(int i, int j, int k) const {
    return origin + k * plane + j * row + i;
  }
};

/// Each sum is a 64-bit word, and a count of the times that it has overflowed, which is seldom touched.
class FixedSums {
 public:
  /// A sum is high 2^limb_bits + low. Thousands of those limbs add exactly in doubles.
  static constexpr int limb_bits = 38;

  /// They start at 0.
  FixedSums(const ParticleStore& store, IndexType type);

  /// Adds each particle's shares of its amount times `scale`, which must be less than 2^62.
  void add(const double* amounts, double scale, ParticleShape shape);

  /// Sets all points of `limbs`, which has one ghost layer, to the low and the high limb.
  void copy_to(MultiFab& limbs, int level) const;

 private:
  template <ParticleShape Shape>
  void add_with(const double* amounts, double scale);

  const ParticleStore& store_;
  IndexType type_;
  Buffer<SumBox> boxes_;
  Buffer<std::int64_t> words_;
  Buffer<int> overflows_;
};

}  // namespace ashlar::detail
