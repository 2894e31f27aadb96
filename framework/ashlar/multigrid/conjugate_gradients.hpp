// The steps of conjugate gradients, with a V-cycle as the preconditioner.
#pragma once

#include <cmath>

#include "ashlar/multigrid/equation.hpp"
#include "ashlar/multigrid/hierarchy.hpp"

namespace ashlar::detail::multigrid {

/// The fields that serve one solve after another.
template <class T>
struct Workspace {
  explicit Workspace(const Equation& equation) : hierarchy(equation) {
    for (int level = equation.first(); level < equation.num_levels(); ++level) {
      const LevelEquation& own = equation.on(level);
      direction.emplace_back(own.layout(), 1, own.matrix().reach).set(0);  // The ghosts beyond walls stay so.
    }
  }

  Hierarchy<T> hierarchy;
  std::vector<FabArray<T>> direction;  ///< from the equation's first level up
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
  /// It starts from the equation's answer.
  ConjugateGradients(Equation& equation, Workspace<T>& workspace, double rhs_norm);

  /// Whether the constant in x comes from the whole domain's balance, and the steps leave it alone.
  bool is_deflated() const { return hierarchy_.definiteness() == Definiteness::nearly_singular; }

  /// Runs a cycle, and sets the direction.
  Step next_step();
  void take(const Step& step);

  /// Call it after any other change to x. With `balance`, it first sets the constant in x from the balance.
  void update_residual(bool balance);

  double residual_norm() const { return norm_; }
  double greatest_residual() const;
  bool residual_is_rounding() const { return norm_ <= equation_.rounding_floor(scale_); }

  /// `factor` times the last cycle's greatest correction, which alone might underflow.
  double greatest_correction(double factor) const;

 private:
  double update_direction(double beta);
  double energy_on(int level);
  double dot_with_residual(const PerLevel<T>& fields) const;

  Equation& equation_;
  Hierarchy<T>& hierarchy_;
  PerLevel<T> residual_;    // times `scale_` and each cell's volume
  PerLevel<T> correction_;  // the last cycle's
  PerLevel<T> direction_;

  double scale_;
  double correction_scale_ = 1;
  double norm_ = 0;
  double rho_ = 0;  // residual . correction, as scaled
};

}  // namespace ashlar::detail::multigrid
