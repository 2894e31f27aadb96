// A Runge-Kutta stage, and its arithmetic at one point. It knows of no field or ghost, so a kernel can take a
// stage with a slope that it has only just worked out.
#pragma once

#include <Kokkos_Macros.hpp>
#include <cstdint>

namespace ashlar::detail {

/// A stage takes the slope of its input at `time`, and makes the next stage's input. The first one's input is
/// the step's start, and the last one makes the step's end.
struct RungeKuttaStage {
  enum class Form : std::uint8_t { first, ssp, rk4_middle, rk4_last };

  Form form;
  double time;
  double weight;  ///< The end is the start plus the sum of weight * slope, so fluxes add up by it.
  double dt;
  double share = 1;
  bool is_last = false;

  /// `F` is `form`, as a constant. Only rk4 uses `sum`, which the caller sets to the first stage's slope.
  template <Form F>
  KOKKOS_FORCEINLINE_FUNCTION double next(double start, double input, double slope, double& sum) const {
    // `share` of the way to a forward-Euler step. As a difference, it conserves sums though 2/3 is rounded.
    if (F == Form::ssp) return start + share * (input - start + dt * slope);
    if (F == Form::rk4_middle) sum += 2 * slope;
    return start + dt * (F == Form::rk4_last ? sum + slope : slope);
  }
};

}  // namespace ashlar::detail
