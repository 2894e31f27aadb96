// Values for fields that are written and read back, and their comparison.
#pragma once

#include <ashlar/ashlar.hpp>

namespace saved_fields {

using namespace ashlar;

// Thirds use every bit of a number. One cell holds values that arithmetic would not keep.
template <class T>
KOKKOS_FUNCTION T pattern(int i, int j, int k, int n) {
  if constexpr (std::is_same_v<T, double>) {
    if (i == 0 && j == 3 && k == 6) return n == 0 ? -0.0 : Kokkos::bit_cast<double>(0x7FF8000000000123U);
  }
  return static_cast<T>((i + 100 * j + 10000 * k + n) / 3.0);
}

template <class T>
void paint(FabArray<T>& field) {
  ParallelFor(
      field, KOKKOS_LAMBDA(int i, int j, int k, const Array4<T>& u) {
        for (int n = 0; n < u.ncomp(); ++n) u(i, j, k, n) = pattern<T>(i, j, k, n);
      });
}

// Every copy of a shared point is compared.
template <class T>
bool same_bits(const FabArray<T>& a, const FabArray<T>& b) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  std::int64_t differences = 0;
  for (const MFIter& mfi : a.mfiter()) {
    const auto u = a.const_array(mfi);
    const auto v = b.const_array(mfi);
    for (int n = 0; n < a.ncomp(); ++n) {
      differences += ParallelReduce(
          mfi.validbox(), Sum{}, KOKKOS_LAMBDA(int i, int j, int k) {
            return Kokkos::bit_cast<Bits>(u(i, j, k, n)) != Kokkos::bit_cast<Bits>(v(i, j, k, n)) ? 1 : 0;
          });
    }
  }
  return a.layout().comm().all_reduce(differences, Sum{}) == 0;
}

}  // namespace saved_fields
