// Conjugate gradients with a V-cycle as its preconditioner.
#pragma once

#include "ashlar/multigrid/accuracy.hpp"
#include "ashlar/multigrid/equation.hpp"
#include "ashlar/multigrid/hierarchy.hpp"
#include "ashlar/multigrid/multigrid.hpp"

namespace ashlar::detail::multigrid {

/// What one solve is asked.
struct Task {
  const Forcing& forcing;
  double rhs_norm;
  const SolveOptions& options;
  const Conditioning& conditioning;
  bool conserve;  ///< the sinks must take up what is supplied, to rounding and not only to the tolerance
  std::function<void()> reset;  ///< puts the first guess back
};

/// The residual is worked out afresh from x at each step, in x's precision. So the precision T of everything
/// else can slow the iteration, but never spoil the answer.
template <class T>
class Iteration {
 public:
  /// The arguments are the Hierarchy's.
  Iteration(const Grid& grid, const Layout& layout, bool varies);

  Hierarchy<T>& hierarchy() { return hierarchy_; }

  /// Improves `equation.x()`, or throws.
  SolveResult run(Equation& equation, const Task& task);

 private:
  Hierarchy<T> hierarchy_;
  FabArray<T> direction_;
};

}  // namespace ashlar::detail::multigrid
