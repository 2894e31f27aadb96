// The Driver's loops that refine.
#include <cmath>

#include "ashlar/diffusion/refined_diffusion.hpp"
#include "ashlar/driver/amr_inputs.hpp"
#include "ashlar/driver/field_state.hpp"
#include "ashlar/driver/time_loop.hpp"
#include "ashlar/finite_volume/finite_volume.hpp"
#include "ashlar/finite_volume/refined_law.hpp"

namespace ashlar {
namespace {

int widest(const IntVect& nghost) { return std::max({nghost[0], nghost[1], nghost[2]}); }

}  // namespace

int Driver::max_level() const { return amr_->max_level(); }

std::vector<FieldLevel> Driver::levels(const MultiFab& field) const { return fields_->levels_of(field); }

LoopEnd Driver::loop(FiniteVolume& solver, const Refinement& refinement) {
  detail::FluxEngine& engine = *detail::Access::data(solver);
  MultiFab& state = engine.state();
  detail::StepperSetting setting =
      set_up_level_0(state, {widest(state.nghost()), /*has_waves=*/true}, refinement);
  state.fill_boundary(engine.walls(), 0);  // A wall with no value at the start is refused before any output.
  if (max_level() == 0) return loop(solver);
  warn_of_switches(engine.wall_traits().first_that_switches);
  engine.release_memory();
  return loop_on_levels(std::make_unique<detail::RefinedLaw>(engine, std::move(setting)));
}

LoopEnd Driver::loop(MultiFab& phi, const DiffusionProblem& problem, const Refinement& refinement,
                     HeatBalance* balance) {
  detail::diffusion::with_ghosts(phi, problem.walls.geometry());
  detail::require(phi.nghost() == geom_.reach(1),
                  "Driver::loop: give phi one ghost layer, as geometry().reach(1) does");
  return loop_on_levels(std::make_unique<detail::diffusion::RefinedDiffusion>(
      phi, problem, set_up_level_0(phi, {1, /*has_waves=*/false}, refinement), balance));
}

detail::StepperSetting Driver::set_up_level_0(MultiFab& state, const detail::SolverNeeds& needs,
                                              const Refinement& refinement) {
  detail::require(refinement.initial != nullptr, "Driver::loop: a Refinement needs its `initial`");
  detail::StepperSetting setting = amr_->setting(needs, fields_->names_for(state), refinement);
  if (max_level() > 0 && !amr_->has_criteria() && !refinement.tag)
    warn("amr.max_level is above 0, but there is no amr.refine, so nothing will be refined");
  if (amr_->lacks_max_level()) warn("amr.max_level is not given, so it is 0, and nothing will be refined");
  refinement.initial(state, geom_);
  return setting;
}

LoopEnd Driver::loop_on_levels(std::unique_ptr<detail::LevelStepper> levels) {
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
        stepper.finest_so_far() == 0)
      warn("no cell met a criterion of amr.refine, so nothing was refined");
  });
  return loop_->run_within(
      [&] { return stepper.stability_limit(); },
      [&](const Steps& steps) {
        return stepper.step(steps.first, {steps.time_at(0), steps.dt, steps.time_at(1)}) ? steps.dt : 0;
      });
}

}  // namespace ashlar
