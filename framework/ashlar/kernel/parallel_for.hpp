// One kernel over one box, on whichever back end Kokkos has.
#pragma once

#include "ashlar/check/capture_check.hpp"
#include "ashlar/kernel/gpu_tile.hpp"
#include "ashlar/kernel/host_loop.hpp"

namespace ashlar {
namespace detail {

template <class F>
struct IgnoreComponent {
  F f;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, int /*n*/) const { f(i, j, k); }
};

template <class F>
struct GpuBoxKernel {
  F f;
  IntVect lo;
  int k_end;
  int depth;
  int columns;  // along k, for each component

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int x, int y, int z) const {
    const int n = z < columns ? 0 : z / columns;
    const int first = lo[2] + (z - n * columns) * depth;
    const int end = Kokkos::min(first + depth, k_end);
    ASHLAR_DETAIL_NO_UNROLL
    for (int k = first; k < end; ++k) f(lo[0] + x, lo[1] + y, k, n);
  }
};

template <class Space, int Rank, class... Traits>
using BoxPolicy =
    Kokkos::MDRangePolicy<Space, Kokkos::Rank<Rank, Kokkos::Iterate::Left, Kokkos::Iterate::Left>,
                          Kokkos::IndexType<int>, Traits...>;

// Policies start from zero, because Kokkos mishandles negative bounds.
template <class F>
void for_box_on_gpu(const Box& box, int ncomp, const F& f, const Label& label) {
  const IntVect size = box.size();
  const auto [threads, depth] = gpu_tile(size, box.num_points() * ncomp);
  const int columns = ceil_div(size[2], depth);
  const BoxPolicy<Gpu, 3, Kokkos::LaunchBounds<block_threads>> policy(
      {0, 0, 0}, {size[0], size[1], columns * ncomp}, {threads[0], threads[1], threads[2]});
  launch(label, policy, GpuBoxKernel<F>{f, box.lo(), box.hi()[2] + 1, depth, columns});
}

/// ParallelFor, with no check of what `f` holds.
template <class F>
void for_box(const Box& box, int ncomp, const F& f, const Label& label) {
  if (box.empty() || ncomp <= 0) return;
  if constexpr (has_gpu) {
    if (on_gpu()) return for_box_on_gpu(box, ncomp, f, label);
  }
  const int shares = state().threads;
  const auto sweep_share = [f, box, shares, ncomp](int share, int comp) {
    const int n = in_any_order(comp, ncomp);
    for_each_piece(box, share, shares, [&](const Box& piece) {
      sweep(piece, [local = f, n](int i, int j, int k) { local(i, j, k, n); });
    });
  };
  checking(label, Coverage::of_box(box),
           [&] { launch(label, BoxPolicy<Host, 2>({0, 0}, {shares, ncomp}, {1, 1}), sweep_share); });
}

template <class F>
void for_box(const Box& box, const F& f, const Label& label) {
  for_box(box, 1, IgnoreComponent<F>{f}, label);
}

}  // namespace detail

/// Calls `f(i, j, k, n)` for each point of `box` and each n below `ncomp`. The calls must be independent, but
/// for Kokkos's atomics. On a GPU it returns at once, and kernels run in the order launched.
template <class F>
void ParallelFor(const Box& box, int ncomp, const F& f, const Label& label = Label::here()) {
  if constexpr (detail::check_kernel<F, int, int, int, int>()) detail::for_box(box, ncomp, f, label);
}

/// Calls `f(i, j, k)` for each point of `box`, on the same terms.
template <class F>
void ParallelFor(const Box& box, const F& f, const Label& label = Label::here()) {
  if constexpr (detail::check_kernel<F, int, int, int>()) detail::for_box(box, f, label);
}

}  // namespace ashlar
