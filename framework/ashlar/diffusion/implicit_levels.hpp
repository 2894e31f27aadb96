// Implicit steps and steady states of a DiffusionProblem, on levels that follow it.
#pragma once

#include "ashlar/diffusion/refined_diffusion.hpp"

namespace ashlar::detail::diffusion {

/// All levels take each step together, as one composite problem.
class ImplicitLevels final : public RefinedDiffusion {
 public:
  ImplicitLevels(MultiFab& phi, const DiffusionProblem& problem, StepperSetting setting,
                 const DiffusionOptions& options)
      : RefinedDiffusion(phi, problem, std::move(setting), options.balance), options_(options) {}

  /// A Diffusion's `step` and `try_step`, for step `number`, with the regrid that follows it.
  void take_step(std::int64_t number, const StepSpan& span);
  bool attempt_step(std::int64_t number, const StepSpan& span);

  /// What `attempt_step` remembers, and the step that it would take.
  StepControl& control() { return control_; }
  double next_dt();

  /// Solves, refines and solves again, until no more cells are tagged. It calls `report` after each solve.
  void find_steady_state(const std::function<void(const SolveResult&)>& report);

 private:
  /// For the mesh as it is. The caller is about to change phi's ghosts.
  Diffusion& diffusion();

  void release(int level) override;
  void make_room(int level) override;

  DiffusionOptions options_;
  StepControl control_;
  std::optional<Diffusion> diffusion_;
};

}  // namespace ashlar::detail::diffusion
