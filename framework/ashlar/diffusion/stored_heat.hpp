// The heat that a cell stores as phi changes: the integral of its capacity over phi.
#pragma once

#include "ashlar/expression/formula_view.hpp"
#include "ashlar/kernel/array4.hpp"
#include "ashlar/mesh/geometry.hpp"

namespace ashlar::detail::diffusion {

/// For a capacity that does not follow phi. The caller has the capacity at one end of the change.
struct FixedCapacity {
  KOKKOS_FUNCTION static double heat(const IntVect& /*cell*/, double from, double to, double at_end) {
    return at_end * (to - from);
  }
  KOKKOS_FUNCTION static double after(const IntVect& /*cell*/, double from, double heat, double at_start) {
    return from + heat / at_start;
  }

  /// The capacity at `phi`, for a caller that has sampled it at another.
  KOKKOS_FUNCTION static double now(const IntVect& /*cell*/, double /*phi*/, double sampled) {
    return sampled;
  }
};

/// Adaptive quadrature, so that a step across a peak of latent heat pays for it.
struct VaryingCapacity {
  FormulaView capacity;
  Geometry geom;
  double size;  ///< the greatest magnitude of phi

  /// No panel is wider than this fraction of `size`, and a narrower peak can be missed.
  static constexpr double widest_panel = 1.0 / 512;

  KOKKOS_FUNCTION double heat(const IntVect& cell, double from, double to, double at_end) const {
    return -integrate(geom.position(cell), to, from, at_end);
  }

  KOKKOS_FUNCTION double now(const IntVect& cell, double phi, double /*sampled*/) const {
    return at(geom.position(cell), phi);
  }

  /// phi once `heat` is added, by Newton's method within a bracket.
  KOKKOS_FUNCTION double after(const IntVect& cell, double from, double heat, double at_start) const {
    const RealVect position = geom.position(cell);
    double phi = from;
    double slope = at_start;
    double missing = heat;
    double short_of = from;
    double beyond = from;
    bool is_bracketed = false;
    for (int iteration = 0; iteration < 200; ++iteration) {
      double next = phi + missing / slope;
      // Over so short a way, the slope's change is lost in rounding.
      if (!(Kokkos::fabs(next - phi) > 1e-12 * Kokkos::fabs(phi))) return next;
      if (is_bracketed && (next - short_of) * (beyond - next) <= 0) next = (short_of + beyond) / 2;
      if (next == phi) break;
      missing -= integrate(position, phi, next, slope);
      phi = next;
      if (!(slope > 0) || !Kokkos::isfinite(missing)) break;  // The next sampling names the fault.
      is_bracketed = is_bracketed || missing * heat < 0;
      (missing * heat < 0 ? beyond : short_of) = phi;
    }
    return phi;
  }

 private:
  KOKKOS_FUNCTION __attribute__((noinline)) double at(const RealVect& position, double phi) const {
    return capacity(position, phi);
  }

  // Simpson's rule, on panels that are halved until they are nearly straight or halving changes nothing.
  // `value` is the capacity at `from`, and becomes that at `to`.
  KOKKOS_FUNCTION double integrate(const RealVect& position, double from, double to, double& value) const {
    const double widest =
        widest_panel * Kokkos::fmax(size, Kokkos::fmax(Kokkos::fabs(from), Kokkos::fabs(to)));
    const double narrowest = 1e-12 * widest;
    double width = Kokkos::copysign(widest, to - from);
    double sum = 0;
    for (int panels = 0; from != to && Kokkos::isfinite(sum + width); ++panels) {
      const double end =
          Kokkos::fabs(to - from) <= Kokkos::fabs(width) || from + width == from ? to : from + width;
      const double length = end - from;
      const double middle = at(position, from + length / 2);
      const double last = at(position, end);
      double mean = (value + 4 * middle + last) / 6;
      width = Kokkos::copysign(Kokkos::fmin(2 * Kokkos::fabs(length), widest), length);
      if (Kokkos::fabs(value - 2 * middle + last) > 1e-9 * mean) {
        const double quarters = at(position, from + length / 4) + at(position, end - length / 4);
        const double change = (value + 4 * quarters + 2 * middle + last) / 12 - mean;
        if (Kokkos::fabs(change) > 1e-11 * mean && Kokkos::fabs(length) > narrowest && panels < 4096) {
          width = length / 2;
          continue;
        }
        mean += change * (16.0 / 15);
      }
      sum += mean * length;
      from = end;
      value = last;
    }
    return sum;
  }
};

}  // namespace ashlar::detail::diffusion
