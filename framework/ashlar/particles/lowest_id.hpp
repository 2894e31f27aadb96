// Finds the particle that an error should name.
#pragma once

#include <optional>

#include "ashlar/kernel/index_loop.hpp"
#include "ashlar/particles/births.hpp"

namespace ashlar::detail {

template <class Test>
struct FindLowestId {
  ParticleArrays arrays;
  Test holds;
  std::int64_t* lowest_id;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n) const {
    if (holds(n)) Kokkos::atomic_min(lowest_id, arrays.id(n));
  }
};

/// The lowest id, on any rank, of a local particle n for which the kernel `holds(n)` is true. Collective.
template <class Test>
std::optional<std::int64_t> lowest_id_where(const ParticleStore& store, const Test& holds) {
  std::int64_t id = id_limit;
  const Buffer<std::int64_t> lowest_id(std::vector{id}, "ashlar::find_particle");
  for_each_index(0, store.columns.size(), FindLowestId<Test>{store.arrays(), holds, lowest_id.data()},
                 "ashlar::find_particle");
  copy_to_host(&id, lowest_id.data(), sizeof(id));
  id = store.mesh.comm().all_reduce(id, Min{});
  return id < id_limit ? std::optional(id) : std::nullopt;
}

}  // namespace ashlar::detail
