#include "ashlar/particles/non_finite.hpp"

#include "ashlar/particles/lowest_id.hpp"

namespace ashlar::detail {
namespace {

struct IsNotFinite {
  const double* values;
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(int n) const { return !Kokkos::isfinite(values[n]); }
};

}  // namespace

std::optional<std::int64_t> first_not_finite(const ParticleStore& store, const double* values) {
  return lowest_id_where(store, IsNotFinite{values});
}

}  // namespace ashlar::detail
