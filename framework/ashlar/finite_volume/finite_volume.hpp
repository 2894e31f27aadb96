// Explicit finite-volume steps of a conservation law, in one pass through memory a stage.
#pragma once

#include "ashlar/finite_volume/flux_engine.hpp"

namespace ashlar {

/// Steps a cell-centred field of conserved variables. Where a stage would leave a cell not admissible, the
/// faces round it fall back to first order. If even that fails it throws an Error, and the field's values are
/// as they were.
///
/// The boxes must cover the domain, and the field must outlive the FiniteVolume. It is given the ghosts that
/// a step needs, and its storage changes at each step, so an Array4 of it does not last across one. All
/// members are collective.
class FiniteVolume {
 public:
  using Method = FiniteVolumeOptions::Method;

  /// `Walls(geom)` serves for a periodic domain.
  template <int NComp, int NAxes, class Parts>
  FiniteVolume(MultiFab& state, const Walls& walls, const ConservationLaw<NComp, NAxes, Parts>& law,
               const FiniteVolumeOptions& options = {}, const Label& label = Label::here()) {
    constexpr bool is_whole =
        detail::has_part<decltype(Parts::flux)> && detail::has_part<decltype(Parts::wave_speed)>;
    static_assert(is_whole, "Ashlar: a ConservationLaw needs a flux and a wave_speed");
    if constexpr (is_whole) {
      engine_ = std::make_unique<detail::FluxEngine>(
          state, walls, std::make_shared<detail::KernelsOf<Parts>>(detail::Access::data(law), label),
          options);
    }
  }

  /// The longest stable step from the field as it is, with the walls at `time`. It is infinite if nothing
  /// moves.
  double stability_limit(double time) { return engine_->stability_limit(time); }

  /// Returns `stability_limit(time + dt)` of the result, which it finds on the way.
  double step(double time, double dt) {
    return engine_->step(time, dt, time + dt, /*may_refuse=*/false).limit;
  }

 private:
  friend struct detail::Access;
  const std::unique_ptr<detail::FluxEngine>& data() const { return engine_; }

  std::unique_ptr<detail::FluxEngine> engine_;
};

}  // namespace ashlar
