// All that a ParticleContainer holds, and the operations on it that need no kernel of the user's.
#pragma once

#include "ashlar/amr/amr_mesh.hpp"
#include "ashlar/particles/particle_columns.hpp"
#include "ashlar/particles/particle_mesh.hpp"
#include "ashlar/particles/particle_options.hpp"

namespace ashlar::detail {

/// Between operations every particle is settled, on the finest box that holds it, in any order.
struct ParticleStore {
  ParticleOptions options;
  IntVect velocity_columns;  ///< 0 where there is none
  ParticleMesh mesh;
  ParticleColumns columns;

  // These three are the same on every rank.
  std::int64_t size = 0;
  std::int64_t next_id = 0;
  std::int64_t absorbed = 0;

  std::string failure{};  ///< why some particles could not be settled, if that has happened

  double least_disorder = 0;  ///< as measured after the last sort
  double disorder_paid = 0;   ///< the excess over that, summed over the kernels since

  ParticleArrays arrays() const {
    return {columns.table(), columns.tags(), mesh.device_homes(), static_cast<int>(options.reals.size()),
            static_cast<int>(options.integers.size())};
  }

  void require_settled() const {
    require(failure.empty(), "the particles cannot be used after this error: ", failure);
  }
};

/// Applies the sides to the strays, drops the removed, and sends each of the rest to its box. Collective, and
/// throws on all ranks or on none.
void settle(ParticleStore& store);

/// The same after a change of mesh.
void move_to_levels(ParticleStore& store, std::vector<ParticleLevel> levels);

void sort_by_cell(ParticleStore& store);

/// Sorts once the time that kernels have lost to disorder is about that of a sort.
void sort_if_worthwhile(ParticleStore& store);

BlockCost block_cost(const ParticleStore& store, const AmrMesh& mesh, double cells_per_particle);

}  // namespace ashlar::detail
