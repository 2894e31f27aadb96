// Several steps of a stencil in one pass on the GPU, with the steps in between held in registers.
#pragma once

#include "ashlar/stencil/march_shape.hpp"
#include "ashlar/stencil/march_walls.hpp"

namespace ashlar::detail {

/// A team marches one item along k. The code is written for a full cube of neighbours, and the compiler drops
/// whatever the kernel does not read.
template <class Point, class F, int Steps, int Warps, int Rows, bool UniformWalls>
struct GpuMarch {
  static constexpr int radius = Point::radius;
  static constexpr int ncomp = Point::ncomp;
  static constexpr int width = 2 * radius + 1;
  static constexpr int held = Rows + 2 * radius;
  static constexpr int threads = Warps * warp_lanes;
  static constexpr int shared_per_step = 2 * radius * ncomp * threads;

  using Plane = MarchPlane<radius, ncomp, Rows>;
  using Window = Plane[width];  // the latest planes of one step, oldest first

  Pass pass;
  F f;
  WallWeights uniform[6 * ncomp * radius] = {};

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const WorkItem item = pass.work.item(team.league_rank());
    if (pass.inside.contains(grow(item.box(), Steps * radius))) {
      march<false>(team, item);
    } else {
      march<true>(team, item);
    }
  }

  template <bool Walled, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void march(const Team& team, const WorkItem& item) const {
    const int lane = team.team_rank() % warp_lanes;
    const int x = lane - Steps * radius;
    const int y = team.team_rank() / warp_lanes * Rows - Steps * radius;
    const Box readable = grow(item.box(), pass.varies * (Steps * radius));
    const MarchPlace place{item.id, readable, lane, item.lo[0] + x, item.lo[1] + y};
    const MarchWalls<radius, ncomp, Rows, UniformWalls> walls(pass, place, uniform);
    auto* const scratch =
        static_cast<double*>(team.team_scratch(0).get_shmem(sizeof(double) * (Steps - 1) * shared_per_step));

    const Array4<double> from = pass.from[item.id];
    const Array4<double> to = pass.to[item.id];
    const Array4<double> fixed = Point::ncoef > 0 ? pass.coefficients[item.id] : Array4<double>();
    const double* source = &from(place.clamped(0, place.i), readable.lo()[1], readable.lo()[2]);
    double* target = &to(item.lo) + x + y * to.stride(1);

    Window windows[Steps] = {};
    Plane ahead;  // loaded a plane early, so that the steps hide the wait
    load(ahead, source, from, place);
    const int k_end = item.lo[2] + item.size[2] + Steps * radius;
    for (int k = item.lo[2] - Steps * radius; k < k_end; ++k) {
      push(windows[0], ahead);
      // The branches steer nvcc, and are worth up to a fifth on an H100. Without coefficients, it would wait
      // for an unconditional load at once. With them, the empty asm keeps this load behind theirs.
      if (k >= readable.lo()[2]) {
        if (k < readable.hi()[2]) source += from.stride(2);
        if (Point::ncoef > 0) asm volatile("");
      }
      if (Point::ncoef > 0 || (k >= readable.lo()[2] && k < readable.hi()[2]))
        load(ahead, source, from, place);
      if constexpr (Walled) walls.template across_x<0>(windows[0][width - 1], k);
      ASHLAR_DETAIL_UNROLL
      for (int step = 1; step <= Steps; ++step) {
        const int centre = k - step * radius;
        if constexpr (Walled) {
          walls.across_y(windows[step - 1][width - 1], centre + radius);
          walls.across_z(windows[step - 1], centre);
        }
        Plane next = {};
        take_step(next, windows[step - 1], place, fixed, centre);
        if (step < Steps) {
          if constexpr (Walled) walls.template across_x<radius>(next, centre);
          if (Steps == 2) team.team_barrier();  // Otherwise another step's barrier guards this scratch.
          share_rows(team, next, scratch + (step - 1) * shared_per_step);
          push(windows[step % Steps], next);
        } else if (centre >= item.lo[2]) {
          ASHLAR_DETAIL_UNROLL
          for (int r = radius; r < held - radius; ++r) {
            if (x < 0 || x >= item.size[0] || y + r < 0 || y + r >= item.size[1]) continue;
            ASHLAR_DETAIL_UNROLL
            for (int n = 0; n < ncomp; ++n) target[n * to.stride(3) + r * to.stride(1)] = next[r][n];
          }
          target += to.stride(2);
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void load(Plane& plane, const double* source, const Array4<double>& from,
                                               const MarchPlace& place) {
    ASHLAR_DETAIL_UNROLL
    for (int r = 0; r < held; ++r) {
      const int offset =
          (place.clamped(1, place.j + r) - place.readable.lo()[1]) * static_cast<int>(from.stride(1));
      ASHLAR_DETAIL_UNROLL
      for (int n = 0; n < ncomp; ++n) plane[r][n] = source[n * from.stride(3) + offset];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void push(Window& window, const Plane& newest) {
    ASHLAR_DETAIL_UNROLL
    for (int p = 0; p < width; ++p) {
      ASHLAR_DETAIL_UNROLL
      for (int e = 0; e < held * ncomp; ++e) {
        window[p][e / ncomp][e % ncomp] =
            (p + 1 < width ? window[(p + 1) % width] : newest)[e / ncomp][e % ncomp];
      }
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void share_rows(const Team& team, Plane& plane, double* scratch) {
    const unsigned thread = team.team_rank();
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

  KOKKOS_FORCEINLINE_FUNCTION void take_step(Plane& next, const Window& window, const MarchPlace& place,
                                             const Array4<double>& fixed, int k) const {
    const Box centres = grow(place.readable, pass.varies * -radius);
    ASHLAR_DETAIL_UNROLL
    for (int r = radius; r < held - radius; ++r) {
      double cube[ncomp][width][width][width];
      ASHLAR_DETAIL_UNROLL
      for (int e = 0; e < ncomp * width * width; ++e) {
        const int n = e / width / width;
        const int p = e / width % width;
        ASHLAR_DETAIL_UNROLL
        for (int x = 0; x < width; ++x)
          cube[n][p][e % width][x] = from_neighbour(window[p][r - radius + e % width][n], x - radius);
      }
      const IntVect cell = max(centres.lo(), min(IntVect(place.i, place.j + r, k), centres.hi()));
      const Point point([&](int dk) { return &cube[0][dk + radius][radius][radius]; },
                        {1, width, 0, width * width * width}, Point::ncoef > 0 ? &fixed(cell) : nullptr,
                        pass.strides(fixed));
      const auto values = new_values(f, point);
      ASHLAR_DETAIL_UNROLL
      for (int n = 0; n < ncomp; ++n) next[r][n] = values[n];
    }
  }
};

template <class Point, int Steps, MarchShape Shape, class F>
void launch_march(const Pass& pass, const F& f, const Label& label) {
  constexpr int threads = Shape.warps * warp_lanes;
  constexpr int doubles = Shape.scratch_doubles({Point::radius, Point::ncomp, Point::ncoef}, Steps);
  Kokkos::TeamPolicy<Gpu, Kokkos::LaunchBounds<threads, Shape.teams_at_once>> policy(pass.work.count,
                                                                                     threads);
  policy.set_scratch_size(0, Kokkos::PerTeam(doubles * sizeof(double)));
  if (pass.walls != nullptr && pass.uniform_walls == nullptr) {
    return launch(label, policy, GpuMarch<Point, F, Steps, Shape.warps, Shape.rows, false>{pass, f});
  }
  GpuMarch<Point, F, Steps, Shape.warps, Shape.rows, true> kernel{pass, f};
  if (pass.walls != nullptr) std::copy_n(pass.uniform_walls, std::size(kernel.uniform), kernel.uniform);
  launch(label, policy, kernel);
}

}  // namespace ashlar::detail
