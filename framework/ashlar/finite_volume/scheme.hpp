// The arithmetic of a finite-volume stage for one cell or face. Every loop takes it from here, so a face has
// the same flux whichever finds it.
#pragma once

#include "ashlar/finite_volume/conservation_law.hpp"
#include "ashlar/kernel/multiply_add.hpp"

namespace ashlar::detail {

/// Sums are grouped so that a problem and its mirror image, or its transpose in a plane, have the same bits.
template <class Law>
struct Scheme {
  static constexpr int ncomp = Law::ncomp;
  static constexpr bool has_source = has_part<decltype(Law::source)>;
  using State = Kokkos::Array<double, ncomp>;

  /// A cell's states on its low and high faces across each axis, and its source.
  struct Reconstruction {
    State lo[3], hi[3];
    State source;
  };

  Law law;
  FluxPass pass;

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static State each(const Value& value) {
    State state;
    ASHLAR_DETAIL_UNROLL
    for (int n = 0; n < ncomp; ++n) state[n] = value(n);
    return state;
  }

  KOKKOS_FORCEINLINE_FUNCTION State primitive(const State& conserved) const {
    if constexpr (has_part<decltype(Law::primitive)>) {
      return law.primitive(conserved);
    } else {
      return conserved;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION State primitive(const CellInField& cell) const {
    return primitive(cell.load<ncomp>());
  }

  KOKKOS_FORCEINLINE_FUNCTION bool admits([[maybe_unused]] const State& state) const {
    if constexpr (has_part<decltype(Law::admissible)>) {
      return law.admissible(state);
    } else {
      return true;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION State slope(const State& behind, const State& here, const State& ahead) const {
    return each([&](int n) { return law.limiter(here[n] - behind[n], ahead[n] - here[n]); });
  }

  /// On the low face of `cell`.
  KOKKOS_FORCEINLINE_FUNCTION State flux(int axis, const State& left, const State& right,
                                         const CellInField& cell, bool is_fallback = false) const {
    return law.flux(LawFace<ncomp>(axis, left, right, pass.setting, cell, is_fallback));
  }

  /// What one axis adds to a cell's rate of change.
  KOKKOS_FORCEINLINE_FUNCTION static State gain(double over_dx, const State& low_flux,
                                                const State& high_flux) {
    return each([&](int n) { return over_dx * (low_flux[n] - high_flux[n]); });
  }

  KOKKOS_FORCEINLINE_FUNCTION static State sum(const State& a, const State& b) {
    return each([&](int n) { return a[n] + b[n]; });
  }

  /// From the primitive variables of `cell` and their slopes along the axes for which `varies[axis]` is not
  /// 0. Hancock's states are those at the middle of the step. If one of those is not admissible, or if
  /// `kept` is 0, all are the cell's own. `open(axis, side)` is the `openness` of one of its faces. Flags are
  /// doubles, since anything narrower would halve the width of a CPU's vectors.
  template <bool Hancock, class Open>
  KOKKOS_FORCEINLINE_FUNCTION Reconstruction reconstruct(const CellInField& cell, const State& state,
                                                         const State (&slopes)[3], const IntVect& varies,
                                                         const Open& open, double kept) const {
    const State centre = Hancock ? after_half_step(cell, state, slopes, varies) : state;
    State push{};
    if constexpr (Hancock && has_source) push = change_by_source(cell, state);

    Reconstruction faces;
    const auto on_face = [&](int axis, int side) {
      const State face = each([&](int n) { return multiply_add(side - 0.5, slopes[axis][n], centre[n]); });
      if constexpr (Hancock) kept = admits(face) ? kept : 0;
      if constexpr (!Hancock || !has_source) return face;
      const State moved = each([&](int n) { return multiply_add(open(axis, side), push[n], face[n]); });
      return each([&](int n) { return admits(moved) ? moved[n] : face[n]; });
    };
    ASHLAR_DETAIL_UNROLL
    for (int axis = 0; axis < Law::naxes; ++axis) {
      if (varies[axis] == 0) continue;
      faces.lo[axis] = on_face(axis, 0);
      faces.hi[axis] = on_face(axis, 1);
    }
    const auto if_kept = [&](const State& sloped) {
      return each([&](int n) { return kept != 0 ? sloped[n] : state[n]; });
    };
    ASHLAR_DETAIL_UNROLL
    for (int axis = 0; axis < Law::naxes; ++axis) {
      if (varies[axis] == 0) continue;
      faces.lo[axis] = if_kept(faces.lo[axis]);
      faces.hi[axis] = if_kept(faces.hi[axis]);
    }
    if constexpr (has_source) {
      const State middle = Hancock ? sum(if_kept(centre), push) : state;
      faces.source = source(middle, cell.index);
    }
    return faces;
  }

  /// The same, with the openness worked out.
  template <bool Hancock>
  KOKKOS_FORCEINLINE_FUNCTION Reconstruction reconstruct_alone(const CellInField& cell, const State& state,
                                                               const State (&slopes)[3],
                                                               const IntVect& varies,
                                                               bool is_constant) const {
    const auto open = [&](int axis, int side) { return pass.walls.openness(axis, cell.index[axis] + side); };
    return reconstruct<Hancock>(cell, state, slopes, varies, open, is_constant ? 0 : 1);
  }

  /// Stores the new conserved variables of `cell` at `to`, and returns their rate. `start` is where the
  /// step's first values are.
  template <bool Hancock>
  KOKKOS_FORCEINLINE_FUNCTION double update(const CellInField& cell, const State& change, const double* start,
                                            double* to) const {
    const State before = cell.load<ncomp>();
    const State after = each([&](int n) {
      if (Hancock) return multiply_add(pass.stage.dt, change[n], before[n]);
      double no_sum = 0;
      return pass.stage.template next<RungeKuttaStage::Form::ssp>(start[n * cell.comp_stride], before[n],
                                                                  change[n], no_sum);
    });
    ASHLAR_DETAIL_UNROLL
    for (int n = 0; n < ncomp; ++n) to[n * cell.comp_stride] = after[n];
    return rate(after, cell.index);
  }

  /// Stores a flux in the ghost of the pass's `to` that is where `ghost` is in its `from`.
  KOKKOS_FORCEINLINE_FUNCTION void save_flux(int local_box, const CellInField& ghost,
                                             const State& flux) const {
    double* const to =
        pass.to[local_box].data() + (ghost.values - Array4<const double>(pass.from[local_box]).data());
    ASHLAR_DETAIL_UNROLL
    for (int n = 0; n < ncomp; ++n) to[n * ghost.comp_stride] = flux[n];
  }

  KOKKOS_FORCEINLINE_FUNCTION double rate(const State& conserved, const IntVect& index) const {
    const State state = primitive(conserved);
    const RealVect speed = law.wave_speed(described(state, index, pass.end_time));
    const RealVect& over_dx = pass.setting.over_dx;
    const double total = Kokkos::fabs(speed[0]) * over_dx[0] + Kokkos::fabs(speed[1]) * over_dx[1] +
                         Kokkos::fabs(speed[2]) * over_dx[2];
    double size = total;
    ASHLAR_DETAIL_UNROLL
    for (int n = 0; n < ncomp; ++n) size += Kokkos::fabs(conserved[n]);
    const double if_finite = size < inadmissible_rate ? total : inadmissible_rate;
    return admits(state) ? if_finite : inadmissible_rate;
  }

  KOKKOS_FORCEINLINE_FUNCTION State source(const State& state, const IntVect& index) const {
    return law.source(described(state, index, pass.setting.time));
  }

  /// The primitive variables after half a step of the source alone.
  KOKKOS_FORCEINLINE_FUNCTION State pushed(const State& conserved, const State& state,
                                           const IntVect& index) const {
    const State gained = source(state, index);
    return primitive(each([&](int n) { return conserved[n] + pass.stage.dt / 2 * gained[n]; }));
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION LawCell<ncomp> described(const State& state, const IntVect& index,
                                                       double time) const {
    return {state, pass.setting, index, time};
  }

  KOKKOS_FORCEINLINE_FUNCTION State change_by_source(const CellInField& cell, const State& state) const {
    const State after = pushed(cell.load<ncomp>(), state, cell.index);
    return each([&](int n) { return after[n] - state[n]; });
  }

  // By the cell's own slopes, with no source.
  KOKKOS_FORCEINLINE_FUNCTION State after_half_step(const CellInField& cell, const State& state,
                                                    const State (&slopes)[3], const IntVect& varies) const {
    constexpr bool is_quasilinear = has_part<decltype(Law::quasilinear)>;
    State loss = each([](int) { return -0.0; });  // Adding to it costs nothing, which is not true of +0.
    ASHLAR_DETAIL_UNROLL
    for (int axis = 0; axis < Law::naxes; ++axis) {
      if (varies[axis] == 0) continue;
      if constexpr (is_quasilinear) {
        const State drift =
            law.quasilinear(described(state, cell.index, pass.setting.time), slopes[axis], axis);
        loss = each([&](int n) { return loss[n] + pass.setting.over_dx[axis] * drift[n]; });
      } else {
        const State low = each([&](int n) { return multiply_add(-0.5, slopes[axis][n], state[n]); });
        const State high = each([&](int n) { return multiply_add(0.5, slopes[axis][n], state[n]); });
        loss = sum(loss,
                   gain(pass.setting.over_dx[axis], flux(axis, high, high, cell.moved(IntVect::unit(axis))),
                        flux(axis, low, low, cell)));
      }
    }
    const State before = is_quasilinear ? state : cell.load<ncomp>();
    const State after = each([&](int n) { return multiply_add(-pass.stage.dt / 2, loss[n], before[n]); });
    return is_quasilinear ? after : primitive(after);
  }
};

}  // namespace ashlar::detail
