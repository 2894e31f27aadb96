// What a FiniteVolume does whatever its law: stages, ghosts, fallbacks and the step's limit.
#pragma once

#include <optional>

#include "ashlar/finite_volume/finite_volume_options.hpp"
#include "ashlar/finite_volume/flux_walls.hpp"
#include "ashlar/finite_volume/law_kernels.hpp"

namespace ashlar::detail {

/// It is made, limited and stepped collectively.
class FluxEngine {
 public:
  struct StepOutcome {
    bool is_taken;
    double limit;  ///< of the next step, or of this one's next try
  };

  FluxEngine(MultiFab& state, Walls walls, std::shared_ptr<const LawKernels> kernels,
             FiniteVolumeOptions options);

  double stability_limit(double time);

  /// `end_time` is time + dt, rounded as the caller will round the next step's time. If it `may_refuse`, it
  /// leaves a step untaken that turns out too long for the walls.
  StepOutcome step(double time, double dt, double end_time, bool may_refuse);

  const WallTraits& wall_traits() const { return traits_; }

  /// Frees the working fields until the next step.
  void release_memory() { work_.clear(); }

 private:
  void shape_state();
  void make_room();
  FluxPass pass_for(const RungeKuttaStage& stage, double end_time) const;
  double take_stage(FluxPass pass);
  double fall_back(const FluxPass& pass, const MultiFab& result);
  std::string first_hopeless(const MultiFab& result, const FabArray<int>& marks) const;
  std::optional<double> shorter_limit(double dt, double wall_time);
  double wall_limit(double time);
  double limit_for(double rate) const;
  std::string describe(const MultiFab& field, const Site& site) const;

  MultiFab& state_;
  Walls walls_;
  std::shared_ptr<const LawKernels> kernels_;
  FiniteVolumeOptions options_;
  WallTraits traits_;
  IntVect ghosts_;
  std::vector<MultiFab> work_;  // for the stages' results, in turn
  Buffer<double> host_scratch_;
  Buffer<std::uint64_t> greatest_rate_{1, "ashlar::greatest_rate"};
};

}  // namespace ashlar::detail
