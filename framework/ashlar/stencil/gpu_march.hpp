// Several steps of a stencil in one pass on the GPU, with the steps in between held in registers.
#pragma once

#include "ashlar/stencil/march_coefficients.hpp"
#include "ashlar/stencil/march_walls.hpp"

namespace ashlar::detail {

/// A team marches one item. The code is written for a full cube of neighbours, and the compiler drops
/// whatever the kernel does not read.
///
/// Items that meet `varying` walls have a kernel of their own. Past a certain size nvcc stops inlining a
/// kernel into its launch, and then drops nothing.
template <class Point, class F, MarchShape Shape, WallKind Walls>
struct GpuMarch {
  static constexpr Span span = Shape.span;
  static constexpr int steps = Shape.steps;
  static constexpr int radius = Point::radius;
  static constexpr int reach = steps * radius;
  static constexpr int ncomp = Point::ncomp;
  static constexpr int halo = Shape.halo();
  static constexpr int held = Shape.rows + 2 * halo;
  static constexpr int threads = Shape.warps * warp_lanes;
  static constexpr int scratch_doubles = Shape.scratch_doubles();

  using Window = PlaneQueue<2 * radius + 1, held, ncomp>;  // the latest planes of one step
  using Plane = typename Window::Plane;

  Pass pass;
  F f;
  WallWeights uniform[Walls == WallKind::uniform ? steps * 6 * ncomp * radius : 1] = {};

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const WorkItem item = pass.work.item(team.league_rank());
    if constexpr (Walls == WallKind::uniform) {
      if (pass.inside.contains(grow(item.box(), int{reach}))) return march<WallKind::none>(team, item);
    }
    march<Walls>(team, item);
  }

  template <WallKind Kind, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void march(const Team& team, const WorkItem& item) const {
    constexpr bool walled = Kind != WallKind::none;
    const IntVect lo = turned(span, item.lo);
    const IntVect size = turned(span, item.size);
    const int lane = team.team_rank() % warp_lanes;
    const int warp = team.team_rank() / warp_lanes;
    const int x = lane - reach + (span == Span::xyz ? 0 : warp * (warp_lanes - 2 * reach));
    const int y = span == Span::xyz ? warp * Shape.rows - reach : 0;
    const bool stores = lane >= reach && lane < warp_lanes - reach && x < size[0];
    auto* const scratch =
        static_cast<double*>(team.team_scratch(0).get_shmem(sizeof(double) * scratch_doubles));
    const Box readable = turned(span, grow(item.box(), pass.varies * int{reach}));
    const MarchPlace place{item.id, readable, lane, lo[0] + x, lo[1] + y};
    const MarchWalls<Shape, Kind> walls(pass, place, uniform);
    const PlaneReader<span> field(pass.from[item.id], place);
    MarchCoefficients<Shape> coefficients(pass, place);
    const Array4<double> to = pass.to[item.id];
    double* target = &to(item.lo) + x + y * to.stride(1);

    Window windows[steps];
    Plane ahead;  // loaded a plane early, so that the steps hide the wait
    field.load(ahead, readable.lo()[2]);
    const int k_end = lo[2] + size[2] + reach;
    // Three planes bring a window back to its first registers, which spares the moves.
    [[maybe_unused]] constexpr int unrolled = !walled && Shape.stencil.is_light() ? 3 : 1;
    ASHLAR_DETAIL_UNROLL_BY(unrolled)
    for (int k = lo[2] - reach; k < k_end; ++k) {
      windows[0].push(ahead);
      // The branch steers nvcc, which would wait for an unconditional load at once.
      if (k >= readable.lo()[2] && k < readable.hi()[2]) field.load(ahead, k + 1);
      coefficients.advance(k);
      if constexpr (walled) walls.template across_lanes<0>(windows[0].newest(), k, 0);
      ASHLAR_DETAIL_UNROLL
      for (int step = 1; step <= steps; ++step) {
        const int centre = k - step * radius;
        if constexpr (walled && span == Span::xyz)
          walls.across_rows(windows[step - 1].newest(), centre + radius, step - 1);
        if constexpr (walled) walls.across_planes(windows[step - 1].planes, centre, step - 1);
        Plane next = {};
        take_step(next, windows[step - 1], coefficients, {place.i, place.j, centre}, step);
        if (step < steps) {
          if constexpr (walled) walls.template across_lanes<halo>(next, centre, step);
          if constexpr (halo > 0)
            share_rows(team, next, scratch + (step - 1) * (scratch_doubles / (steps - 1)));
          windows[step % steps].push(next);
        } else if (centre >= lo[2]) {
          ASHLAR_DETAIL_UNROLL
          for (int r = halo; r < held - halo; ++r) {
            if (!stores || y + r < 0 || y + r >= size[1]) continue;
            ASHLAR_DETAIL_UNROLL
            for (int n = 0; n < ncomp; ++n) target[n * to.stride(3) + r * to.stride(1)] = next[r][n];
          }
          target += to.stride(turned(span, 2));
        }
      }
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void share_rows(const Team& team, Plane& plane, double* scratch) {
    const unsigned thread = team.team_rank();
    if (steps == 2) team.team_barrier();  // Otherwise another step's barrier guards this scratch.
    ASHLAR_DETAIL_UNROLL
    for (int e = 0; e < halo * ncomp; ++e) {
      scratch[2 * e * threads + thread] = plane[halo + e / ncomp][e % ncomp];
      scratch[(2 * e + 1) * threads + thread] = plane[Shape.rows + e / ncomp][e % ncomp];
    }
    team.team_barrier();
    ASHLAR_DETAIL_UNROLL
    for (int e = 0; e < halo * ncomp; ++e) {
      plane[e / ncomp][e % ncomp] =
          scratch[(2 * e + 1) * threads + (thread + threads - warp_lanes) % threads];
      plane[Shape.rows + halo + e / ncomp][e % ncomp] =
          scratch[2 * e * threads + (thread + warp_lanes) % threads];
    }
  }

  // `first` is the index of the first row that the thread holds.
  KOKKOS_FORCEINLINE_FUNCTION void take_step(Plane& next, const Window& window,
                                             const MarchCoefficients<Shape>& coefficients,
                                             const IntVect& first, int step) const {
    Neighbours<span, radius, held, ncomp> field;
    field.start(window, radius);
    typename MarchCoefficients<Shape>::OfStep fixed(coefficients, step);
    ASHLAR_DETAIL_UNROLL
    for (int r = halo; r < held - halo; ++r) {
      field.reach_row(window, radius, r);
      const IntVect cell = pass.cells(turned(span, first + IntVect(0, r, 0)));
      const Point point([&](int dk) { return field.at(r, dk); }, field.strides(),
                        fixed.round(r, cell, pass.times[step - 1]));
      const auto values = new_values(f, point);
      ASHLAR_DETAIL_UNROLL
      for (int n = 0; n < ncomp; ++n) next[r][n] = values[n];
    }
  }
};

template <class Point, MarchShape Shape, class F>
void launch_march(const Pass& pass, const F& f, const Label& label) {
  const auto launch_on = [&](auto kernel, int first, int count) {
    if (count == 0) return;
    kernel.pass.work.items += first;
    if (pass.uniform_walls != nullptr)
      std::copy_n(pass.uniform_walls, std::size(kernel.uniform), kernel.uniform);
    constexpr int threads = Shape.warps * warp_lanes;
    Kokkos::TeamPolicy<Gpu, Kokkos::LaunchBounds<threads, Shape.teams_at_once>> policy(count, threads);
    policy.set_scratch_size(0, Kokkos::PerTeam(Shape.scratch_doubles() * sizeof(double)));
    launch(label, policy, kernel);
  };
  if constexpr (Shape.fits()) {
    const int slow = pass.items_at_varying_walls;
    launch_on(GpuMarch<Point, F, Shape, WallKind::varying>{pass, f}, 0, slow);
    launch_on(GpuMarch<Point, F, Shape, WallKind::uniform>{pass, f}, slow, pass.work.count - slow);
  }
}

}  // namespace ashlar::detail
