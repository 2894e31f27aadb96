// The steps of conjugate gradients, with a V-cycle as the preconditioner.
#pragma once

#include <cmath>

#include "ashlar/field/reductions.hpp"
#include "ashlar/multigrid/equation.hpp"
#include "ashlar/multigrid/hierarchy.hpp"

namespace ashlar::detail::multigrid {

/// The fields that serve one solve after another.
template <class T>
struct Workspace {
  /// The arguments are the Hierarchy's.
  Workspace(const Grid& grid, const Layout& layout, bool varies)
      : hierarchy(grid, layout, varies), direction(layout, 1, grid.finest().reach(1)) {
    direction.set(0);  // The ghosts beyond walls stay so.
  }

  Hierarchy<T> hierarchy;
  FabArray<T> direction;
};

struct Step {
  double alpha = 0;  ///< how far to go along the direction
  bool is_slow = false;
  bool is_restart = false;  ///< rounding has spoilt the earlier directions

  bool is_possible() const { return alpha > 0 && std::isfinite(alpha); }
};

/// The residual is worked out afresh from x at each step, in x's precision. So the precision T of everything
/// else can slow the iteration, but never spoil the answer.
template <class T>
class ConjugateGradients {
 public:
  /// It starts from `equation.x()`.
  ConjugateGradients(Equation& equation, Workspace<T>& workspace, const Forcing& forcing, double rhs_norm);

  /// Whether the constant in x comes from the whole domain's balance, and the steps leave it alone.
  bool is_deflated() const { return hierarchy_.definiteness() == Definiteness::nearly_singular; }

  /// Runs a cycle, and sets the direction.
  Step next_step();
  void take(const Step& step);

  /// Call it after any other change to x. With `balance`, it first sets the constant in x from the balance.
  void update_residual(bool balance);

  double residual_norm() const { return norm_; }
  double greatest_residual() const { return norm_inf(level_.rhs) / scale_; }
  bool residual_is_rounding() const { return norm_ <= equation_.rounding_floor(scale_, forcing_); }

  /// `factor` times the last cycle's greatest correction, which alone might underflow.
  double greatest_correction(double factor) const {
    return factor * norm_inf(level_.u) / correction_scale_ / equation_.unit();
  }

 private:
  double update_direction(double beta);

  Equation& equation_;
  Hierarchy<T>& hierarchy_;
  Level<T>& level_;  // its rhs is `scale_` times the residual, and its u the last cycle's correction
  FabArray<T>& direction_;
  const Forcing& forcing_;

  double scale_;
  double correction_scale_ = 1;
  double norm_ = 0;
  double rho_ = 0;  // residual . correction, as scaled
};

}  // namespace ashlar::detail::multigrid
