// When a solve ends: with an accurate answer, at the floor that rounding sets, or in failure.
#pragma once

#include "ashlar/multigrid/conjugate_gradients.hpp"
#include "ashlar/multigrid/multigrid.hpp"

namespace ashlar::detail::multigrid {

/// What one solve is asked.
struct Task {
  double rhs_norm;
  InFields first_guess;
  const SolveOptions& options;
  const Conditioning& conditioning;
  bool conserve;  ///< the sinks must take up what is supplied, to rounding and not only to the tolerance
};

/// Improves the equation's answer by conjugate gradients, or throws a ConvergenceError.
template <class T>
SolveResult converge(Equation& equation, Workspace<T>& workspace, const Task& task);

}  // namespace ashlar::detail::multigrid
