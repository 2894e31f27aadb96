// Takes particles out of a rank's columns, and passes them to other ranks.
#pragma once

#include <functional>

#include "ashlar/particles/particle_store.hpp"

namespace ashlar::detail {

/// Fills the places of the `count` removed particles with the last ones.
void drop_removed(ParticleStore& store, int count);

/// Sends the particles that are leaving, `leaving[r]` of them for rank r, in `rounds` equal parts. After each
/// part, `place(first)` must settle the arrivals, which are strays from `first` on. Collective.
void migrate(ParticleStore& store, const std::vector<int>& leaving, int rounds,
             const std::function<void(int first)>& place);

}  // namespace ashlar::detail
