#include "ashlar/particles/non_finite.hpp"

#include "ashlar/kernel/index_loop.hpp"
#include "ashlar/particles/births.hpp"

namespace ashlar::detail {
namespace {

struct FindNotFinite {
  ParticleArrays arrays;
  const double* values;
  std::int64_t* lowest_id;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n) const {
    if (!Kokkos::isfinite(values[n])) Kokkos::atomic_min(lowest_id, arrays.id(n));
  }
};

}  // namespace

std::optional<std::int64_t> first_not_finite(const ParticleStore& store, const double* values) {
  std::int64_t id = id_limit;
  const Buffer<std::int64_t> lowest_id(std::vector{id}, "ashlar::find_particle");
  for_each_index(0, store.columns.size(), FindNotFinite{store.arrays(), values, lowest_id.data()},
                 "ashlar::find_particle");
  copy_to_host(&id, lowest_id.data(), sizeof(id));
  id = store.mesh.comm().all_reduce(id, Min{});
  return id < id_limit ? std::optional(id) : std::nullopt;
}

}  // namespace ashlar::detail
