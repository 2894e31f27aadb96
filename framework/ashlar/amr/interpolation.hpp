// Conservative, limited linear interpolation from a coarse cell to the fine cells over it.
#pragma once

#include "ashlar/amr/level_link.hpp"
#include "ashlar/kernel/host_prefetch.hpp"

namespace ashlar::detail {

/// A coarse level's values, `fraction` of the way from one time to another.
struct CoarseValues {
  CoarseView first;
  CoarseView second;
  double fraction = 0;

  /// By the indices of the fine box's side.
  struct OnPiece {
    Array4<const double> first, second;
    double fraction;
    IntVect moved;

    KOKKOS_FORCEINLINE_FUNCTION double operator()(const IntVect& cell, int n) const {
      const double start = first(cell - moved, n);
      return fraction == 0 ? start : start + fraction * (second(cell - moved, n) - start);
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION OnPiece of(const LinkPiece& piece) const {
    return {first.of(piece), second.of(piece), fraction, piece.shift};
  }
};

/// The central difference, cut to twice the smaller one-sided one. It is 0 at an extreme, and beside a NaN.
KOKKOS_FORCEINLINE_FUNCTION double monotonised_central(double behind, double ahead) {
  const double most = 2 * Kokkos::min(Kokkos::fabs(behind), Kokkos::fabs(ahead));
  return behind * ahead > 0 ? Kokkos::clamp((behind + ahead) / 2, -most, most) : 0;
}

/// Where the centre of fine cell `index` is, in coarse cells from the centre of `parent`.
KOKKOS_FORCEINLINE_FUNCTION double offset_in_parent(int index, int parent, int ratio) {
  return (index - parent * ratio - 0.5 * (ratio - 1)) * (ratio == 2 ? 0.5 : 0.25);
}

/// Sets the fine cells, valid or ghost, that lie over a link's pieces.
struct InterpolationPass {
  const WorkTable* table;  ///< for the host
  const LinkPiece* pieces;
  CoarseValues coarse;
  const Array4<double>* fine;
  IntVect ratio;
  Box inside;  ///< the coarse cells that are not beyond a wall
  int ncomp;
};

/// One component in one coarse cell.
struct CellProfile {
  double value, lowest, highest;
  double central[3];
  double factor[3];     ///< the part of each central difference that this component allows
  double variation[3];  ///< the sum of the sizes of its differences

  KOKKOS_FORCEINLINE_FUNCTION void include(double other) {
    lowest = other < lowest ? other : lowest;
    highest = other > highest ? other : highest;
  }
  KOKKOS_FORCEINLINE_FUNCTION double slope(int axis) const { return factor[axis] * central[axis]; }
  KOKKOS_FORCEINLINE_FUNCTION double at(double x, double y, double z) const {
    const double linear = value + ((slope(0) * x + slope(1) * y) + slope(2) * z);
    return linear < lowest ? lowest : linear > highest ? highest : linear;
  }
};

/// For fields of any number of components, all of whose values will do.
struct AnyState {
  static constexpr int ncomp = 0;
};

void interpolate_any_state(const InterpolationPass& pass);

/// Slopes are limited alike in all components, which keeps any linear relation among them, and so far that no
/// fine value leaves the range of the coarse ones round it. Where `States` would not admit a fine cell, they
/// all get the coarse one's state.
template <class States>
struct Interpolation {
  InterpolationPass pass;
  States states;

  struct OnPiece {
    const Interpolation& all;
    CoarseValues::OnPiece coarse;
    Array4<double> fine;

    KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k) const {
      all.fill({i, j, k}, coarse, fine);
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION OnPiece operator()(int id) const {
    const LinkPiece piece = pass.pieces[id];
    const CoarseValues::OnPiece coarse = pass.coarse.of(piece);
    prefetch_on_host(coarse.first, grow(shift(piece.cells, -piece.shift), 1));
    return {*this, coarse, pass.fine[piece.fine]};
  }

  void launch() const { for_each_cell(*pass.table, *this, "ashlar::interpolate", {}); }

  KOKKOS_FORCEINLINE_FUNCTION void fill(const IntVect& cell, const CoarseValues::OnPiece& coarse,
                                        const Array4<double>& fine) const {
    constexpr bool keeps_profiles = States::ncomp > 0;
    const int ncomp = keeps_profiles ? States::ncomp : pass.ncomp;
    CellProfile profiles[keeps_profiles ? States::ncomp : 1];
    profiles[0] = {};
    double size = 0;
    for (int n = 0; n < ncomp; ++n) size = Kokkos::max(size, Kokkos::fabs(coarse(cell, n)));
    double joint[3] = {1, 1, 1};
    for (int n = 0; n < ncomp; ++n) {
      const CellProfile& own = profiles[keeps_profiles ? n : 0] = profile_of(cell, n, coarse);
      // A component that holds only rounding errors must not flatten the others.
      for (int axis = 0; axis < 3; ++axis) {
        if (own.variation[axis] > 1e-12 * size) joint[axis] = Kokkos::min(joint[axis], own.factor[axis]);
      }
    }
    if constexpr (keeps_profiles) {
      bool is_sloped = false;
      for (CellProfile& profile : profiles) {
        limit(profile, joint);
        is_sloped = is_sloped || profile.slope(0) != 0 || profile.slope(1) != 0 || profile.slope(2) != 0;
      }
      if (is_sloped && !admits_corners(profiles)) {
        for (CellProfile& profile : profiles) limit(profile, {0, 0, 0});
      }
    }
    const Box children = intersect(refine(Box(cell, cell), pass.ratio), fine.box());
    for (int n = 0; n < ncomp; ++n) {
      CellProfile& profile = profiles[keeps_profiles ? n : 0];
      if (!keeps_profiles && ncomp > 1) limit(profile = profile_of(cell, n, coarse), joint);
      store(profile, cell, children, fine, n);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void limit(CellProfile& profile, const double (&most)[3]) {
    for (int axis = 0; axis < 3; ++axis) profile.factor[axis] = Kokkos::min(profile.factor[axis], most[axis]);
  }

  KOKKOS_FORCEINLINE_FUNCTION double farthest(int axis) const {
    return -offset_in_parent(0, 0, pass.ratio[axis]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(const CellProfile& profile, const IntVect& cell, const Box& children,
                                         const Array4<double>& fine, int n) const {
    const IntVect lo = children.lo();
    if (pass.ratio == 2 && children.size() == 2) {
      ASHLAR_DETAIL_UNROLL
      for (int m = 0; m < 8; ++m) {
        const IntVect child(m % 2, m / 2 % 2, m / 4);
        fine(lo + child, n) = profile.at(child[0] / 2.0 - 0.25, child[1] / 2.0 - 0.25, child[2] / 2.0 - 0.25);
      }
      return;
    }
    for (int k = lo[2]; k <= children.hi()[2]; ++k) {
      for (int j = lo[1]; j <= children.hi()[1]; ++j) {
        for (int i = lo[0]; i <= children.hi()[0]; ++i) {
          fine(i, j, k, n) = profile.at(offset_in_parent(i, cell[0], pass.ratio[0]),
                                        offset_in_parent(j, cell[1], pass.ratio[1]),
                                        offset_in_parent(k, cell[2], pass.ratio[2]));
        }
      }
    }
  }

  template <int NComp>
  KOKKOS_FORCEINLINE_FUNCTION bool admits_corners(const CellProfile (&profiles)[NComp]) const {
    bool admits = true;
    for (int m = 0; m < 8; ++m) {
      Kokkos::Array<double, NComp> state;
      ASHLAR_DETAIL_UNROLL
      for (int n = 0; n < NComp; ++n) {
        state[n] = profiles[n].at(m % 2 == 0 ? -farthest(0) : farthest(0),
                                  m / 2 % 2 == 0 ? -farthest(1) : farthest(1),
                                  m / 4 == 0 ? -farthest(2) : farthest(2));
      }
      admits = admits && states.admits(state);
    }
    return admits;
  }

  KOKKOS_FORCEINLINE_FUNCTION CellProfile profile_of(const IntVect& cell, int n,
                                                     const CoarseValues::OnPiece& coarse) const {
    const double value = coarse(cell, n);
    CellProfile profile{value, value, value, {}, {1, 1, 1}, {}};
    double excursion = 0;
    ASHLAR_DETAIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (pass.ratio[axis] == 1) continue;
      const double below = coarse(cell - IntVect::unit(axis), n);
      const double above = coarse(cell + IntVect::unit(axis), n);
      if (cell[axis] > pass.inside.lo()[axis]) profile.include(below);
      if (cell[axis] < pass.inside.hi()[axis]) profile.include(above);
      const double central = ((value - below) + (above - value)) / 2;
      const double slope = monotonised_central(value - below, above - value);
      profile.central[axis] = slope == 0 ? 0 : central;
      profile.factor[axis] = slope == central ? 1 : slope == 0 ? 0 : slope / central;
      profile.variation[axis] = Kokkos::fabs(value - below) + Kokkos::fabs(above - value);
      excursion += Kokkos::fabs(slope) * farthest(axis);
    }
    if (excursion > room_in(profile)) {
      widen_range(profile, cell, n, coarse);
      const double most = Kokkos::min(1.0, room_in(profile) / excursion);
      for (double& factor : profile.factor) factor *= most;
    }
    return profile;
  }

  KOKKOS_FORCEINLINE_FUNCTION static double room_in(const CellProfile& profile) {
    return Kokkos::min(profile.highest - profile.value, profile.value - profile.lowest);
  }

  // To the cells that share only an edge or a corner. The value on a wall stands for those beyond it.
  KOKKOS_FORCEINLINE_FUNCTION void widen_range(CellProfile& profile, const IntVect& cell, int n,
                                               const CoarseValues::OnPiece& coarse) const {
    const IntVect reach = min(pass.ratio - 1, 1);
    ASHLAR_DETAIL_NO_UNROLL
    for (int m = 0; m < 27; ++m) {
      const IntVect other = cell + (IntVect(m % 3, m / 3 % 3, m / 9) - 1) * reach;
      const IntVect within = max(pass.inside.lo(), min(other, pass.inside.hi()));
      const auto along_x = [&](int j, int k) {
        return (coarse({within[0], j, k}, n) + coarse({other[0], j, k}, n)) / 2;
      };
      const auto along_y = [&](int k) { return (along_x(within[1], k) + along_x(other[1], k)) / 2; };
      profile.include(other == within ? coarse(within, n) : (along_y(within[2]) + along_y(other[2])) / 2);
    }
  }
};

}  // namespace ashlar::detail
