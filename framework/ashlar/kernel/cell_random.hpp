// Random numbers that are a function of seed, step and cell, and so do not depend on who computes them.
#pragma once

#include <cstdint>

#include "ashlar/runtime/backend.hpp"

namespace ashlar {

/// A plain value, which kernels capture. The same arguments always give the same number; to get several for
/// one cell in one step, count `draw` up from 0.
///
/// The generator is Philox4x64-10 (Salmon, Moraes, Dror and Shaw, SC11), with the key (seed, 0) and the
/// counter (i + 2^32 j, k + 2^32 draw, step, 0), each int taken modulo 2^32.
class CellRandom {
 public:
  KOKKOS_FUNCTION constexpr explicit CellRandom(std::uint64_t seed, std::int64_t step = 0)
      : seed_(seed), step_(step) {}

  /// In [0, 1), with the same bits on every back end.
  KOKKOS_FUNCTION double uniform(int i, int j, int k, int draw = 0) const {
    return fraction(words(i, j, k, draw)[0]);
  }

  /// Of mean 0 and variance 1, and independent of `uniform` with the same arguments.
  KOKKOS_FUNCTION double normal(int i, int j, int k, int draw = 0) const {
    const Words bits = words(i, j, k, draw);
    return Kokkos::sqrt(-2 * Kokkos::log(1 - fraction(bits[1]))) *
           Kokkos::cos(2 * Kokkos::numbers::pi * fraction(bits[2]));
  }

 private:
  using Words = Kokkos::Array<std::uint64_t, 4>;

  KOKKOS_FUNCTION static double fraction(std::uint64_t bits) {
    return static_cast<double>(bits >> 11U) * 0x1p-53;
  }

  KOKKOS_FUNCTION static std::uint64_t joined(int low, int high) {
    return static_cast<std::uint32_t>(low) | std::uint64_t{static_cast<std::uint32_t>(high)} << 32U;
  }

  KOKKOS_FUNCTION static std::uint64_t high_product(std::uint64_t a, std::uint64_t b) {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b >> 64U);
  }

  KOKKOS_FUNCTION Words words(int i, int j, int k, int draw) const {
    constexpr std::uint64_t first = 0xD2E7470EE14C6C93U;
    constexpr std::uint64_t second = 0xCA5A826395121157U;
    Words w{{joined(i, j), joined(k, draw), static_cast<std::uint64_t>(step_), 0}};
    for (std::uint64_t round = 0; round < 10; ++round) {
      w = {{high_product(second, w[2]) ^ w[1] ^ (seed_ + round * 0x9E3779B97F4A7C15U), second * w[2],
            high_product(first, w[0]) ^ w[3] ^ round * 0xBB67AE8584CAA73BU, first * w[0]}};
    }
    return w;
  }

  std::uint64_t seed_;
  std::int64_t step_;
};

}  // namespace ashlar
