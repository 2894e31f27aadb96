// One of multigrid's levels: its matrix, its fields and its smoother.
#pragma once

#include "ashlar/multigrid/edge.hpp"
#include "ashlar/multigrid/grid.hpp"

namespace ashlar::detail::multigrid {

/// It works on matrix u = rhs, where each row is the sum of those of the finest cells that it holds. Walls
/// are conductances to ghosts that stay zero.
template <class T>
class Level {
 public:
  Level(const Grid& cells, const Layout& layout, bool varies);

  /// Chooses the smoother's weights. Call it after each change to the matrix. A level above level 0 of the
  /// mesh passes its `ratio` to the next, which it cannot choose.
  void tune(std::optional<int> ratio = std::nullopt);

  /// Those that the rows read, in u or a field like it.
  void fill_ghosts(FabArray<T>& field);

  /// Sets u by smoothing from zero, which on the coarsest level solves.
  void smooth_from_zero();
  void smooth();

  /// rhs - matrix u, which lasts until the next smoothing.
  const FabArray<T>& residual();

  Grid grid;
  Matrix<T, std::is_same_v<T, float> ? Rows::any : Rows::stored> matrix;
  FabArray<T> rhs;
  FabArray<T> u;
  std::optional<Edge> edge;  ///< with the next level, if this is above level 0 of the mesh

 private:
  void sweep(T weight);

  FabArray<T> spare_;
  std::vector<T> weights_;
};

}  // namespace ashlar::detail::multigrid
