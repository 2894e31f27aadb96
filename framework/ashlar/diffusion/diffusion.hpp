// Steps a DiffusionProblem, or finds its steady state. It may be nonlinear.
#pragma once

#include <memory>
#include <vector>

#include "ashlar/diffusion/problem.hpp"
#include "ashlar/multigrid/multigrid.hpp"

namespace ashlar {

/// The heat that steps have put into the body, and what the source and the walls have supplied.
struct HeatBalance {
  double stored = 0;
  double supplied = 0;
};

/// All that `try_step` remembers from one step to the next. Make each member state, and a restart is exact.
struct StepControl {
  double dt = 0;             ///< the next step, or for forward Euler its stability limit
  double last_ideal_dt = 0;  ///< the length at which the last step would just have met the accuracy
  double lowest = std::numeric_limits<double>::infinity();  ///< of phi so far
  double highest = -std::numeric_limits<double>::infinity();
};

enum class DiffusionMethod : std::uint8_t { forward_euler, backward_euler, crank_nicolson, tr_bdf2, steady };

struct DiffusionOptions {
  DiffusionMethod method = DiffusionMethod::tr_bdf2;
  /// The error that a solve may leave in phi, relative to its greatest magnitude.
  double tolerance = 1e-10;
  /// The error that a `try_step` of TR-BDF2 may add, in phi's units. The default is 1e-4 of the span of phi
  /// so far.
  std::optional<double> accuracy{};
  /// If there is one, each step adds to it.
  HeatBalance* balance = nullptr;
};

/// Everything is collective, and gives the same bits for any ranks, threads and boxes. A value that is not
/// allowed is an InputError that names a cell, and a solve that fails is a ConvergenceError. Either leaves
/// phi as it was.
class Diffusion {
 public:
  /// `phi` has one component on cells, covers the domain, and must outlive this. It is given ghosts, and
  /// steps swap its storage, so take any Array4 afresh after each.
  Diffusion(MultiFab& phi, const DiffusionProblem& problem, const DiffusionOptions& options = {});

  Diffusion(Diffusion&&) noexcept;
  Diffusion& operator=(Diffusion&&) noexcept;
  ~Diffusion();

  /// Whether the stability limit stays the same, and each stage is one linear solve.
  bool is_linear() const;

  /// The longest stable step of forward Euler, for phi as it is.
  double stability_limit(double time);

  /// What to start `try_step` with.
  StepControl start(double time);

  /// One step of `dt`, or the steady state with the walls and the source at `time`. An implicit step sees
  /// those only within itself, so they may jump at its ends. Residuals are relative to the first guess's.
  SolveResult step(double time, double dt);

  /// For forward Euler and TR-BDF2. It takes the step only if that is stable, or accurate, and sets
  /// `control.dt` either way.
  bool try_step(double time, double dt, StepControl& control);

 private:
  friend struct detail::Access;

  /// For implicit methods, on levels that are each `ratio` times as fine as the last. They have ghosts.
  Diffusion(const std::vector<MultiFab*>& phi, const IntVect& ratio, const DiffusionProblem& problem,
            const DiffusionOptions& options);

  class Stepper;
  Stepper& stepper() const;

  std::unique_ptr<Stepper> stepper_;
};

}  // namespace ashlar
