// The Driver's loops that refine.
#include <cmath>

#include "ashlar/diffusion/implicit_levels.hpp"
#include "ashlar/driver/amr_inputs.hpp"
#include "ashlar/driver/field_state.hpp"
#include "ashlar/driver/time_loop.hpp"
#include "ashlar/finite_volume/finite_volume.hpp"
#include "ashlar/finite_volume/refined_law.hpp"

namespace ashlar {
namespace {

detail::StepSpan span_of(const Steps& steps, std::int64_t n) {
  return {steps.time_at(n), steps.dt, steps.time_at(n + 1)};
}

}  // namespace

int Driver::max_level() const { return amr_->max_level(); }

std::vector<FieldLevel> Driver::levels(const MultiFab& field) const { return fields_->levels_of(field); }

LoopEnd Driver::loop(FiniteVolume& solver, const Refinement& refinement) {
  detail::FluxEngine& engine = *detail::Access::data(solver);
  MultiFab& state = engine.state();
  detail::StepperSetting setting =
      set_up_level_0(state, {detail::widest(state.nghost()), /*has_waves=*/true}, refinement);
  state.fill_boundary(engine.walls(), 0);  // A wall with no value at the start is refused before any output.
  if (max_level() == 0) return loop(solver);
  warn_of_switches(engine.wall_traits().first_that_switches);
  engine.release_memory();
  return loop_explicitly(std::make_unique<detail::RefinedLaw>(engine, std::move(setting)));
}

LoopEnd Driver::loop(MultiFab& phi, const DiffusionProblem& problem, const Refinement& refinement,
                     const DiffusionOptions& options) {
  detail::diffusion::with_ghosts(phi, problem.walls.geometry());
  detail::require(phi.nghost() == geom_.reach(1),
                  "Driver::loop: give phi one ghost layer, as geometry().reach(1) does");
  const bool is_explicit = options.method == DiffusionMethod::forward_euler;
  detail::StepperSetting setting = set_up_level_0(phi, {1, /*has_waves=*/false}, refinement);
  if (is_explicit) {
    return loop_explicitly(std::make_unique<detail::diffusion::RefinedDiffusion>(
        phi, problem, std::move(setting), options.balance));
  }
  if (amr_->asks_to_subcycle()) warn("amr.subcycle has no effect, since implicit levels step together");
  setting.keeps_saved_mesh = options.method == DiffusionMethod::steady;
  auto owned = std::make_unique<detail::diffusion::ImplicitLevels>(phi, problem, std::move(setting), options);
  detail::diffusion::ImplicitLevels& levels = *owned;
  take_levels(std::move(owned));
  if (options.method == DiffusionMethod::steady) return find_steady_state(levels);
  return loop_implicitly(levels, options.method == DiffusionMethod::tr_bdf2 && inputs_["time.dt"].is("auto"));
}

detail::StepperSetting Driver::set_up_level_0(MultiFab& state, const detail::SolverNeeds& needs,
                                              const Refinement& refinement) {
  detail::require(refinement.initial != nullptr, "Driver::loop: a Refinement needs its `initial`");
  detail::StepperSetting setting = amr_->setting(needs, fields_->names_for(state), refinement);
  setting.mesh.cost = fields_->particles().added_to(refinement.cost);
  if (max_level() > 0 && !amr_->has_criteria() && !refinement.tag)
    warn("amr.max_level is above 0, but there is no amr.refine, so nothing will be refined");
  if (amr_->lacks_max_level()) warn("amr.max_level is not given, so it is 0, and nothing will be refined");
  refinement.initial(state, geom_);
  return setting;
}

void Driver::take_levels(std::unique_ptr<detail::LevelStepper> levels) {
  detail::LevelStepper& stepper = *levels;
  fields_->refine(std::move(levels), inputs_);
  on_end([&](double /*time*/) {
    std::string line = "levels: " + fields_->progress_note();
    if (loop_->seconds_stepping() > 0) {
      const double seconds = runtime_.comm().all_reduce(stepper.seconds_in_regrids(), Max{});
      line += detail::cat(" seconds=", std::round(1000 * loop_->seconds_stepping()) / 1000,
                          " regrid_percent=", std::round(1000 * seconds / loop_->seconds_stepping()) / 10);
    }
    say(line);
    if (max_level() > 0 && amr_->has_criteria() && loop_->seconds_stepping() > 0 &&
        stepper.finest_so_far() == 0 && stepper.mesh().num_levels() == 1)
      warn("no cell met a criterion of amr.refine, so nothing was refined");
  });
}

LoopEnd Driver::loop_explicitly(std::unique_ptr<detail::LevelStepper> levels) {
  detail::LevelStepper& stepper = *levels;
  take_levels(std::move(levels));
  return loop_->run_within(
      [&] { return stepper.stability_limit(); },
      [&](const Steps& steps) { return stepper.step(steps.first, span_of(steps, 0)) ? steps.dt : 0; });
}

LoopEnd Driver::loop_implicitly(detail::diffusion::ImplicitLevels& levels, bool chooses_steps) {
  if (!chooses_steps) {
    return loop(time_step(std::numeric_limits<double>::infinity()), [&](const Steps& steps) {
      for (std::int64_t n = 0; n < steps.count; ++n) levels.take_step(steps.first + n, span_of(steps, n));
    });
  }
  StepControl& control = levels.control();
  add_state(control.dt, "next_dt", {.optional = true});
  add_state(control.last_ideal_dt, "last_ideal_dt", {.optional = true});
  add_state(control.lowest, "lowest_phi", {.optional = true});
  add_state(control.highest, "highest_phi", {.optional = true});
  return loop_with_retries(
      [&] { return levels.next_dt(); },
      [&](const Steps& steps) { return levels.attempt_step(steps.first, span_of(steps, 0)) ? steps.dt : 0; });
}

LoopEnd Driver::find_steady_state(detail::diffusion::ImplicitLevels& levels) {
  const auto report = [&](const SolveResult& result) {
    say(detail::cat("solved on ", fields_->progress_note(), ": iterations=", result.iterations));
  };
  return solve_steady([&] { levels.find_steady_state(report); });
}

}  // namespace ashlar
