#include "ashlar/diffusion/implicit_levels.hpp"

namespace ashlar::detail::diffusion {

Diffusion& ImplicitLevels::diffusion() {
  for (int level = 0; level < num_levels(); ++level) note_unfilled(level);
  if (diffusion_) return *diffusion_;
  std::vector<MultiFab*> phi;
  phi.reserve(num_levels());
  for (int level = 0; level < num_levels(); ++level) phi.push_back(&state(level));
  minding_memory(time_of(0),
                 [&] { diffusion_ = Access::make<Diffusion>(phi, mesh().ratio(), problem(), options_); });
  return diffusion_.value();
}

void ImplicitLevels::release(int level) {
  diffusion_.reset();
  RefinedDiffusion::release(level);
}

void ImplicitLevels::make_room(int level) {
  diffusion_.reset();
  RefinedDiffusion::make_room(level);
}

void ImplicitLevels::take_step(std::int64_t number, const StepSpan& span) {
  diffusion().step(span.time, span.dt);
  note_joint_step(span.end);
  regrid_after(number);
}

bool ImplicitLevels::attempt_step(std::int64_t number, const StepSpan& span) {
  if (!diffusion().try_step(span.time, span.dt, control_)) return false;
  note_joint_step(span.end);
  regrid_after(number);
  return true;
}

double ImplicitLevels::next_dt() {
  if (control_.dt == 0) control_.dt = diffusion().start(time_of(0)).dt;
  return control_.dt;
}

// The first mesh came from a guess. Later ones only grow, or a cell on a criterion's threshold could be
// tagged on one and not on the next, for ever.
void ImplicitLevels::find_steady_state(const std::function<void(const SolveResult&)>& report) {
  for (bool only_adds = false;; only_adds = true) {
    report(diffusion().step(0, 0));
    note_joint_step(0);
    if (!regrids() || !regrid(0, only_adds)) return;
  }
}

}  // namespace ashlar::detail::diffusion
