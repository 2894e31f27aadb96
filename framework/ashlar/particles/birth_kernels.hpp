// Runs users' kernels on new particles.
#pragma once

#include "ashlar/particles/births.hpp"
#include "ashlar/particles/particle_loop.hpp"

namespace ashlar::detail {

template <class Set>
struct SetNumbered {
  Set set;
  Births births;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const ParticleArrays& arrays, const Home& home, int n) const {
    set(ParticleRef(arrays, home, n), (arrays.id(n) - births.first_id) % births.period);
  }
};

template <class HowMany>
struct CountChildren {
  HowMany how_many;
  int* counts;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const ParticleArrays& arrays, const Home& home, int n) const {
    static_assert(
        std::is_integral_v<std::invoke_result_t<const HowMany&, const ConstParticleRef&>>,
        "Ashlar: the number of a particle's children must be an integer. For a mean that is not whole, "
        "add a uniform random number and round down");
    const auto count = static_cast<std::int64_t>(how_many(ConstParticleRef(arrays, home, n)));
    counts[n] = count >= 0 && count <= ParticleColumns::most_particles ? static_cast<int>(count) : -1;
  }
};

template <class Set>
struct SetChild {
  Set set;
  ParticleArrays parents;
  const int* offsets;
  const int* parent_of;
  int first;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const ParticleArrays& arrays, const Home& home, int n) const {
    const int parent = parent_of[n - first];
    set(ParticleRef(arrays, home, n), ConstParticleRef(parents, parents.home(parent), parent),
        n - first - offsets[parent]);
  }
};

template <class HowMany, class Set>
std::int64_t add_children(ParticleStore& store, const ParticleStore& parents, const HowMany& how_many,
                          const Set& set, const Label& label) {
  Buffer<int> offsets;
  succeed_together(store.mesh.comm(), [&] {
    offsets = {static_cast<std::size_t>(parents.columns.size()), "ashlar::add_particles", Memory::scratch};
    for_each_particle(parents, 0, particle_body(parents, CountChildren<HowMany>{how_many, offsets.data()}),
                      label);
  });
  Buffer<int> parent_of;
  const Births births = append_children(store, parents, offsets.data(), parent_of);
  const SetChild<Set> kernel{set, parents.arrays(), offsets.data(), parent_of.data(), births.first};
  change_particles(store, births.first, particle_body(store, kernel), label);
  return births.first_id;
}

}  // namespace ashlar::detail
