// Multigrid's levels together: their matrices from the problem's, and the V-cycle through them.
#pragma once

#include <vector>

#include "ashlar/multigrid/equation.hpp"
#include "ashlar/multigrid/level.hpp"
#include "ashlar/multigrid/transfer.hpp"

namespace ashlar::detail::multigrid {

/// Whether sinks and walls determine the constant in phi.
enum class Definiteness : std::uint8_t {
  definite,
  nearly_singular,  ///< so weakly that a cycle would amplify its rounding, and leaves the constant out
  singular,
};

/// The levels of the mesh come first, finest first, and then coarser copies of level 0. Each is smoothed on
/// all its cells, covered or not.
///
/// Levels need only approximate the problem, so T is float, which moves half the bytes, unless the
/// conductances span more than that can tell apart.
template <class T>
class Hierarchy {
 public:
  /// The levels' matrices are stored as fields if the equation's are.
  explicit Hierarchy(const Equation& equation);

  /// Makes the levels' matrices from the equation's, divided by its unit, with the walls folded in from its
  /// probes.
  void set_matrices(Equation& equation);

  Definiteness definiteness() const { return definiteness_; }

  /// By the levels of the mesh.
  Level<T>& on(int level) { return levels_[base_ - level]; }
  const Level<T>& on(int level) const { return levels_[base_ - level]; }
  PerLevel<T> each(FabArray<T> Level<T>::* field);

  /// Sets u from rhs in the mesh's uncovered cells, by a symmetric, positive approximation to the inverse.
  void cycle();

 private:
  void set_from_equation(Equation& equation, int level);
  void store_exact(Level<T>& level, LevelEquation& equation, double unit);
  void store_coarser(std::size_t above, const LevelWalls& walls);

  std::size_t base_;  // the place of level 0 of the mesh
  std::vector<Level<T>> levels_;
  std::vector<Transfer<T>> transfers_;  // from each level to the next
  Definiteness definiteness_ = Definiteness::definite;
};

}  // namespace ashlar::detail::multigrid
