// Everything about a Stencil that does not depend on its kernel: fields, ghosts, and the order of passes.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "ashlar/field/fab_array.hpp"
#include "ashlar/stencil/pass_choice.hpp"
#include "ashlar/stencil/pass_items.hpp"
#include "ashlar/stencil/pass_walls.hpp"
#include "ashlar/stencil/stencil_coefficients.hpp"

namespace ashlar::detail {

class StepExchange;

class StencilEngine {
 public:
  /// Launches one pass of the user's kernel. The buffer is the CPU threads' scratch.
  using Launcher = std::function<void(const Pass&, const Buffer<double>&)>;

  StencilEngine(const StencilShape& shape, MultiFab& field, Walls walls, std::optional<MultiFab> coefficients,
                const StencilOptions& options);

  void advance(std::int64_t steps, const Launcher& launcher, const StepTimes& time_at);

  StencilCoefficients& coefficients() { return coefficients_; }

  const PassChoice& choice() const { return choice_; }

 private:
  // Items that need nothing from other ranks can go while messages travel.
  struct Work {
    PassItems early;
    PassItems late;
  };

  // Whether a single step finds the copies of a StepExchange done, and whether it does them for the next.
  struct Chain {
    bool follows = false;
    bool leads = false;
  };

  void plan_step_exchange();
  FillOptions fill_for(int steps) const;
  bool fills_walls(int steps) const;
  const Work& work_for(int steps);
  PassItems cut(const std::vector<Region>& regions, int steps);
  Pass describe(int steps, const StepTimes& time_at);
  void compute_next(Pass pass, const Launcher& launcher, Chain chain);
  void hold_trial(const Launcher& launcher, double time);

  StencilShape shape_;
  MultiFab& field_;
  Walls walls_;
  PassChoice choice_;
  bool overlap_;
  bool streams_;
  MultiFab next_;
  StencilCoefficients coefficients_;
  std::array<std::optional<Work>, max_host_steps + 1> work_;
  Buffer<double> scratch_;
  std::shared_ptr<WallPlan> step_walls_;
  std::shared_ptr<StepExchange> step_exchange_;  // on a GPU
  std::optional<PassWalls> pass_walls_;
};

}  // namespace ashlar::detail
