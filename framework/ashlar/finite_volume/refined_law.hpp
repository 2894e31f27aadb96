// A conservation law on a hierarchy of levels.
#pragma once

#include "ashlar/amr/level_stepper.hpp"
#include "ashlar/finite_volume/flux_engine.hpp"

namespace ashlar::detail {

class RefinedLaw final : public LevelStepper {
 public:
  /// `one_level` has the law, the walls and level 0's field, and must outlive this.
  RefinedLaw(FluxEngine& one_level, StepperSetting setting);

 private:
  struct Level {
    std::unique_ptr<FluxEngine> engine;
    std::optional<EdgeFluxes> edge;  // with the level below
  };

  double find_limit(int level) override;
  StepOutcome try_step(int level, const StepSpan& span) override;
  void finish_step(int level) override;
  const MultiFab& previous(int level) override { return engine(level).previous(); }
  void fill_boundary(int level) override;
  void interpolate(const InterpolationPass& pass) override;
  void release(int level) override;
  void make_room(int level) override { engine(level).make_room(); }
  void plan(int level) override;

  FluxEngine& engine(int level);
  EdgeFluxes& edge(int level);
  void plan_edges(int level);
  void fill_stage(int level, MultiFab& input, double time, double wall_time);

  const FluxEngine& one_level_;
  std::vector<Level> levels_;
};

}  // namespace ashlar::detail
