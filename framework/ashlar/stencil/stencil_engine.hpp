// Everything about a Stencil that does not depend on its kernel: fields, ghosts, and the order of passes.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "ashlar/field/fab_array.hpp"
#include "ashlar/stencil/pass_choice.hpp"
#include "ashlar/walls/walls.hpp"

namespace ashlar::detail {

class WallPlan;

class StencilEngine {
 public:
  /// Launches one pass of the user's kernel. The buffer is the CPU threads' scratch.
  using Launcher = std::function<void(const Pass&, const Buffer<double>&)>;

  StencilEngine(const StencilShape& shape, MultiFab& field, Walls walls, std::optional<MultiFab> coefficients,
                const StencilOptions& options);

  void advance(std::int64_t steps, const Launcher& launcher, const StepTimes& time_at);

  void update_coefficients(const std::function<void(MultiFab&)>& update);

  const PassChoice& choice() const { return choice_; }

 private:
  // Items that need nothing from other ranks can go while messages travel.
  struct Work {
    WorkTable early;
    WorkTable late;
  };

  void give_ghosts(MultiFab& coefficients) const;
  FillOptions fill_for(int steps) const;
  bool fills_walls(int steps) const;
  const Work& work_for(int steps);
  WorkTable cut(const std::vector<Region>& regions, int steps);
  void compute_next(int steps, const Launcher& launcher, double time);
  void hold_trial(const Launcher& launcher);

  StencilShape shape_;
  MultiFab& field_;
  Walls walls_;
  Walls mirrors_ = Walls(walls_.geometry()).set(Wall::even());  // the coefficients' walls
  PassChoice choice_;
  bool overlap_;
  bool streams_;
  MultiFab next_;
  std::optional<MultiFab> coefficients_;
  std::array<std::optional<Work>, max_host_steps + 1> work_;
  Buffer<double> scratch_;
  std::shared_ptr<WallPlan> pass_walls_;
  std::vector<WallWeights> uniform_walls_;
};

}  // namespace ashlar::detail
