#include "ashlar/finite_volume/refined_law.hpp"

#include "ashlar/amr/links.hpp"
#include "ashlar/finite_volume/redistribution.hpp"

namespace ashlar::detail {
RefinedLaw::RefinedLaw(FluxEngine& one_level, StepperSetting setting)
    : LevelStepper(one_level.state(), one_level.walls().geometry(), std::move(setting), /*order=*/1),
      one_level_(one_level),
      levels_(mesh().options().max_level + 1) {}

FluxEngine& RefinedLaw::engine(int level) {
  std::unique_ptr<FluxEngine>& engine = levels_[level].engine;
  if (engine) return *engine;
  const auto fill = [this, level](MultiFab& input, double time, double wall_time) {
    fill_stage(level, input, time, wall_time);
  };
  const auto after_stage = [this, level](const FluxPass& pass, const MultiFab& result,
                                         const FabArray<int>* marks) {
    if (level > 0) edge(level).add_fine(result, pass.stage.weight);
    if (level + 1 < num_levels()) one_level_.kernels().add_coarse_fluxes(pass, edge(level + 1), marks);
  };
  engine = one_level_.for_level(state(level), mesh().geometry(level),
                                {fill, after_stage, [this, level] { plan_edges(level); }, level > 0});
  return *engine;
}

EdgeFluxes& RefinedLaw::edge(int level) {
  std::optional<EdgeFluxes>& edge = levels_[level].edge;
  return edge ? *edge : edge.emplace(pair_below(level), state(0).ncomp());
}

void RefinedLaw::release(int level) {
  levels_[level] = {};
  if (level + 1 < std::ssize(levels_)) levels_[level + 1].edge.reset();
}

void RefinedLaw::plan(int level) {
  engine(level).plan();
  link_round(pair_below(level), state(level).nghost())->table(LevelLink::End::fine);
  if (!on_gpu()) plan_edges(level);
}

// What only the end of a level's stage needs.
void RefinedLaw::plan_edges(int level) {
  if (level + 1 < num_levels()) edge(level + 1).link().table(LevelLink::End::coarse);
  if (level == 0) return;
  link_under(pair_below(level))->table(LevelLink::End::fine);
  LevelLink& beside = edge(level).link();
  beside.table(LevelLink::End::fine);
  for (int side = 0; side <= LevelLink::all_sides; ++side) beside.table(LevelLink::End::coarse, side);
}

void RefinedLaw::fill_boundary(int level) {
  state(level).fill_boundary(engine(level).walls(), time_of(level), {.width = one_level_.ghosts()});
}

void RefinedLaw::fill_stage(int level, MultiFab& input, double time, double wall_time) {
  if (&input == &state(level) && is_filled(level) && !one_level_.wall_traits().vary_in_time) return;
  if (level > 0) below(level, time).set_ghosts(input);
  input.fill_boundary(engine(level).walls(), wall_time, {.width = one_level_.ghosts()});
}

void RefinedLaw::interpolate(const InterpolationPass& pass) {
  const NoTraps no_traps;
  one_level_.kernels().interpolate(one_level_.pass_at(0), pass);
}

double RefinedLaw::find_limit(int level) { return engine(level).stability_limit(time_of(level)); }

StepOutcome RefinedLaw::try_step(int level, const StepSpan& span) {
  const auto [is_taken, limit] = engine(level).step(span.time, span.dt, span.end, /*may_refuse=*/true);
  if (!is_taken) note_unfilled(level);
  return {is_taken, limit};
}

void RefinedLaw::finish_step(int level) {
  if (level + 1 == num_levels()) return;
  edge(level + 1).reflux(state(level));
  average_down_to(level);
  const double time = time_of(level);
  if (const auto limit = engine(level).limit_if_admissible(time)) return note_limit(level, *limit);

  std::vector<MultiFab*> fields;
  for (int each = level; each < num_levels(); ++each) fields.push_back(&state(each));
  redistribute(fields, mesh().ratio(), one_level_.kernels(), engine(level).pass_at(time));
  for (int each = level; each < num_levels(); ++each) note_change(each);
}

}  // namespace ashlar::detail
