// The cell-centred problem that stands for a staggered one, and its Multigrid.
#pragma once

#include "ashlar/multigrid/staggered_walls.hpp"

namespace ashlar::detail::staggered {

/// Adds to each point of `out` its neighbours' `values`, each times the conductance of the link to it.
/// `values` must be 0 beyond the walls. Its other ghosts are filled here.
void add_from_neighbours(const PointGrid& grid, const Coefficients& coefficients, MultiFab& out,
                         MultiFab& values);

/// Each row is a point's equation times its volume, which makes the matrix symmetric, and has none of the
/// walls' values. A fixed point that is not eliminated has an empty row. Fields are on the PointGrid.
class System {
 public:
  /// It refers to both, and needs `set_matrix` before any other use.
  System(const PointGrid& grid, const PointWalls& walls);

  /// With the walls as they were last evaluated.
  void set_matrix(const Coefficients& coefficients);

  /// A singular problem's f loses its mean by volume, and `x` keeps its own. `rhs` may be changed.
  SolveResult solve(MultiFab& x, MultiFab& rhs, const SolveOptions& options);

  /// In place. Eliminated points are left alone.
  void apply(MultiFab& x);

 private:
  using Links = std::array<std::optional<MultiFab>, 3>;

  // Of the points that have an open link, in a singular problem where they are not all of one size.
  struct Volumes {
    MultiFab each;
    double total;
    double count;
  };

  void fold_walls(const Coefficients& coefficients, MultiFab& sinks, Links& links) const;
  void set_operator(const EllipticOperator& op);
  bool is_singular();
  void measure_volumes(const Links& links);
  SolveResult solve_unknowns(MultiFab& x, MultiFab& rhs, const SolveOptions& options);

  const PointGrid& grid_;
  const PointWalls& walls_;
  Layout unknowns_;                  // the grid's, less the eliminated points
  std::optional<MultiFab> x_, rhs_;  // on it, if there are any such
  std::optional<Multigrid> multigrid_;
  std::optional<Volumes> volumes_;
};

}  // namespace ashlar::detail::staggered
