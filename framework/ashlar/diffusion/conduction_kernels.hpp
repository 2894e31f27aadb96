// The finite-volume kernels: the rate at which a cell gains heat, forward Euler, and its stability limit.
#pragma once

#include <tuple>

#include "ashlar/diffusion/cell_values.hpp"
#include "ashlar/multigrid/harmonic_means.hpp"

namespace ashlar::detail::diffusion {

using Values = Array4<const double>;

/// A cell's two faces on one axis. Their conductances, per volume, are `scale * lo` and `scale * hi`.
struct FacePair {
  double scale;  ///< twice that of the cell's own material
  double lo;
  double hi;
};

/// The values in a cell and its two neighbours on one axis.
struct Line {
  double below;
  double own;
  double above;
};

/// A field along the three axes through a cell.
struct Star {
  Line x;
  Line y;
  Line z;
};

/// `reach` is 0 on a flat axis. Axis n has component n `comp_step`.
KOKKOS_FORCEINLINE_FUNCTION Star star_round(int i, int j, int k, const Values& u, const IntVect& reach,
                                            int comp_step = 0) {
  const int y = comp_step;
  const int z = 2 * comp_step;
  return {{u(i - reach[0], j, k), u(i, j, k), u(i + reach[0], j, k)},
          {u(i, j - reach[1], k, y), u(i, j, k, y), u(i, j + reach[1], k, y)},
          {u(i, j, k - reach[2], z), u(i, j, k, z), u(i, j, k + reach[2], z)}};
}

struct UniformFaces {
  RealVect scales;
  static constexpr int comp_step = 0;

  KOKKOS_FORCEINLINE_FUNCTION FacePair operator()(int axis, const Line& /*conductivity*/) const {
    return {scales[axis], 0.5, 0.5};
  }
};

/// The harmonic means of the cells' conductivities. Division is slow, so the two share one reciprocal.
struct HarmonicFaces {
  RealVect weights;  ///< 2 / dx^2
  int comp_step;     ///< 1 if each axis has its own conductivity

  KOKKOS_FORCEINLINE_FUNCTION FacePair operator()(int axis, const Line& conductivity) const {
    const auto [below, own, above] = conductivity;
    const double lo_sum = (own + zero_guard) + below;
    const double hi_sum = (own + zero_guard) + above;
    const double inverse = 1 / (lo_sum * hi_sum);
    return {weights[axis] * own, below * hi_sum * inverse, above * lo_sum * inverse};
  }
};

/// What conduction does to a cell, per volume.
struct Conducted {
  double inflow;
  /// Half of Gershgorin's bound on the fastest decay, times the capacity. It is never below that of a body
  /// all of the cell's material. No wall conducts better than one that holds a temperature, which is within
  /// it.
  double conductance;
};

template <class Faces>
struct SevenPoint {
  Faces faces;
  IntVect reach;

  KOKKOS_FORCEINLINE_FUNCTION Conducted operator()(int i, int j, int k, const Values& phi,
                                                   const Values& conductivity) const {
    return (*this)(star_round(i, j, k, phi, reach),
                   star_round(i, j, k, conductivity, reach, faces.comp_step));
  }

  KOKKOS_FORCEINLINE_FUNCTION Conducted operator()(const Star& phi, const Star& conductivity) const {
    const Conducted x = across(faces(0, conductivity.x), phi.x);
    const Conducted y = across(faces(1, conductivity.y), phi.y);
    const Conducted z = across(faces(2, conductivity.z), phi.z);
    return {x.inflow + (y.inflow + z.inflow), x.conductance + y.conductance + z.conductance};
  }

  KOKKOS_FORCEINLINE_FUNCTION static Conducted across(const FacePair& pair, const Line& phi) {
    const double both = pair.lo + pair.hi;
    return {pair.scale * (pair.lo * (phi.below - phi.own) + pair.hi * (phi.above - phi.own)),
            pair.scale * (both > 1 ? both : 1)};
  }
};

/// Above 0 where a step has changed phi by more than a hundredth of itself.
KOKKOS_FORCEINLINE_FUNCTION double excess_change(double before, double after) {
  return Kokkos::fabs(after - before) - 0.01 * Kokkos::fabs(before);
}

/// The inverse of a cell's stability limit. `sink` is how fast the source falls as phi rises.
template <class Faces>
struct DecayRate {
  SevenPoint<Faces> conduct;
  CellReader capacity;
  CellReader sink;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j, int k, const Values& phi,
                                                const Values& conductivities, const Values& capacities,
                                                const Values& sinks) const {
    const double own_sink = sink(sinks(i, j, k));
    const double own_capacity = capacity(capacities(i, j, k));
    return (conduct(i, j, k, phi, conductivities).conductance + own_sink) * (1 / own_capacity);
  }
};

/// next = keep phi + dt rate / capacity. Outside `interior`, `next` first holds what the walls bring in.
template <class Faces>
struct EulerUpdate {
  SevenPoint<Faces> conduct;
  CellReader capacity;
  CellReader source;
  double source_scale;
  Box interior;
  double keep;
  double dt;

  /// Returns the DecayRate without a sink, and the `excess_change`. They cost nothing in a ParallelFor.
  KOKKOS_FORCEINLINE_FUNCTION std::tuple<double, double> operator()(
      int i, int j, int k, const Array4<double>& next, const Values& phi, const Values& conductivities,
      const Values& capacities, const Values& sources) const {
    double& result = next(i, j, k);
    const double from_walls = is_beside_a_wall(i, j, k) ? result : 0;
    return finish(result, phi(i, j, k), conduct(i, j, k, phi, conductivities), capacity(capacities(i, j, k)),
                  source(sources(i, j, k)), from_walls);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::tuple<double, double> finish(double& result, double phi,
                                                                const Conducted& conducted,
                                                                double own_capacity, double own_source,
                                                                double from_walls) const {
    const double inverse_capacity = 1 / own_capacity;
    const double rate = source_scale * own_source + conducted.inflow + from_walls;
    const double after = keep * phi + dt * rate * inverse_capacity;
    result = after;
    return {conducted.conductance * inverse_capacity, excess_change(phi, after)};
  }

  // One test of a sign, since a chain of comparisons would not vectorise.
  KOKKOS_FORCEINLINE_FUNCTION bool is_beside_a_wall(int i, int j, int k) const {
    const auto margins = [&](int axis, int index) {
      return (index - interior.lo()[axis]) | (interior.hi()[axis] - index);
    };
    return (margins(0, i) | (margins(1, j) | margins(2, k))) < 0;
  }
};

}  // namespace ashlar::detail::diffusion
