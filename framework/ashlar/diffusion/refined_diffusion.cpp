#include "ashlar/diffusion/refined_diffusion.hpp"

#include <cmath>

#include "ashlar/amr/links.hpp"

namespace ashlar::detail::diffusion {

RefinedDiffusion::RefinedDiffusion(MultiFab& phi, DiffusionProblem problem, StepperSetting setting,
                                   HeatBalance* balance)
    : LevelStepper(phi, problem.walls.geometry(), std::move(setting), /*order=*/2),
      problem_(std::move(problem)),
      balance_(balance),
      levels_(mesh().options().max_level + 1) {}

RefinedDiffusion::Level& RefinedDiffusion::at(int level) {
  if (levels_[level]) return *levels_[level];
  const MultiFab& phi = state(level);
  levels_[level] = std::make_unique<Level>(
      Level{{on_geometry(problem_, mesh().geometry(level)), phi.layout(), Purpose::steps_of_level},
            {phi.layout(), 1, phi.nghost()}});
  levels_[level]->other.set(0);  // Its ghosts over the level below conduct nothing, but are read.
  if (level > 0) below(level, time_of(level)).set_ghosts(state(level));
  return *levels_[level];
}

EdgeFluxes& RefinedDiffusion::edge(int level) {
  std::optional<EdgeFluxes>& edge = at(level).edge;
  return edge ? *edge : edge.emplace(pair_below(level), 1, mesh().geometry(0).reach(1));
}

// A Conduction is made collectively, so this only finds out whether its fields will have room.
void RefinedDiffusion::make_room(int level) {
  if (levels_[level]) return;
  const int conductivities = is_isotropic(problem_.conductivity) ? 1 : 3;
  const int others = (is_uniform(problem_.capacity) ? 0 : 1) + (is_uniform(problem_.source) ? 0 : 1);
  const int count = 1 + conductivities + others;
  std::vector<MultiFab> fields;
  fields.reserve(count);
  for (int n = 0; n < count; ++n) fields.push_back(level_field(state(level).layout(), state(level)));
}

void RefinedDiffusion::release(int level) {
  levels_[level].reset();
  if (level + 1 < std::ssize(levels_) && levels_[level + 1]) levels_[level + 1]->edge.reset();
  if (level > 0 && levels_[level - 1]) levels_[level - 1]->conduction.source().forget_integral();
}

void RefinedDiffusion::fill_boundary(int level) {
  at(level).conduction.fill_for_slopes(state(level), time_of(level));
}

void RefinedDiffusion::update(int level) {
  at(level).conduction.update(state(level), time_of(level));
  note_unfilled(level);
}

double RefinedDiffusion::find_limit(int level) {
  Level& own = at(level);
  if (own.fixed_limit) return *own.fixed_limit;
  update(level);
  const double limit = own.conduction.stability_limit(state(level));
  if (own.conduction.is_linear()) own.fixed_limit = limit;
  return limit;
}

// The levels below have taken their shares of the total, for steps that are still under way. The rest goes to
// this one and those above, which are all at its time. If the shape has left them since, it goes where the
// level below saw it.
void RefinedDiffusion::share_source(int level) {
  Level& own = at(level);
  Source& source = own.conduction.source();
  const double share = level == 0 ? 1 : at(level - 1).share_above;
  const double power = share * source.total(time_of(level));
  std::vector<Sampled> tries = {{time_of(level), false}};
  if (power != 0) tries.push_back(level == 0 ? Sampled{time_of(level), true} : at(level - 1).sampled);
  if (power != 0 && level > 0) tries.push_back({time_of(level), true});
  for (const Sampled& sampled : tries) {
    const auto integral_on = [&](int each) {
      return at(each).conduction.source().sample_shape(state(each), sampled.time, sampled.between_centres,
                                                       cover(each));
    };
    double above = 0;
    for (int finer = level + 1; finer < num_levels(); ++finer) above += integral_on(finer);
    const double here = integral_on(level);
    own.sampled = sampled;
    if (!std::isfinite(power / (here + above))) continue;
    source.set_scale(here > 0 ? power / (here + above) : 0);
    own.share_above = share * (above / (here + above));
    return;
  }
  if (power != 0 && level == 0) source.refuse_empty_shape(time_of(level));
  source.set_scale(0);
  own.share_above = share;
}

StepOutcome RefinedDiffusion::try_step(int level, const StepSpan& span) {
  Level& own = at(level);
  Conduction& conduction = own.conduction;
  MultiFab& phi = state(level);
  // To make a finer level fills this one's ghosts for slopes, which would undo the update's at the walls.
  for (int finer = level + 1; finer < num_levels(); ++finer) at(finer);
  update(level);
  if (problem_.total_source) share_source(level);
  const double power = balance_ != nullptr ? conduction.power(cover(level)).first : 0;
  if (conduction.is_linear()) {
    conduction.advance(own.other, phi, span.dt);
  } else {
    const auto [is_taken, limit, has_moved_on] = conduction.try_to_advance(own.other, phi, span.dt);
    if (!is_taken) return {false, limit};
    if (has_moved_on) update(level);
  }
  if (balance_ != nullptr) balance_->supplied += span.dt * power;
  if (level > 0)
    add_fine_heat(edge(level), at(level - 1).conduction, below(level, span.time), conduction, phi, own.other,
                  span.dt);
  if (level + 1 < num_levels()) {
    count_coarse_heat(edge(level + 1), conduction, phi, span.dt);
    fill_state(level);
  }
  std::swap(phi, own.other);
  return {true, std::nullopt};
}

void RefinedDiffusion::finish_step(int level) {
  Level& own = at(level);
  if (level + 1 < num_levels()) {
    reflux_heat(edge(level + 1), own.conduction, state(level));
    average_down_to(level);
  }
  if (balance_ != nullptr)
    balance_->stored -= own.conduction.heat_between(state(level), own.other, own.other, cover(level));
}

// For the cells of a level that `others` lack.
void RefinedDiffusion::regroup(Regrouping regrouping, int level, const BoxArray& others) {
  if (is_uniform(problem_.capacity)) return;
  update(level);
  keep_heat(regrouping, *link_without(pair_below(level), others), mesh().ratio(), at(level).conduction,
            state(level));
  note_change(level);
  average_down_from(level);
}

void RefinedDiffusion::leave(int level, const BoxArray& next) { regroup(Regrouping::join, level, next); }

void RefinedDiffusion::settle(int level, const BoxArray& last) {
  at(level - 1).conduction.source().forget_integral();
  regroup(Regrouping::split, level, last);
}

}  // namespace ashlar::detail::diffusion
