// What the walls do to the equations on a staggered grid.
#pragma once

#include <optional>
#include <vector>

#include "ashlar/multigrid/staggered_coefficients.hpp"
#include "ashlar/walls/wall_samples.hpp"

namespace ashlar::detail::staggered {

/// How a wall's a and b enter the cell-centred problem. Its c always goes to the right-hand side.
enum class Treatment : std::uint8_t {
  robin,       ///< as a Robin wall with the same conductance
  eliminated,  ///< The points on it are left out, and a Robin wall stands for the links to them.
  folded,      ///< as sinks beside an insulated wall, which suits any a and b but needs coefficient fields
};

/// One wall's condition at this rank's points on it, or half a cell from it.
struct SampledWall {
  WallSide side;
  RobinWall condition;
  Treatment treatment;
  std::vector<int> local_boxes;  ///< one for each face of `points`
  WallPoints points;
  std::optional<WallSamples> samples;  ///< of a, b and c, if there are any points
};

/// A point is "fixed" if it lies on a wall whose b is 0 there. Fields are on the PointGrid, unless said.
class PointWalls {
 public:
  /// An Error if a wall is missing, or is of a kind that gives no symmetric matrix.
  PointWalls(const PointGrid& grid, const Walls& walls);

  /// The walls of the cell-centred problem, with values of 0. Their domain lacks the eliminated points.
  const Walls& homogeneous() const { return homogeneous_; }

  bool any_folded() const;
  /// Whether any point that is not eliminated lies on a wall.
  bool any_half_volumes() const;
  bool may_fix_points() const;
  /// Whether an a or a b does.
  bool vary_in_time() const;

  /// Evaluates what is not yet known at `time`. Until then only steady a and b are. Collective.
  void update(double time);

  /// Sets each fixed point to its wall's value. Where walls meet, the later axis's prevails.
  void set_fixed_values(MultiFab& field) const;
  void set_fixed_points(MultiFab& field, double value) const;
  void clear_eliminated_points(MultiFab& field) const;

  /// What flows in through a wall is its supply, less its conductance times phi.
  void add_supplies(MultiFab& rhs, const Coefficients& coefficients) const;
  void add_folded_conductances(MultiFab& sinks, const Coefficients& coefficients) const;

  /// Sets -b B grad phi on the links across the walls of `axis`, which must have no points on them.
  void set_fluxes(MultiFab& fluxes, int axis, const MultiFab& phi, const Coefficients& coefficients) const;

 private:
  std::vector<SampledWall> walls_;
  Walls homogeneous_;
  ControlVolumes volumes_;
  Comm comm_;
  std::optional<double> time_;  // of the last update, if it succeeded
};

}  // namespace ashlar::detail::staggered
