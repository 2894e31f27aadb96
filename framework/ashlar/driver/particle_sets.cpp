#include "ashlar/driver/particle_sets.hpp"

#include <algorithm>

#include "ashlar/particles/non_finite.hpp"

namespace ashlar::detail {

void ParticleSets::add(ParticleContainer& particles, const std::string& name,
                       const ParticleStateOptions& options) {
  require_storable_name(name, "set of particles");
  const ParticleMesh& mesh = store_of(particles).mesh;
  require(mesh.comm() == comm_ && same_grid(mesh.geometry(), geom_), "add_state: the particles '", name,
          "' are not on the Driver's Geometry and Comm");
  require(options.cost >= 0 && std::isfinite(options.cost), "add_state: the cost of the particles '", name,
          "' must be finite and not negative, and is ", options.cost);
  require(particles_.emplace(name, &particles).second, "add_state: two sets of particles are named '", name,
          "'");
  options_[name] = options;
}

void ParticleSets::follow(const AmrMesh& mesh) const {
  for (const auto& [name, particles] : particles_) particles->redistribute(mesh);
}

BlockCost ParticleSets::added_to(const BlockCost& of_cells) const {
  if (std::ranges::all_of(options_, [](const auto& set) { return set.second.cost == 0; })) return of_cells;
  return [this, of_cells](int level, const Box& cells) {
    const auto ncells = static_cast<double>(cells.num_points());
    double total = of_cells ? of_cells(level, cells) : ncells;
    for (const BlockCost& cost : costs_) total += cost(level, cells) - ncells;
    return total;
  };
}

bool ParticleSets::count_blocks(const AmrMesh& mesh) {
  costs_.clear();
  for (const auto& [name, options] : options_) {
    if (options.cost > 0 && comm_.size() > 1)
      costs_.push_back(particles_.at(name)->block_cost(mesh, options.cost));
  }
  return !costs_.empty();
}

void ParticleSets::restore(const std::string& path, const std::vector<std::string>& saved) const {
  for (const auto& [name, particles] : particles_) {
    if (std::ranges::count(saved, name) > 0) {
      load_checkpoint(path, name, *particles);
    } else if (!options_.at(name).optional) {
      throw InputError(cat("cannot read ", path, ": it has no particles '", name, "'"));
    }
  }
  for (const std::string& name : saved) {
    if (!particles_.contains(name))
      warn(comm_, cat(path, " has particles '", name, "', and this run goes on without them"));
  }
}

void ParticleSets::require_finite(std::int64_t step) const {
  for (const auto& [name, particles] : particles_) {
    const ParticleStore& store = store_of(*particles);
    for (int n = 0; n < std::ssize(store.options.reals); ++n) {
      const auto* values =
          reinterpret_cast<const double*>(store.columns.column(ParticleArrays::first_attribute + n));
      if (const auto id = first_not_finite(store, values)) {
        throw Error(cat(store.options.reals[n], " is not finite for particle ", *id, " of '", name,
                        "', found at step ", step));
      }
    }
  }
}

}  // namespace ashlar::detail
