// Restriction and prolongation between two of multigrid's levels.
#pragma once

#include <vector>

#include "ashlar/amr/level_link.hpp"
#include "ashlar/multigrid/grid.hpp"
#include "ashlar/multigrid/matrix.hpp"

namespace ashlar::detail::multigrid {

/// The two directions are each other's transposes, which keeps a cycle symmetric. Each is one launch, and a
/// copy if the coarse level is agglomerated.
template <class T>
class Transfer {
 public:
  /// From `grid` on the aligned layout `fine`, to the next level. With `faces`, it serves face fields too.
  Transfer(const Grid& grid, const Layout& fine, bool faces);

  /// From a level of the mesh to the covered cells of the one below. It serves only cells.
  explicit Transfer(const LevelPair& levels);

  /// The next level's, which is aligned.
  const Layout& coarse_layout() const { return coarse_; }

  /// Sets each coarse cell or face to the sum of the fine ones that make it up.
  void restrict_to(FabArray<T>& coarse, const FabArray<T>& fine);

  /// Adds to each fine cell the coarse cell that holds it.
  void prolong_onto(FabArray<T>& fine, const FabArray<T>& coarse);

 private:
  /// Null if the coarse level has the parents' own layout.
  FabArray<T>* staging(IndexType type);

  IntVect origin_;  // the index that the first child of a cell shares with it
  Box fine_domain_;
  IntVect ratio_;
  Layout parents_;
  Layout coarse_;
  std::vector<FabArray<T>> staging_;
  std::optional<FabArray<T>> halfway_;  // at a ratio of 4
};

}  // namespace ashlar::detail::multigrid
