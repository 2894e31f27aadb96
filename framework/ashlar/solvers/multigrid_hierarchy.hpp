// Multigrid's levels together: their matrices from the problem's, and the V-cycle through them.
#pragma once

#include <vector>

#include "ashlar/solvers/multigrid_level.hpp"
#include "ashlar/solvers/multigrid_transfer.hpp"
#include "ashlar/solvers/multigrid_walls.hpp"

namespace ashlar::detail::multigrid {

class Hierarchy {
 public:
  /// `layout` is aligned. With `varies`, the levels' matrices are stored as fields.
  Hierarchy(const Grid& grid, const Layout& layout, bool varies);

  /// Makes the levels' matrices from `exact` divided by `unit`, with the walls folded in. `probe` is as
  /// `grips.update` left it.
  void set_matrices(const Matrix<double>& exact, double unit, const WallGrips& grips, const MultiFab& probe);

  /// Whether neither a sink nor a wall ties phi down anywhere.
  bool is_singular() const { return singular_; }

  Level& finest() { return levels_.front(); }

  /// Sets the finest level's u from its rhs, by a symmetric, positive approximation to the inverse.
  void cycle();

 private:
  void store_finest(const StoredRows<double>& exact, double unit, const WallGrips& grips,
                    const MultiFab& probe);
  void store_coarser(std::size_t above, const WallGrips& grips);

  std::vector<Level> levels_;
  std::vector<Transfer> transfers_;  // from each level to the next
  bool singular_ = false;
};

}  // namespace ashlar::detail::multigrid
