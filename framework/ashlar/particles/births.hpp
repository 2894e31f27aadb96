// Makes new particles, with ids that depend on no decomposition.
#pragma once

#include "ashlar/field/fab_array.hpp"
#include "ashlar/particles/particle_store.hpp"

// Each `append` is collective, and appends strays with attributes of 0, for the user's kernel to set. If one
// throws, it does so on all ranks, and the store is as it was.
namespace ashlar::detail {

/// Ids stay below this, which leaves two bits for a message about one.
inline constexpr std::int64_t id_limit = std::int64_t{1} << 60;

struct Births {
  int first;              ///< of this rank's new particles
  std::int64_t first_id;  ///< of all ranks'

  /// A new particle's number, as the user's kernel gets it, is (id - first_id) % period.
  std::int64_t period = id_limit;
};

/// Where this rank's part of `count` particles starts and ends, if they are shared as the cells are.
std::pair<std::int64_t, std::int64_t> share_of(const ParticleMesh& mesh, std::int64_t count);

/// At the domain's low corner, each rank with its `share_of` them.
Births append_numbered(ParticleStore& store, std::int64_t count);

/// At the centres of their cells. Each cell takes as many ids as the fullest one.
Births append_in_cells(ParticleStore& store, const FabArray<int>& counts);

/// At their parents' positions. `offsets` has each local parent's count, and is left with where its children
/// start. `parent_of` is given each child's parent.
Births append_children(ParticleStore& store, const ParticleStore& parents, int* offsets,
                       Buffer<int>& parent_of);

}  // namespace ashlar::detail
