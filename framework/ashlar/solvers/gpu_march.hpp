// Several steps of a stencil in one pass on the GPU, with the steps in between held in registers.
#pragma once

#include "ashlar/kernel/warp.hpp"
#include "ashlar/solvers/pass.hpp"

namespace ashlar::detail {

/// A team is `warps` warps side by side in y. A warp's lanes lie along x, and each thread owns `rows` rows.
struct MarchShape {
  int warps;
  int rows;
  int teams_at_once;  ///< on one multiprocessor, which bounds a thread's registers

  /// Each step but the last passes a thread's outer rows to the next warps through scratch memory.
  constexpr std::size_t scratch_bytes(const StencilShape& stencil, int steps) const {
    return sizeof(double) * (steps - 1) * 2 * stencil.radius * stencil.ncomp * warps * warp_lanes;
  }

  /// The cells across x and y that are still right after the last step.
  constexpr IntVect tile(const StencilShape& stencil, int steps) const {
    return {warp_lanes - 2 * stencil.radius * steps, warps * rows - 2 * stencil.radius * (steps - 1), 0};
  }

  constexpr bool fits(const StencilShape& stencil, int steps) const {
    return scratch_bytes(stencil, steps) <= 36 * 1024 && tile(stencil, steps)[1] > 0;
  }
};

constexpr MarchShape march_shape(const StencilShape& stencil, int steps) {
  if (stencil.radius * stencil.ncomp == 1) return {8, 4, 2};
  const MarchShape wide{8, 2 + stencil.radius - 1, 1};
  return wide.fits(stencil, steps) ? wide : MarchShape{4, 4, 1};
}

/// The code is written for a full cube of neighbours. Whatever the kernel does not read, the compiler drops.
template <class Point, class F, int Steps, int Warps, int Rows, bool Walled>
struct GpuMarch {
  static constexpr int radius = Point::radius;
  static constexpr int ncomp = Point::ncomp;
  static constexpr int width = 2 * radius + 1;
  static constexpr int threads = Warps * warp_lanes;

  using Plane = double[Rows + 2 * radius][ncomp];  // a thread's rows, and its neighbours' nearest
  using Window = Plane[width];                     // the latest planes of one step, oldest first
  using Cube = double[ncomp][width][width][width];

  Pass pass;
  F f;

  struct Place {
    int box;
    Box readable;  // threads that fall outside it work on its nearest cell, and nothing uses their results
    int i, j;
    bool beside_wall;
    Array4<double> fixed;

    KOKKOS_FORCEINLINE_FUNCTION int clamped(int axis, int index) const {
      return Kokkos::min(Kokkos::max(index, readable.lo()[axis]), readable.hi()[axis]);
    }
  };

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const WorkItem item = pass.work.item(team.league_rank());
    const int thread = team.team_rank();
    const int x = thread % warp_lanes - Steps * radius;
    const int y = thread / warp_lanes * Rows - (Steps - 1) * radius;
    const Box readable = grow(item.box(), pass.varies * (Steps * radius));
    const bool beside_wall = !pass.inside.contains(slice(readable, 2, item.lo[2], item.lo[2]));
    const Place place{item.id,        readable,
                      item.lo[0] + x, item.lo[1] + y,
                      beside_wall,    Point::ncoef > 0 ? pass.coefficients[item.id] : Array4<double>()};
    auto* const scratch = static_cast<double*>(
        team.team_scratch(0).get_shmem(sizeof(double) * (Steps - 1) * 2 * radius * ncomp * threads));

    const Array4<double> from = pass.from[item.id];
    const Array4<double> to = pass.to[item.id];
    const double* source = &from(place.clamped(0, place.i), readable.lo()[1], readable.lo()[2]);
    double* target = &to(item.lo) + x + y * to.stride(1);
    const auto load = [&](Plane& plane) {
      ASHLAR_DETAIL_UNROLL
      for (int r = 0; r < Rows + 2 * radius; ++r) {
        const int offset =
            (place.clamped(1, place.j + r - radius) - readable.lo()[1]) * static_cast<int>(from.stride(1));
        ASHLAR_DETAIL_UNROLL
        for (int n = 0; n < ncomp; ++n) plane[r][n] = source[n * from.stride(3) + offset];
      }
    };

    Window windows[Steps] = {};
    Plane ahead;
    load(ahead);
    const int k_end = item.lo[2] + item.size[2] + Steps * radius;
    for (int k = item.lo[2] - Steps * radius; k < k_end; ++k) {
      push(windows[0], ahead);
      if (k >= readable.lo()[2] && k < readable.hi()[2]) source += from.stride(2);
      load(ahead);
      ASHLAR_DETAIL_UNROLL
      for (int step = 1; step <= Steps; ++step) {
        Plane next = {};
        take_step(next, windows[step - 1], place, k - step * radius);
        if (step < Steps) {
          if (Steps == 2) team.team_barrier();  // Otherwise another step's barrier guards this scratch.
          share_rows(team, next, scratch + (step - 1) * 2 * radius * ncomp * threads);
          push(windows[step < Steps ? step : 0], next);
        } else if (k - Steps * radius >= item.lo[2]) {
          ASHLAR_DETAIL_UNROLL
          for (int r = 0; r < Rows; ++r) {
            if (x < 0 || x >= item.size[0] || y + r < 0 || y + r >= item.size[1]) continue;
            ASHLAR_DETAIL_UNROLL
            for (int n = 0; n < ncomp; ++n) target[n * to.stride(3) + r * to.stride(1)] = next[r + radius][n];
          }
          target += to.stride(2);
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void push(Window& window, const Plane& newest) {
    ASHLAR_DETAIL_UNROLL
    for (int p = 0; p < width; ++p) {
      ASHLAR_DETAIL_UNROLL
      for (int e = 0; e < (Rows + 2 * radius) * ncomp; ++e) {
        window[p][e / ncomp][e % ncomp] =
            (p + 1 < width ? window[(p + 1) % width] : newest)[e / ncomp][e % ncomp];
      }
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void share_rows(const Team& team, Plane& plane, double* scratch) {
    const int thread = team.team_rank();
    ASHLAR_DETAIL_UNROLL
    for (int e = 0; e < radius * ncomp; ++e) {
      scratch[2 * e * threads + thread] = plane[radius + e / ncomp][e % ncomp];
      scratch[(2 * e + 1) * threads + thread] = plane[Rows + e / ncomp][e % ncomp];
    }
    team.team_barrier();
    ASHLAR_DETAIL_UNROLL
    for (int e = 0; e < radius * ncomp; ++e) {
      plane[e / ncomp][e % ncomp] =
          scratch[(2 * e + 1) * threads + (thread + threads - warp_lanes) % threads];
      plane[Rows + radius + e / ncomp][e % ncomp] =
          scratch[2 * e * threads + (thread + warp_lanes) % threads];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void take_step(Plane& next, const Window& window, const Place& place,
                                             int k) const {
    if constexpr (Walled) {
      if (place.beside_wall || k < pass.inside.lo()[2] + radius || k > pass.inside.hi()[2] - radius) {
        return step_rows<true>(next, window, place, k);
      }
    }
    step_rows<false>(next, window, place, k);
  }

  template <bool NearWall>
  KOKKOS_FORCEINLINE_FUNCTION void step_rows(Plane& next, const Window& window, const Place& place,
                                             int k) const {
    ASHLAR_DETAIL_UNROLL
    for (int r = 0; r < Rows; ++r) {
      Cube cube;
      ASHLAR_DETAIL_UNROLL
      for (int e = 0; e < ncomp * width * width; ++e) {
        gather(cube[e / width / width][e / width % width][e % width],
               window[e / width % width][r + e % width][e / width / width],
               std::make_integer_sequence<int, width>());
      }
      const IntVect cell(place.i, place.j + r, k);
      if constexpr (NearWall) {
        apply_walls<0>(cube, place, cell);
        apply_walls<1>(cube, place, cell);
        apply_walls<2>(cube, place, cell);
      }
      const Box centres = grow(place.readable, pass.varies * -radius);
      const double* fixed =
          Point::ncoef > 0 ? &place.fixed(max(centres.lo(), min(cell, centres.hi()))) : nullptr;
      const Point point([&](int dk) { return &cube[0][dk + radius][radius][radius]; },
                        {1, width, 0, width * width * width}, fixed, pass.strides(place.fixed));
      const auto values = new_values(f, point);
      ASHLAR_DETAIL_UNROLL
      for (int n = 0; n < ncomp; ++n) next[r + radius][n] = values[n];
    }
  }

  template <int... X>
  KOKKOS_FORCEINLINE_FUNCTION static void gather(double (&row)[width], double own,
                                                 std::integer_sequence<int, X...> /*x*/) {
    ((row[X] = from_lane<X - radius>(own)), ...);
  }

  // Replaces the part of the cube that lies beyond a wall. Every point that a ghost depends on is in the
  // cube.
  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION void apply_walls(Cube& cube, const Place& place, const IntVect& cell) const {
    ASHLAR_DETAIL_UNROLL
    for (int e = 0; e < 2 * radius; ++e) {
      const int side = e / radius;
      const int gap = e % radius;  // cells between this one and the wall
      const int outward = 2 * side - 1;
      const int last = (side == 0 ? pass.inside.lo() : pass.inside.hi())[Axis];
      if (cell[Axis] + outward * gap != last || place.clamped(Axis, last + outward) != last + outward)
        continue;
      ASHLAR_DETAIL_UNROLL
      for (int n = 0; n < ncomp; ++n) {
        const WallSegment& wall = pass.walls[wall_segment_index(place.box, n, ncomp, Axis, side)];
        ASHLAR_DETAIL_UNROLL
        for (int g = 0; g < radius * width * width; ++g) {
          const int layer = 1 + g / width / width;
          if (gap + layer > radius) continue;
          const IntVect line = IntVect()
                                   .with((Axis + 1) % 3, g % width - radius)
                                   .with((Axis + 2) % 3, g / width % width - radius);
          const auto at = [&](int beyond) -> double& {
            const IntVect offset = line.with(Axis, outward * (gap + beyond)) + radius;
            return cube[n][offset[2]][offset[1]][offset[0]];
          };
          const IntVect ghost = cell + line.with(Axis, outward * (gap + layer));
          at(layer) = wall.kind == WallSegment::Kind::mirror
                          ? WallSegment::reflected(
                                wall.weights_at(place.clamped(0, ghost[0]), place.clamped(1, ghost[1]),
                                                place.clamped(2, ghost[2])),
                                at(1 - layer))
                          : wall.extrapolated(layer, at(0), at(-1));
        }
      }
    }
  }
};

template <class Point, int Steps, MarchShape Shape, bool Walled, class F>
void launch_march(const Pass& pass, const F& f, const Label& label) {
  constexpr int threads = Shape.warps * warp_lanes;
  Kokkos::TeamPolicy<Device, Kokkos::LaunchBounds<threads, Shape.teams_at_once>> policy(pass.work.count,
                                                                                        threads);
  policy.set_scratch_size(
      0, Kokkos::PerTeam(Shape.scratch_bytes({Point::radius, Point::ncomp, Point::ncoef}, Steps)));
  launch(label, policy, GpuMarch<Point, F, Steps, Shape.warps, Shape.rows, Walled>{pass, f});
}

}  // namespace ashlar::detail
