// One reduction over one box.
#pragma once

#include "ashlar/check/capture_check.hpp"
#include "ashlar/kernel/reduce_several.hpp"

namespace ashlar {
namespace detail {

template <class F>
struct SameForAll {
  F f;
  KOKKOS_FORCEINLINE_FUNCTION const F& operator()(int /*id*/) const { return f; }
};

}  // namespace detail

/// The Sum, Min, Max or ReduceOps of `f(i, j, k)` over `box`, on this rank alone. It waits for the result,
/// whose bits do not depend on the number of threads.
template <class Op, class F>
auto ParallelReduce(const Box& box, Op /*op*/, const F& f, const Label& label = Label::here()) {
  detail::check_kernel<F, int, int, int>();
  using Value = std::remove_cvref_t<decltype(f(0, 0, 0))>;
  return detail::finish_reduction(
      detail::reduce_locally<Value, Op>(detail::BoxWork(box), detail::SameForAll<F>{f}, label));
}

}  // namespace ashlar
