// What a FiniteVolume does whatever its law: stages, ghosts, fallbacks and the step's limit.
#pragma once

#include <optional>

#include "ashlar/finite_volume/finite_volume_options.hpp"
#include "ashlar/finite_volume/flux_walls.hpp"
#include "ashlar/finite_volume/law_kernels.hpp"

namespace ashlar::detail {

/// How an engine works as one level among several.
struct LevelCoupling {
  /// Fills all ghosts of a stage's input, which holds the values at `time`.
  std::function<void(MultiFab& input, double time, double wall_time)> fill;
  /// `result` has the fluxes on its boxes' faces in its ghosts, if the engine `saves_edges`. `marks` may be
  /// null.
  std::function<void(const FluxPass& pass, const MultiFab& result, const FabArray<int>* marks)> after_stage;
  /// Work for the host, while a GPU takes a stage.
  std::function<void()> meanwhile;
  bool saves_edges = false;
};

/// It is made, limited and stepped collectively.
class FluxEngine {
 public:
  struct StepOutcome {
    bool is_taken;
    double limit;  ///< of the next step, or of this one's next try
  };

  FluxEngine(MultiFab& state, Walls walls, std::shared_ptr<const LawKernels> kernels,
             FiniteVolumeOptions options, LevelCoupling coupling = {});

  /// For the same law, on the boxes of `state`, which need not cover `geom`.
  std::unique_ptr<FluxEngine> for_level(MultiFab& state, const Geometry& geom, LevelCoupling coupling) const;

  MultiFab& state() const { return state_; }
  const Walls& walls() const { return walls_; }
  const LawKernels& kernels() const { return *kernels_; }
  IntVect ghosts() const { return ghosts_; }

  /// The state before the last step, with its ghosts filled.
  const MultiFab& previous() const { return work_[previous_]; }

  /// With no stage, for kernels that look at states at `time`.
  FluxPass pass_at(double time) const { return pass_for({}, time); }

  /// Nothing if a cell is not admissible.
  std::optional<double> limit_if_admissible(double time);

  double stability_limit(double time);

  /// `end_time` is time + dt, rounded as the caller will round the next step's time. If it `may_refuse`, it
  /// leaves a step untaken that turns out too long for the walls.
  StepOutcome step(double time, double dt, double end_time, bool may_refuse);

  const WallTraits& wall_traits() const { return traits_; }

  /// Frees the working fields until the next step.
  void release_memory() { work_.clear(); }
  void make_room();

  /// Makes the tables and the plan that a step will need.
  void plan() const;

 private:
  void shape_state();
  unsigned axes_mask() const;
  FluxPass pass_for(const RungeKuttaStage& stage, double end_time) const;
  double take_stage(FluxPass pass);
  double fall_back(const FluxPass& pass, const MultiFab& result, FabArray<int>& marks);
  std::string first_hopeless(const MultiFab& result, const FabArray<int>& marks) const;
  std::optional<double> shorter_limit(double dt, double wall_time);
  double wall_limit(double time);
  double limit_for(double rate) const;
  std::string describe(const MultiFab& field, const Site& site) const;

  MultiFab& state_;
  Walls walls_;
  std::shared_ptr<const LawKernels> kernels_;
  FiniteVolumeOptions options_;
  LevelCoupling coupling_;
  WallTraits traits_;
  IntVect ghosts_;
  std::vector<MultiFab> work_;  // for the stages' results, in turn
  std::size_t previous_ = 0;
  Buffer<double> host_scratch_;
  Buffer<std::uint64_t> greatest_rate_{1, "ashlar::greatest_rate"};
};

}  // namespace ashlar::detail
