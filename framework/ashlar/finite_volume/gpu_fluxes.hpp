// A finite-volume stage on a GPU: a team marches a tile along z, and passes states and fluxes through its
// scratch memory.
#pragma once

#include "ashlar/finite_volume/scheme.hpp"
#include "ashlar/kernel/gpu_prefetch.hpp"
#include "ashlar/kernel/warp.hpp"

namespace ashlar::detail {

/// A team has a thread for each cell of a plane of its tile, and one for each cell of the ring round that,
/// less its corners.
struct FluxTeamShape {
  int ncomp;
  int naxes;
  int length;
  int rows;

  constexpr int margin() const { return naxes > 1 ? 2 : 0; }
  constexpr int ring() const { return 2 * rows + (naxes > 1 ? 2 * length : 0); }
  constexpr int threads() const { return ceil_div(length * rows + ring(), warp_lanes) * warp_lanes; }
  constexpr int plane_cells() const { return (length + 4) * (rows + 2 * margin()); }
  constexpr int faces_i() const { return (length + 1) * rows; }
  constexpr int faces_j() const { return naxes > 1 ? length * (rows + 1) : 0; }
  constexpr int scratch_doubles() const { return ncomp * (plane_cells() + faces_i() + faces_j()); }
};

/// The longest march, which with a plane at each end fits a 64-bit mask.
inline constexpr int max_flux_planes = 62;

/// Tiles divide boxes of 16. In 3D two teams of 16 x 8 have the registers for a gas with a source, and two of
/// 16 x 16 do not. It shrinks until its scratch fits in the 48 KiB that Kokkos allows a team.
constexpr FluxTeamShape flux_team_shape(int ncomp, int naxes) {
  FluxTeamShape shape{ncomp, naxes, naxes == 1 ? 126 : 16, naxes == 1 ? 1 : naxes == 2 ? 16 : 8};
  while (shape.scratch_doubles() > 5700) (shape.length > shape.rows ? shape.length : shape.rows) /= 2;
  return shape;
}

/// i, j and k count from the tile's first cell, along the axes of `Mask` in turn.
template <class Law, unsigned Mask, bool Hancock>
struct GpuFluxTile {
  using Kernel = Scheme<Law>;
  using State = typename Kernel::State;
  static constexpr int count = Axes::of(Mask).count;
  static constexpr int first_axis = Axes::of(Mask).list[0];
  static constexpr int second_axis = Axes::of(Mask).list[1];
  static constexpr FluxTeamShape shape = flux_team_shape(Law::ncomp, count);
  static constexpr int length = shape.length;
  static constexpr int rows = shape.rows;
  static constexpr int ring = shape.ring();
  static constexpr int edge_threads = shape.threads() - length * rows;
  static constexpr int margin = shape.margin();
  static constexpr int plane_cells = shape.plane_cells();
  static constexpr int faces_i = shape.faces_i();
  static constexpr int faces_j = shape.faces_j();
  static constexpr int scratch_doubles = shape.scratch_doubles();

  Kernel scheme;

  // States in scratch memory, a component at a time.
  template <int Size>
  struct Table {
    double* values;

    KOKKOS_FORCEINLINE_FUNCTION State get(int place) const {
      return Kernel::each([&](int n) { return values[n * Size + place]; });
    }
    KOKKOS_FORCEINLINE_FUNCTION void put(int place, const State& state) const {
      ASHLAR_DETAIL_UNROLL
      for (int n = 0; n < Law::ncomp; ++n) values[n * Size + place] = state[n];
    }
  };

  struct Spot {
    int i, j;
    bool exists;

    KOKKOS_FORCEINLINE_FUNCTION int in_plane() const { return (j + margin) * (length + 4) + i + 2; }
  };

  // Cell `n` of the ring that lies `out` cells beyond a tile of `size`. The four corners come after it.
  KOKKOS_FORCEINLINE_FUNCTION static Spot on_ring(int n, int out, const IntVect& size) {
    if (n < 2 * rows) return {n < rows ? -out : size[0] - 1 + out, n % rows, n % rows < size[1]};
    const int m = n - 2 * rows;
    if (n < ring) return {m % length, m < length ? -out : size[1] - 1 + out, m % length < size[0]};
    return {n % 2 == 0 ? -1 : size[0], n - ring < 2 ? -1 : size[1], count > 1 && n - ring < 4};
  }

  // Bit k + 1 is set if the walls keep plane k of a column constant. Asking in the march would cost
  // registers.
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t constant_planes(const WorkItem& item,
                                                            const IntVect& first) const {
    const FluxWallView& walls = scheme.pass.walls;
    if (walls.unsplit.contains(grow(item.box(), 1))) return 0;
    std::uint64_t bits = 0;
    ASHLAR_DETAIL_NO_UNROLL
    for (int k = count == 3 ? -1 : 0; k <= (count == 3 ? item.size[2] : 0); ++k) {
      if (walls.is_constant(item.id, first.with(2, first[2] + k))) bits |= std::uint64_t{1} << (k + 1);
    }
    return bits;
  }

  // The fluxes on the box's faces that a thread saves. Those of the ring are idle by then, so they take i and
  // j.
  static constexpr unsigned on_i = 1, on_j = 2, low_k = 4, high_k = 8;
  KOKKOS_FORCEINLINE_FUNCTION unsigned saved_faces(const WorkItem& item, const Spot& spot,
                                                   const IntVect& size, bool is_in_ring) const {
    const FluxPass& pass = scheme.pass;
    if (!spot.exists) return 0;
    if (!is_in_ring) return (pass.saves(item, 2, 0) ? low_k : 0) | (pass.saves(item, 2, 1) ? high_k : 0);
    if (spot.i < 0 || spot.i == size[0]) return pass.saves(item, 0, spot.i < 0 ? 0 : 1) ? on_i : 0;
    return pass.saves(item, 1, spot.j < 0 ? 0 : 1) ? on_j : 0;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    constexpr Axes axes = Axes::of(Mask);
    const FluxPass& pass = scheme.pass;
    const WorkItem item = pass.work.item(team.league_rank());
    const IntVect size = axes.lengths(item.size);
    const int thread = team.team_rank();
    const int on_edge = thread - length * rows;
    Spot spot{thread % length, thread / length, thread % length < size[0] && thread / length < size[1]};
    if (on_edge >= 0) spot = on_ring(on_edge, 1, size);
    spot.exists = spot.exists && on_edge < ring;
    const bool is_inside = spot.exists && on_edge < 0;
    const bool along_i = spot.exists && spot.j >= 0 && spot.j < size[1];
    const bool along_j = spot.exists && spot.i >= 0 && spot.i < size[0] && count > 1;

    // A face's place holds the state on its left, and then its flux.
    auto* const scratch =
        static_cast<double*>(team.team_scratch(0).get_shmem(sizeof(double) * scratch_doubles));
    const Table<plane_cells> plane{scratch};
    const Table<faces_i> across_i{scratch + Law::ncomp * plane_cells};
    const Table<faces_j> across_j{across_i.values + Law::ncomp * faces_i};
    const int centre = spot.in_plane();
    const int face_i = spot.j * (length + 1) + spot.i;
    const int face_j = spot.j * length + spot.i;

    const Array4<const double> from = pass.from[item.id];
    const IntVect in_tile = axes.offset(IntVect(spot.i, spot.j, 0));
    CellInField cell = CellInField::at(from, axes.offset(1), item.lo + in_tile);
    const auto update = [&](const CellInField& at, const State& change) {
      const std::ptrdiff_t place = at.values - pass.from[item.id].data();
      return scheme.template update<Hancock>(at, change, pass.start[item.id].data() + place,
                                             pass.to[item.id].data() + place);
    };
    const auto load_outer_ring = [&](const CellInField& at) {
      ASHLAR_DETAIL_NO_UNROLL
      for (int n = on_edge; on_edge >= 0 && n < ring + 4; n += edge_threads) {
        const Spot outer = on_ring(n, 2, size);
        if (!outer.exists) continue;
        plane.put(outer.in_plane(),
                  scheme.primitive(at.moved(axes.offset({outer.i - spot.i, outer.j - spot.j, 0}))));
      }
    };

    const std::uint64_t constant = Hancock && spot.exists ? constant_planes(item, cell.index) : 0;
    const unsigned saves = saved_faces(item, spot, size, on_edge >= 0);
    State left_of_k{};  // on the high face of the plane before
    State flux_k{};     // on its low face
    State change{};     // of that plane, by all but z
    double greatest = 0;
    if constexpr (count == 3) cell = cell.moved({0, 0, -1});
    if (spot.exists) plane.put(centre, scheme.primitive(cell));
    load_outer_ring(cell);
    team.team_barrier();

    ASHLAR_DETAIL_NO_UNROLL
    for (int k = count == 3 ? -1 : 0;; ++k) {
      const bool has_k = k >= 0 && k < size[2];
      typename Kernel::Reconstruction faces{};
      State ahead{};
      State behind{};  // Working it out again costs less than the registers that would keep it.
      if constexpr (count == 3) {
        if (spot.exists) ahead = scheme.primitive(cell.moved({0, 0, 1}));
        if (spot.exists) behind = scheme.primitive(cell.moved({0, 0, -1}));
        ASHLAR_DETAIL_UNROLL
        for (int n = 0; n < Law::ncomp; ++n) {
          if (spot.exists && k < size[2])
            prefetch_on_gpu(cell.moved({0, 0, 2}).values + n * cell.comp_stride);
        }
      }
      if (has_k ? spot.exists : is_inside) {
        const State state = plane.get(centre);
        State slopes[3];
        slopes[first_axis] = scheme.slope(plane.get(centre - 1), state, plane.get(centre + 1));
        if constexpr (count > 1)
          slopes[second_axis] =
              scheme.slope(plane.get(centre - (length + 4)), state, plane.get(centre + (length + 4)));
        if constexpr (count == 3) slopes[2] = scheme.slope(behind, state, ahead);
        faces = scheme.template reconstruct_alone<Hancock>(cell, state, slopes, axes.offset(1),
                                                           (constant >> (k + 1) & 1U) != 0);
        if (along_i && spot.i < size[0]) across_i.put(face_i + 1, faces.hi[first_axis]);
        if (along_j && spot.j < size[1]) across_j.put(face_j + length, faces.hi[second_axis]);
      }
      team.team_barrier();

      if constexpr (count == 3) {
        if (spot.exists) plane.put(centre, ahead);
        if (k < size[2]) load_outer_ring(cell.moved({0, 0, 1}));
        if (is_inside && k >= 0) {
          const State flux = scheme.flux(2, left_of_k, faces.lo[2], cell);
          if (k >= 1) {
            const State by_z = Kernel::gain(pass.setting.over_dx[2], flux_k, flux);
            greatest = Kokkos::max(greatest, update(cell.moved({0, 0, -1}), Kernel::sum(change, by_z)));
          }
          flux_k = flux;
          if ((saves & (k == 0 ? low_k : k == size[2] ? high_k : 0U)) != 0)
            scheme.save_flux(item.id, cell.moved({0, 0, k == 0 ? -1 : 0}), flux);
        }
        left_of_k = faces.hi[2];
        if (k == size[2]) break;
      }

      State low_i{};
      State low_j{};
      if (has_k && along_i && spot.i >= 0) {
        low_i = scheme.flux(first_axis, across_i.get(face_i), faces.lo[first_axis], cell);
        across_i.put(face_i, low_i);
      }
      if constexpr (count > 1) {
        if (has_k && along_j && spot.j >= 0) {
          low_j = scheme.flux(second_axis, across_j.get(face_j), faces.lo[second_axis], cell);
          across_j.put(face_j, low_j);
        }
      }
      team.team_barrier();

      if (has_k && (saves & (on_i | on_j)) != 0) {
        if (saves == on_i) scheme.save_flux(item.id, cell, spot.i < 0 ? across_i.get(face_i + 1) : low_i);
        if (saves == on_j)
          scheme.save_flux(item.id, cell, spot.j < 0 ? across_j.get(face_j + length) : low_j);
      }

      // No other thread touches these two places before the next barrier.
      change = {};
      if (has_k && is_inside) {
        change = Kernel::gain(pass.setting.over_dx[first_axis], low_i, across_i.get(face_i + 1));
        if constexpr (count > 1) {
          change = Kernel::sum(
              change, Kernel::gain(pass.setting.over_dx[second_axis], low_j, across_j.get(face_j + length)));
        }
        if constexpr (Kernel::has_source) change = Kernel::sum(change, faces.source);
        if constexpr (count < 3) greatest = update(cell, change);
      }
      if constexpr (count < 3) break;
      cell = cell.moved({0, 0, 1});
    }

    for (int half = warp_lanes / 2; half > 0; half /= 2)
      greatest = Kokkos::max(greatest, from_neighbour(greatest, half));
    // Most warps can see that they have nothing to add, and spare the atomic.
    if (thread % warp_lanes == 0 &&
        greatest > Kokkos::bit_cast<double>(Kokkos::atomic_load(pass.greatest_rate)))
      pass.note_rate(greatest);
  }
};

template <class Law, unsigned Mask, bool Hancock>
void launch_gpu_tiles(const Scheme<Law>& scheme, const Label& label) {
  using Tile = GpuFluxTile<Law, Mask, Hancock>;
  constexpr int threads = Tile::shape.threads();
  if (scheme.pass.work.count == 0) return;
  Kokkos::TeamPolicy<Gpu, Kokkos::LaunchBounds<threads, 2>> policy(scheme.pass.work.count, threads);
  policy.set_scratch_size(0, Kokkos::PerTeam(Tile::scratch_doubles * sizeof(double)));
  launch(label, policy, Tile{scheme});
}

}  // namespace ashlar::detail
