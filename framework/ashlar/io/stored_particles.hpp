// A set of particles in a file: the part that particle files and checkpoints have in common.
#pragma once

#include "ashlar/io/hdf5.hpp"
#include "ashlar/particles/particle_store.hpp"

// A set has two groups, which may be one. That of its values has Points and PointData/NAME, as VTK wants, and
// the other describes it.
namespace ashlar::detail {

/// Where a particle file has the second.
inline constexpr const char* particles_description = "/ashlar/particles";

struct StoredParticles {
  std::vector<std::string> reals;
  std::vector<std::string> integers;
  std::int64_t count = 0;
  std::int64_t next_id = 0;
  std::int64_t absorbed = 0;
  std::uint64_t checksum = 0;      ///< of the above and the values, whatever the particles' order
  std::int64_t first_of_rank = 0;  ///< only for a writer

  /// Of the datasets in PointData: the id, the reals and the integers.
  std::vector<std::string> names() const;

  /// A little more than the set takes.
  std::uintmax_t bytes() const;
};

/// Collective.
StoredParticles describe_particles(const ParticleStore& store);

/// With room for the values.
void add_particle_tree(hid_t values, hid_t description, const StoredParticles& stored);

/// An Error unless the datasets match the description.
StoredParticles read_particle_tree(hid_t values, hid_t description);

/// This rank's.
void write_particle_values(hid_t values, const ParticleStore& store, const StoredParticles& stored);

/// Reads this rank's equal share. The ranks' parts add up to the checksum.
std::uint64_t part_of_particle_checksum(hid_t values, const StoredParticles& stored, const Comm& comm);

/// Replaces the store's particles, from the groups of those names in a file that has no damage. Collective.
/// An InputError if they do not fit, and the store is then as it was.
void load_particles(const std::string& path, const std::string& values, const std::string& description,
                    ParticleStore& store);

}  // namespace ashlar::detail
