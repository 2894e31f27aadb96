// A Conduction on every level of a mesh at one time, with the heat that crosses the levels' edges.
#pragma once

#include "ashlar/amr/edge_fluxes.hpp"
#include "ashlar/diffusion/composite_field.hpp"
#include "ashlar/diffusion/conduction.hpp"
#include "ashlar/multigrid/solver.hpp"

namespace ashlar::detail::diffusion {

/// Its members are a Conduction's, for the uncovered cells of all levels. There may be just one.
class CompositeConduction {
 public:
  /// Each level of `phi` is `ratio` times as fine as the last. Several are only for the slope.
  CompositeConduction(const DiffusionProblem& problem, const CompositeField& phi, const IntVect& ratio,
                      Purpose purpose);

  int num_levels() const { return static_cast<int>(levels_.size()); }
  Conduction& on(int level) { return levels_[level]; }
  const Conduction& on(int level) const { return levels_[level]; }

  bool is_linear() const { return on(0).is_linear(); }
  bool slope_varies_in_time() const { return on(0).slope_varies_in_time(); }
  bool source_follows_phi() const { return on(0).source_follows_phi(); }
  bool holds_a_temperature() const;

  void update(CompositeField& phi, double time);
  void update_time(CompositeField& phi, double time);

  /// It is 0 in covered cells.
  void set_rate(CompositeField& rate, const CompositeField& phi);

  std::pair<double, double> power();

  /// The same, were there no finer levels.
  std::pair<double, double> power_on_level_0();

  double heat_between(const CompositeField& from, const CompositeField& sampled,
                      const CompositeField& phi) const;
  std::vector<double> varying_flows(const CompositeField& phi, double time);
  double stability_limit(const CompositeField& phi) const;

  std::vector<EllipticOperator> slope(CompositeField& sink, const CompositeField& phi,
                                      double capacity_weight);
  std::vector<multigrid::MeshLevel> slope_mesh() const;

  /// These two set the covered cells: to 0, or to their means.
  void clear_covered(CompositeField& fields) const;
  void average_down(CompositeField& fields) const;

 private:
  LevelPair pair_below(int level) const;
  Cover cover(int level) const;
  void scale_source(const CompositeField& phi, double time);

  IntVect ratio_;
  bool shares_a_total_;
  std::vector<Layout> layouts_;
  std::vector<Conduction> levels_;
  std::vector<EdgeFluxes> edges_;  // of each level but the last with the next
};

}  // namespace ashlar::detail::diffusion
