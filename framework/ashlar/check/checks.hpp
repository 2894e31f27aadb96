// Whether this is a checked build, and the calls by which other folders do more in one.
#pragma once

#include <cstring>

#include "ashlar/index/box_pieces.hpp"
#include "ashlar/runtime/backend.hpp"
#include "ashlar/runtime/state.hpp"

// The run-time checks are made wherever a checked build's code runs on the CPU.
#if defined(ASHLAR_CHECKED) && !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
#define ASHLAR_DETAIL_CHECKS
#endif

// An accessor is always inlined, unless it holds a check: a call then keeps kernels quick to compile.
#ifdef ASHLAR_DETAIL_CHECKS
#define ASHLAR_DETAIL_ACCESSOR KOKKOS_FUNCTION __attribute__((noinline, no_sanitize("undefined")))
#else
#define ASHLAR_DETAIL_ACCESSOR KOKKOS_FORCEINLINE_FUNCTION
#endif

// Inlines everything that a host function calls, the user's lambda above all, so that its loops vectorise.
#ifdef ASHLAR_CHECKED
#define ASHLAR_DETAIL_FLATTEN
#else
#define ASHLAR_DETAIL_FLATTEN __attribute__((flatten))
#endif

// The same for a large loop that has several callers, and is compiled once for them all.
#define ASHLAR_DETAIL_ROW_LOOP ASHLAR_DETAIL_FLATTEN __attribute__((noinline))

namespace ashlar::detail {

#ifdef ASHLAR_CHECKED
inline constexpr bool checked_build = true;
#else
inline constexpr bool checked_build = false;
#endif

/// Calls `check()`, which other builds leave out because it is costly or strict.
template <class Check>
void extra_check([[maybe_unused]] const Check& check) {
  if constexpr (checked_build) check();
}

/// Fills scratch memory with NaN, so that a read of it shows.
inline void mark_undefined(void* data, std::size_t bytes) {
  if (checked_build && !on_gpu() && bytes > 0) std::memset(data, 0xff, bytes);
}

/// Which of `count` independent things to do `nth`. A checked build goes backwards, so that a kernel which
/// depends on the order gives another answer.
constexpr int in_any_order(int nth, int count) { return checked_build ? count - 1 - nth : nth; }

/// The same for the points of `box`. Other builds leave them to `forwards(box, cell)`.
template <class Cell, class Forwards>
void in_any_order(const Box& box, const Cell& cell, [[maybe_unused]] const Forwards& forwards) {
  if constexpr (checked_build) {
    const IntVect ends = box.lo() + box.hi();
    for_each_point(box, [&](const IntVect& p) { cell(ends[0] - p[0], ends[1] - p[1], ends[2] - p[2]); });
  } else {
    forwards(box, cell);
  }
}

}  // namespace ashlar::detail
