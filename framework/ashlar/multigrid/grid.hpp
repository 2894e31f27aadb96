// Multigrid's levels as pure index work: which axes coarsen, and into which boxes.
#pragma once

#include "ashlar/field/layout.hpp"
#include "ashlar/mesh/geometry.hpp"

namespace ashlar::detail::multigrid {

/// The cells of one level. Along each axis they hold equal numbers of the finest cells, but for the last,
/// which holds what is left. Every level's domain has the same low corner.
class Grid {
 public:
  explicit Grid(const Geometry& finest) : finest_(finest), geom_(finest) {}

  const Geometry& finest() const { return finest_; }
  Box domain() const { return geom_.domain(); }

  /// For filling ghosts. Its cell size is a mean.
  const Geometry& geometry() const { return geom_; }

  /// In finest cells.
  double width(int axis) const { return width_[axis]; }
  double last_width(int axis) const;

  /// The last level is one cell.
  bool is_coarsest() const { return domain().num_points() == 1; }

  /// 2 on the axes that the next level halves, which are those with the shortest cells, and otherwise 1.
  IntVect ratio() const;
  Grid coarser() const;

  /// The least share that an axis has of a cell's coupling to its neighbours, among those that are not flat
  /// and that `ratio` coarsens.
  double weakest_share(const IntVect& ratio) const;

  /// The cells of the next level whose first child is in `box`. There may be none.
  Box parents(const Box& box) const;
  Box children(const Box& parents) const;

 private:
  /// 1 / length^2 of the cells relative to the shortest, or 0 on an axis with one cell.
  RealVect couplings() const;

  Geometry finest_;
  Geometry geom_;
  RealVect width_{1, 1, 1};
};

/// `layout`, or if its boxes are small, the same cells on each rank in far fewer boxes where they can be.
Layout merged(const Layout& layout);

/// `layout` with its boxes' sides moved, by a cell at most, so that no cell of the next level is cut.
Layout aligned(const Layout& layout, const Grid& grid);

/// The next level's cells, in a layout that matches an aligned one.
Layout parents_of(const Layout& layout, const Grid& grid);

/// `layout`, or if its boxes are too small to work on well, fewer boxes on as many ranks or fewer.
Layout agglomerated(const Layout& layout);

}  // namespace ashlar::detail::multigrid
