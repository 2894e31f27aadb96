// A DiffusionProblem on levels that follow it: regrids that keep its heat, and explicit steps.
#pragma once

#include "ashlar/amr/edge_fluxes.hpp"
#include "ashlar/amr/level_stepper.hpp"
#include "ashlar/diffusion/conduction.hpp"
#include "ashlar/diffusion/diffusion.hpp"
#include "ashlar/diffusion/level_edge.hpp"

namespace ashlar::detail::diffusion {

class RefinedDiffusion : public LevelStepper {
 public:
  /// `phi` has ghosts. `balance` may be null.
  RefinedDiffusion(MultiFab& phi, DiffusionProblem problem, StepperSetting setting, HeatBalance* balance);

 protected:
  const DiffusionProblem& problem() const { return problem_; }
  void release(int level) override;
  void make_room(int level) override;

 private:
  struct Sampled {
    double time = 0;
    bool between_centres = false;
  };

  struct Level {
    Conduction conduction;
    MultiFab other;                       // the next phi, and after a step the last one
    std::optional<double> fixed_limit{};  // of a linear problem
    std::optional<EdgeFluxes> edge{};     // with the level below
    double share_above = 0;               // of a source's total, which this level's step leaves to finer ones
    Sampled sampled{};                    // how that step saw the shape
  };

  double find_limit(int level) override;
  StepOutcome try_step(int level, const StepSpan& span) override;
  void finish_step(int level) override;
  const MultiFab& previous(int level) override { return at(level).other; }
  void fill_boundary(int level) override;
  void leave(int level, const BoxArray& next) override;
  void settle(int level, const BoxArray& last) override;

  Level& at(int level);
  EdgeFluxes& edge(int level);
  void update(int level);
  void share_source(int level);
  void regroup(Regrouping regrouping, int level, const BoxArray& others);

  DiffusionProblem problem_;
  HeatBalance* balance_;
  std::vector<std::unique_ptr<Level>> levels_;
};

}  // namespace ashlar::detail::diffusion
