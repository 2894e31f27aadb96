// What walls do to multigrid's matrices: each is a conductance from the cells beside it to zero.
#pragma once

#include "ashlar/multigrid/grid.hpp"
#include "ashlar/multigrid/residual.hpp"
#include "ashlar/walls/walls.hpp"

namespace ashlar::detail::multigrid {

/// An Error that starts with `name` if the wall is missing, or is of a kind that gives no symmetric matrix.
RobinWall as_robin(const Wall* wall, const std::string& name);

/// Sets the cells of `field` to 0, and its ghosts beyond the walls to what the conditions then give, at
/// `time`. Those stay valid while the cells change.
void fill_wall_offsets(MultiFab& field, const Walls& walls, double time);

/// With a wall's value left out, its ghost is (1 - 2 theta) times the cell inside. This Dirichlet weight,
/// theta, is 0 for a Neumann wall and 1 for a Dirichlet wall, and Robin walls lie between.
class LevelWalls {
 public:
  explicit LevelWalls(const Walls& walls);

  bool vary_in_space() const { return in_space_; }
  bool vary_in_time() const { return in_time_; }

  bool all_neumann() const;

  /// The walls with a value of 1.
  const Walls& probing() const { return probing_; }

  /// Evaluates them. It leaves 0 in the cells of `probe`, and 2 theta beyond the walls.
  void update(MultiFab& probe, double time);

  /// A wall that has no hold on any of this level's cells takes the mean theta of a finer level's.
  void see_patches_of(const LevelWalls& finer);

  /// The weights are of use only if theta does not vary in space.
  WallFaces faces() const;

  /// For each face of `grid` along `axis`, 1 over the distance that its flux crosses, in finest cells. A
  /// wall's is its mean where theta varies.
  FaceValues<double> inverse_distances(const Grid& grid, int axis) const;

  /// The same for the faces of the level below in a mesh, over this level's own.
  FaceValues<double> distance_ratios(int axis, int ratio) const;

 private:
  double evaluate(int axis, Side side, const MultiFab& probe, double time) const;

  Walls probing_;
  bool in_space_ = false;
  bool in_time_ = false;
  double thetas_[3][2] = {};
};

}  // namespace ashlar::detail::multigrid
