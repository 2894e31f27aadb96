#include "ashlar/amr/level_stepper.hpp"

#include <cmath>

#include "ashlar/amr/average_down.hpp"

namespace ashlar::detail {

LevelStepper::LevelStepper(MultiFab& base, const Geometry& geom, StepperSetting setting, int order)
    : setting_(std::move(setting)),
      mesh_(geom, base.layout(), setting_.mesh),
      substeps_(!setting_.subcycles ? 1
                : order == 1        ? setting_.mesh.ratio
                                    : setting_.mesh.ratio * setting_.mesh.ratio),
      base_(base),
      clocks_(setting_.mesh.max_level + 1) {
  finer_.reserve(setting_.mesh.max_level);
}

std::vector<FieldLevel> LevelStepper::levels() const {
  std::vector<FieldLevel> all = {{base_, mesh_.geometry(0), 0}};
  for (int level = 1; level < num_levels(); ++level)
    all.push_back({finer_[level - 1], mesh_.geometry(level), level});
  return all;
}

Cover LevelStepper::cover(int level) {
  return level + 1 < num_levels() ? Cover{state(level + 1).layout(), mesh_.ratio()} : Cover{};
}

LevelPair LevelStepper::pair_below(int level) {
  return {state(level - 1).layout(), state(level).layout(), mesh_.geometry(level - 1), mesh_.ratio()};
}

FromBelow LevelStepper::below(int level, double time) {
  const int coarse = level - 1;
  const std::optional<StepSpan> step = clocks_[coarse].step;
  const double fraction =
      !step || time >= step->end ? 1 : std::clamp((time - step->time) / step->dt, 0.0, 1.0);
  if (fraction > 0) fill_state(coarse);
  return {{step ? previous(coarse) : state(coarse), state(coarse), fraction},
          mesh_.geometry(coarse),
          mesh_.ratio(),
          [this](const InterpolationPass& pass) { interpolate(pass); }};
}

void LevelStepper::fill_state(int level) {
  if (is_filled(level)) return;
  if (level > 0) below(level, time_of(level)).set_ghosts(state(level));
  fill_boundary(level);
  clocks_[level].is_filled = true;
}

void LevelStepper::fill_ghosts() {
  for (int level = 0; level < num_levels(); ++level) naming_level(level, [&] { fill_state(level); });
}

void LevelStepper::note_change(int level) {
  clocks_[level].limit.reset();
  for (int finer = level; finer < std::ssize(clocks_); ++finer) note_unfilled(finer);
}

void LevelStepper::average_down_to(int level) {
  average_down(state(level + 1), state(level), mesh_.geometry(level), mesh_.ratio());
  note_change(level);
}

void LevelStepper::average_down_from(int level) {
  while (level > 0 && !clocks_[level - 1].step) average_down_to(--level);
}

double LevelStepper::limit(int level) {
  if (!knows_limit(level)) naming_level(level, [&] { note_limit(level, find_limit(level)); });
  return clocks_[level].limit.value_or(0);
}

double LevelStepper::stability_limit() {
  double least = limit(0);
  double steps = 1;
  for (int level = 1; level < num_levels(); ++level)
    least = std::min(least, (steps *= substeps_) * limit(level));
  return least;
}

bool LevelStepper::step(std::int64_t number, const StepSpan& span) {
  const int every = setting_.every;
  const std::int64_t phase = every > 0 ? number % every : 0;
  if (!advance(0, span, {phase, phase == 0})) return false;
  regrid_after(number);
  return true;
}

void LevelStepper::regrid_after(std::int64_t number) {
  if (regrids() && (number + 1) % setting_.every == 0) regrid(0);
}

void LevelStepper::note_joint_step(double time) {
  for (int level = 0; level < num_levels(); ++level) {
    clocks_[level] = {time};
    updates_ += state(level).layout().boxes().num_cells();
  }
  finest_so_far_ = std::max(finest_so_far_, num_levels() - 1);
}

bool LevelStepper::advance(int level, const StepSpan& span, const Turn& turn) {
  StepOutcome outcome{};
  naming_level(level, [&] { outcome = try_step(level, span); });
  Clock& clock = clocks_[level];
  clock.limit = outcome.limit;
  if (!outcome.is_taken) return false;
  finest_so_far_ = std::max(finest_so_far_, level);
  updates_ += state(level).layout().boxes().num_cells();
  clock.time = span.end;
  clock.is_filled = false;
  if (level + 1 < num_levels()) {
    clock.step = span;
    catch_up(level + 1, span, turn);
    clock.step.reset();
  }
  naming_level(level, [&] { finish_step(level); });
  return true;
}

// Speeds can rise within the parent's step, and a regrid can add a level whose limit that step never saw. The
// level then takes more steps.
void LevelStepper::catch_up(int level, const StepSpan& parent, const Turn& parent_turn) {
  constexpr double safety = 0.9;
  constexpr double most_steps = 1e9;
  const int every = setting_.every;
  double remaining = parent.dt;
  for (std::int64_t taken = 0, left = substeps_; left > 0; ++taken, --left) {
    Turn turn{every > 0 ? (parent_turn.phase * substeps_ + taken) % every : 0,
              taken == 0 && parent_turn.follows_regrid};
    if (setting_.subcycles && every > 0 && turn.phase == 0 && !turn.follows_regrid &&
        level < setting_.mesh.max_level) {
      regrid(level);
      turn.follows_regrid = true;
    }
    for (bool is_refused = false;; is_refused = true) {
      if (is_refused || remaining / static_cast<double>(left) > limit(level) * (1 + 1e-13)) {
        const double needed = std::ceil(remaining / (safety * limit(level)));
        require(needed < most_steps, "at time ", time_of(level), ", the stability limit of level ", level,
                " has fallen to ", limit(level));
        left = std::max(left + 1, static_cast<std::int64_t>(needed));
      }
      const double dt = remaining / static_cast<double>(left);
      const double start = taken == 0 ? parent.time : time_of(level);
      if (!advance(level, {start, dt, left == 1 ? parent.end : start + dt}, turn)) continue;
      remaining -= dt;
      break;
    }
  }
}

}  // namespace ashlar::detail
