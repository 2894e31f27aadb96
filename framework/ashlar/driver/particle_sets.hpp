// The particles in a run's state.
#pragma once

#include "ashlar/driver/driver.hpp"
#include "ashlar/io/checkpoint_file.hpp"

namespace ashlar::detail {

/// It refers to the app's containers. All members but `by_name` and `added_to` are collective.
class ParticleSets {
 public:
  ParticleSets(const Geometry& geom, Comm comm) : geom_(geom), comm_(std::move(comm)) {}

  void add(ParticleContainer& particles, const std::string& name, const ParticleStateOptions& options);
  const ParticlesByName& by_name() const { return particles_; }

  void follow(const AmrMesh& mesh) const;

  /// A cost that adds the particles, as `count_blocks` last found them, to `of_cells`, which may be empty.
  BlockCost added_to(const BlockCost& of_cells) const;

  /// Returns whether any particles count in the balance.
  bool count_blocks(const AmrMesh& mesh);

  /// `saved` are the names of the checkpoint's sets.
  void restore(const std::string& path, const std::vector<std::string>& saved) const;

  void require_finite(std::int64_t step) const;

 private:
  Geometry geom_;
  Comm comm_;
  ParticlesByName particles_;
  std::map<std::string, ParticleStateOptions> options_;
  std::vector<BlockCost> costs_;
};

}  // namespace ashlar::detail
