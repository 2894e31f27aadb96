// All that is compiled from a conservation law, behind calls that do not depend on it.
#pragma once

#include <span>

#include "ashlar/amr/interpolation.hpp"
#include "ashlar/field/fused.hpp"
#include "ashlar/finite_volume/gpu_fluxes.hpp"
#include "ashlar/finite_volume/host_fluxes.hpp"
#include "ashlar/finite_volume/level_kernels.hpp"

namespace ashlar::detail {

struct LawShape {
  int ncomp;
  int naxes;
  int reach;
  bool predicts_by_fluxes;  ///< Hancock's half step calls the flux on a ghost's faces too
};

/// It holds no field or grid, so one serves any number of levels. Rates are this rank's.
class LawKernels {
 public:
  LawKernels() = default;
  LawKernels(const LawKernels&) = delete;
  LawKernels& operator=(const LawKernels&) = delete;
  virtual ~LawKernels() = default;

  virtual LawShape shape() const = 0;
  virtual std::vector<double> primitive(std::span<const double> conserved) const = 0;

  /// `mask` has a bit for each axis that is not flat.
  virtual void take_stage(const FluxPass& pass, unsigned mask, double* host_scratch) const = 0;

  /// These launch the kernels of fallback.hpp.
  virtual double greatest_rate(const FluxPass& pass, const MultiFab& state) const = 0;
  virtual double mark(const FluxPass& pass, const MultiFab& result, FabArray<int>& marks) const = 0;
  virtual void retake_stage(const FluxPass& pass, const FabArray<int>& marks) const = 0;
  virtual double wall_rate(const FluxPass& pass, const TableWork& ghosts) const = 0;

  /// And these those of level_kernels.hpp. `marks` may be null.
  virtual bool admits(const FluxPass& pass, std::span<const double> conserved) const = 0;
  virtual void interpolate(const FluxPass& pass, const InterpolationPass& cells) const = 0;
  virtual void add_coarse_fluxes(const FluxPass& pass, const EdgeFluxes& edge,
                                 const FabArray<int>* marks) const = 0;
};

template <class Law>
class KernelsOf final : public LawKernels {
 public:
  KernelsOf(const Law& law, const Label& label) : law_(law), label_(label.text()) {}

  LawShape shape() const override {
    return {Law::ncomp, Law::naxes, law_.reach, !has_part<decltype(Law::quasilinear)>};
  }

  void take_stage(const FluxPass& pass, unsigned mask, double* host_scratch) const override {
    const Scheme<Law> scheme{law_, pass};
    pass.is_hancock ? sweep<true>(scheme, mask, host_scratch) : sweep<false>(scheme, mask, host_scratch);
  }

  double greatest_rate(const FluxPass& pass, const MultiFab& state) const override {
    const auto body = fuse(CellRate<Law>{{law_, pass}}, 0, std::tie(state));
    return reduce_locally<double, Max>(grown_table(storage(state), 0).work(), body, "ashlar::wave_speeds");
  }

  double mark(const FluxPass& pass, const MultiFab& result, FabArray<int>& marks) const override {
    const auto body = fuse(MarkInadmissible<Law>{{law_, pass}}, 0, std::tie(result, marks));
    return reduce_locally<double, Max>(grown_table(storage(result), 0).work(), body, "ashlar::mark_cells");
  }

  void retake_stage(const FluxPass& pass, const FabArray<int>& marks) const override {
    begin_sweep(marks.layout());
    const ByRegion<RetakeStage<Law>> body{{{law_, pass}, storage(marks).table()}};
    for_each_cell(grown_table(storage(marks), 0), body, "ashlar::fall_back", Coverage::of_fields(0));
  }

  double wall_rate(const FluxPass& pass, const TableWork& ghosts) const override {
    const ByRegion<WallRate<Law>> body{{{law_, pass}}};
    return reduce_locally<double, Max>(ghosts, body, "ashlar::wall_speeds");
  }

  bool admits(const FluxPass& pass, std::span<const double> conserved) const override {
    return AdmissibleStates<Law>{{law_, pass}}.admits(state_of(conserved));
  }

  void interpolate(const FluxPass& pass, const InterpolationPass& cells) const override {
    if constexpr (has_part<decltype(Law::admissible)>) {
      Interpolation<AdmissibleStates<Law>>{cells, {{law_, pass}}}.launch();
    } else {
      interpolate_any_state(cells);
    }
  }

  void add_coarse_fluxes(const FluxPass& pass, const EdgeFluxes& edge,
                         const FabArray<int>* marks) const override {
    const AddCoarseFluxes<Law> body{{law_, pass},
                                    edge.link().pieces(),
                                    edge.by_coarse(),
                                    marks != nullptr ? storage(*marks).table() : nullptr};
    for_each_cell(edge.link().table(LevelLink::End::coarse), body, "ashlar::coarse_fluxes", {});
  }

  std::vector<double> primitive(std::span<const double> conserved) const override {
    auto state = state_of(conserved);
    if constexpr (has_part<decltype(Law::primitive)>) state = law_.primitive(state);
    return {state.data(), state.data() + Law::ncomp};
  }

 private:
  static typename Scheme<Law>::State state_of(std::span<const double> values) {
    typename Scheme<Law>::State state;
    std::ranges::copy(values, state.data());
    return state;
  }

  template <bool Hancock, unsigned Mask = (1U << Law::naxes) - 1>
  void sweep(const Scheme<Law>& scheme, unsigned mask, double* host_scratch) const {
    if constexpr (Mask > 1) {
      if (mask != Mask) return sweep<Hancock, Mask - 1>(scheme, mask, host_scratch);
    }
    if constexpr (has_gpu) {
      if (on_gpu()) return launch_gpu_tiles<Law, Mask, Hancock>(scheme, label_);
    }
    sweep_host_tiles<Law, Mask, Hancock>(scheme, host_scratch, label_);
  }

  Law law_;
  std::string label_;
};

}  // namespace ashlar::detail
