// Finds the particle whose value has gone bad.
#pragma once

#include <optional>

#include "ashlar/particles/particle_store.hpp"

namespace ashlar::detail {

/// The lowest id, on any rank, with a value that is not finite. `values` has one for each local particle.
/// Collective.
std::optional<std::int64_t> first_not_finite(const ParticleStore& store, const double* values);

}  // namespace ashlar::detail
