// Multigrid's levels together: their matrices from the problem's, and the V-cycle through them.
#pragma once

#include <vector>

#include "ashlar/multigrid/level.hpp"
#include "ashlar/multigrid/level_walls.hpp"
#include "ashlar/multigrid/transfer.hpp"

namespace ashlar::detail::multigrid {

/// Whether sinks and walls determine the constant in phi.
enum class Definiteness : std::uint8_t {
  definite,
  nearly_singular,  ///< so weakly that a cycle would amplify its rounding, and leaves the constant out
  singular,
};

/// Levels need only approximate the problem, so T is float, which moves half the bytes, unless the
/// conductances span more than that can tell apart.
template <class T>
class Hierarchy {
 public:
  /// `layout` is aligned. With `varies`, the levels' matrices are stored as fields.
  Hierarchy(const Grid& grid, const Layout& layout, bool varies);

  /// Makes the levels' matrices from `exact` divided by `unit`, with the walls folded in. `probe` is as
  /// `walls.update` left it.
  void set_matrices(const Matrix<double>& exact, double unit, const LevelWalls& walls, const MultiFab& probe);

  Definiteness definiteness() const { return definiteness_; }

  Level<T>& finest() { return levels_.front(); }

  /// Sets the finest level's u from its rhs, by a symmetric, positive approximation to the inverse.
  void cycle();

 private:
  void store_finest(const StoredRows<double>& exact, double unit, const LevelWalls& walls,
                    const MultiFab& probe);
  void store_coarser(std::size_t above, const LevelWalls& walls);

  std::vector<Level<T>> levels_;
  std::vector<Transfer<T>> transfers_;  // from each level to the next
  Definiteness definiteness_ = Definiteness::definite;
};

}  // namespace ashlar::detail::multigrid
