// Conjugate gradients with a V-cycle as its preconditioner, and when it stops.
#pragma once

#include "ashlar/solvers/multigrid.hpp"
#include "ashlar/solvers/multigrid_equation.hpp"
#include "ashlar/solvers/multigrid_hierarchy.hpp"

namespace ashlar::detail::multigrid {

/// The residual is worked out afresh from x at each step, in double precision. So the single precision of
/// everything else can slow the iteration, but never spoil the answer.
class Iteration {
 public:
  Iteration(const Layout& layout, const IntVect& reach);

  /// Improves `equation.x()`, or throws. `rhs_norm` is the right-hand side's 2-norm.
  SolveResult run(Equation& equation, Hierarchy& hierarchy, const Forcing& forcing, double rhs_norm,
                  const SolveOptions& options);

 private:
  /// Makes the direction the level's u plus `keep` times itself, and returns direction . matrix direction.
  double turn(const Level& level, double keep);

  LevelField direction_;
};

}  // namespace ashlar::detail::multigrid
