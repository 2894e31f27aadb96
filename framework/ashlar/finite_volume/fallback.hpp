// The kernels that find cells which are not admissible, and take their step again with first-order fluxes.
#pragma once

#include "ashlar/finite_volume/scheme.hpp"

namespace ashlar::detail {

/// A cell's mark: all of its faces are first order, and if it is `hopeless` even that did not help.
enum FallbackMark : std::uint8_t { unmarked, first_order, hopeless };

/// Gives the rate of each cell of a stage's result. One that is not admissible is marked, and gives NaN if it
/// already was.
template <class Law>
struct MarkInadmissible {
  Scheme<Law> scheme;

  KOKKOS_FUNCTION double operator()(int i, int j, int k, const Array4<const double>& result,
                                    const Array4<int>& marks) const {
    const double rate = scheme.rate(Scheme<Law>::each([&](int n) { return result(i, j, k, n); }), {i, j, k});
    if (rate < inadmissible_rate) return rate;
    const bool was_marked = marks(i, j, k) != unmarked;
    marks(i, j, k) = was_marked ? hopeless : first_order;
    return was_marked ? std::numeric_limits<double>::quiet_NaN() : rate;
  }
};

template <class Law>
struct CellRate {
  Scheme<Law> scheme;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j, int k,
                                                const Array4<const double>& state) const {
    return scheme.rate(Scheme<Law>::each([&](int n) { return state(i, j, k, n); }), {i, j, k});
  }
};

/// A condition such as Dirichlet's makes ghost = 2 value - mirror, which need not be admissible where both of
/// those are. The value on the wall then stands for the ghost or, failing that, the cell's own.
template <class Law>
KOKKOS_FUNCTION typename Scheme<Law>::State usable_neighbour(const Scheme<Law>& scheme,
                                                             const CellInField& neighbour,
                                                             const CellInField& cell) {
  const auto own = cell.load<Law::ncomp>();
  auto other = neighbour.load<Law::ncomp>();
  ASHLAR_DETAIL_NO_UNROLL
  for (int tries = 0; tries < 2; ++tries) {
    if (scheme.rate(other, neighbour.index) < inadmissible_rate) return other;
    other = Scheme<Law>::each([&](int n) { return (own[n] + other[n]) / 2; });
  }
  return own;
}

/// One cell's states on its faces, from nothing but the stage's input.
template <class Law>
KOKKOS_FORCEINLINE_FUNCTION auto reconstruct_afresh(const Scheme<Law>& scheme, const CellInField& cell,
                                                    int local_box, const IntVect& varies) {
  const auto state = scheme.primitive(cell);
  typename Scheme<Law>::State slopes[3];
  ASHLAR_DETAIL_NO_UNROLL
  for (int axis = 0; axis < Law::naxes; ++axis) {
    const IntVect step = IntVect::unit(axis);
    slopes[axis] =
        scheme.slope(scheme.primitive(cell.moved(-step)), state, scheme.primitive(cell.moved(step)));
  }
  return scheme.pass.is_hancock
             ? scheme.template reconstruct_alone<true>(cell, state, slopes, varies,
                                                       scheme.pass.walls.is_constant(local_box, cell.index))
             : scheme.template reconstruct_alone<false>(cell, state, slopes, varies, false);
}

/// The rate of each ghost of `from` that touches a wall. A fixed one is taken as it was given.
template <class Law>
struct WallRate {
  Scheme<Law> scheme;

  KOKKOS_FUNCTION double operator()(int local_box, const IntVect& index) const {
    const FluxWallView& walls = scheme.pass.walls;
    const Array4<const double> state = scheme.pass.from[local_box];
    const CellInField ghost = CellInField::at(state, 0, index);
    const CellInField inside =
        CellInField::at(state, 0, walls.is_fixed(local_box, index) ? index : walls.nearest_inside(index));
    return scheme.rate(usable_neighbour(scheme, ghost, inside), index);
  }
};

/// Takes the stage again for each cell that has a face of a marked one. A face's two cells agree on its
/// order, and at second order it has the flux that the first pass found, so the sums are conserved.
template <class Law>
struct RetakeStage {
  using Kernel = Scheme<Law>;
  using State = typename Kernel::State;

  Kernel scheme;
  const Array4<int>* marks;

  // Neighbour 0 is the cell itself, and then come the low and high ones along each axis.
  static constexpr int neighbours = 1 + 2 * Law::naxes;
  KOKKOS_FORCEINLINE_FUNCTION static IntVect to_neighbour(int m) {
    return m == 0 ? IntVect(0) : IntVect::unit((m - 1) / 2) * (m % 2 == 1 ? -1 : 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int local_box, const IntVect& index) const {
    const FluxPass& pass = scheme.pass;
    const IntVect varies = pass.setting.geom.reach(1);
    const Array4<const int> mark = marks[local_box];
    unsigned marked = 0;  // a bit for each neighbour
    ASHLAR_DETAIL_UNROLL
    for (int m = 0; m < neighbours; ++m)
      marked |= (mark(index + to_neighbour(m) * varies) != unmarked ? 1U : 0U) << m;
    if (marked == 0 && varies != 0) return;  // A lone cell has had no first pass.

    const Array4<const double> from = pass.from[local_box];
    const CellInField cell = CellInField::at(from, varies, index);
    const State change = change_of(cell, local_box, varies, marked);
    const double* const start = CellInField::at(pass.start[local_box], varies, index).values;
    double* const to = pass.to[local_box].data() + (cell.values - from.data());
    if (pass.is_hancock) {
      scheme.template update<true>(cell, change, start, to);
    } else {
      scheme.template update<false>(cell, change, start, to);
    }
  }

  // The marks have one layer of ghosts.
  KOKKOS_FORCEINLINE_FUNCTION bool is_at_edge(const IntVect& cell, int local_box, int m) const {
    return !marks[local_box].box().contains(cell + to_neighbour(m) * 2);
  }

  // A marked cell takes its source after its fluxes, by the midpoint rule. A uniform force then changes no
  // internal energy, however cold the gas.
  KOKKOS_FORCEINLINE_FUNCTION State source_after(const CellInField& cell, const State& change) const {
    const State before = cell.load<Law::ncomp>();
    const State moved = Kernel::each([&](int n) { return before[n] + scheme.pass.stage.dt * change[n]; });
    return scheme.source(scheme.pushed(moved, scheme.primitive(moved), cell.index), cell.index);
  }

  KOKKOS_FORCEINLINE_FUNCTION State change_of(const CellInField& cell, int local_box, const IntVect& varies,
                                              unsigned marked) const {
    typename Kernel::Reconstruction own{};
    State inner[neighbours];  // on each side of the face towards each neighbour
    State outer[neighbours];
    const auto falls_back = [marked](int m) { return (marked & (1U | 1U << m)) != 0; };
    ASHLAR_DETAIL_NO_UNROLL
    for (int m = 0; m < neighbours; ++m) {
      const int axis = m == 0 ? 0 : (m - 1) / 2;
      if (m > 0 && varies[axis] == 0) continue;
      const CellInField neighbour = cell.moved(to_neighbour(m));
      if (falls_back(m)) {
        inner[m] = scheme.primitive(cell);
        outer[m] = scheme.primitive(usable_neighbour(scheme, neighbour, cell));
        continue;
      }
      const auto faces = reconstruct_afresh(scheme, neighbour, local_box, varies);
      if (m == 0) own = faces;
      if (m > 0) inner[m] = m % 2 == 1 ? own.lo[axis] : own.hi[axis];
      if (m > 0) outer[m] = m % 2 == 1 ? faces.hi[axis] : faces.lo[axis];
    }

    State change{};
    ASHLAR_DETAIL_UNROLL
    for (int axis = 0; axis < Law::naxes; ++axis) {
      if (varies[axis] == 0) continue;
      State fluxes[2];
      ASHLAR_DETAIL_NO_UNROLL
      for (int side = 0; side < 2; ++side) {
        const int m = 1 + 2 * axis + side;
        fluxes[side] = scheme.flux(axis, side == 0 ? outer[m] : inner[m], side == 0 ? inner[m] : outer[m],
                                   cell.moved(IntVect::unit(axis) * side), falls_back(m));
        if (scheme.pass.saves_edges && is_at_edge(cell.index, local_box, m))
          scheme.save_flux(local_box, cell.moved(to_neighbour(m)), fluxes[side]);
      }
      change = Kernel::sum(change, Kernel::gain(scheme.pass.setting.over_dx[axis], fluxes[0], fluxes[1]));
    }
    if constexpr (Kernel::has_source)
      change = Kernel::sum(change, falls_back(0) ? source_after(cell, change) : own.source);
    return change;
  }
};

}  // namespace ashlar::detail
