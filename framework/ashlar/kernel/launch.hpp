// What every launch shares: its policy's properties, its label, and hints to the compiler.
#pragma once

#include "ashlar/check/access_check.hpp"
#include "ashlar/core/label.hpp"
#include "ashlar/runtime/backend.hpp"
#include "ashlar/runtime/state.hpp"

// Tells the compiler that the next loop's iterations are independent. Unlike `omp simd`, neither form
// vectorises a loop that holds an atomic operation.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define ASHLAR_DETAIL_INDEPENDENT
#elif defined(__clang__)
#define ASHLAR_DETAIL_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#pragma clang diagnostic ignored "-Wpass-failed"
#else
#define ASHLAR_DETAIL_INDEPENDENT _Pragma("GCC ivdep")
#endif

// The same for a loop of one vector's length, which g++ must not unroll before it has vectorised it.
#if defined(__CUDACC__) || defined(__clang__)
#define ASHLAR_DETAIL_VECTOR_LOOP ASHLAR_DETAIL_INDEPENDENT
#else
#define ASHLAR_DETAIL_VECTOR_LOOP ASHLAR_DETAIL_INDEPENDENT _Pragma("GCC unroll 1")
#endif

// Unrolls the next loop, whose length is a small constant, so that the arrays it indexes become registers.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define ASHLAR_DETAIL_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define ASHLAR_DETAIL_UNROLL
#else
#define ASHLAR_DETAIL_UNROLL _Pragma("GCC unroll 16")
#endif

// Keeps the next GPU loop rolled: it then needs fewer registers, and more threads hide the memory's latency.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define ASHLAR_DETAIL_NO_UNROLL _Pragma("unroll 1")
#else
#define ASHLAR_DETAIL_NO_UNROLL
#endif

#if defined(__CUDACC__) && !defined(__clang__)
#pragma nv_diag_suppress 1675  // nvcc passes on a GCC pragma, and says that it does not know it
#endif

namespace ashlar::detail {

/// Threads in a GPU block. A kernel with as many registers as it likes still fits.
inline constexpr int block_threads = 256;

/// Checks that there is a Runtime. The text is built only for a tool, so that launches allocate nothing.
inline std::string name_for_launch(const Label& label) {
  state();
  return Kokkos::Tools::profileLibraryLoaded() ? label.text() : std::string();
}

template <class Policy, class Functor>
void launch(const Label& label, const Policy& policy, const Functor& functor) {
  // Without the hint a large closure goes through constant memory, and the launch waits for the last one.
  namespace kx = Kokkos::Experimental;
  Kokkos::parallel_for(name_for_launch(label), kx::require(policy, kx::WorkItemProperty::HintLightWeight),
                       functor);
}

/// Calls `functor(share)` once on each host thread.
template <class Functor>
void launch_shares(const Label& label, const Functor& functor, const Coverage& coverage = {}) {
  checking(label, coverage, [&] {
    Kokkos::parallel_for(name_for_launch(label),
                         Kokkos::RangePolicy<Host>(0, state().threads).set_chunk_size(1), functor);
  });
}

template <int Width, class Functor>
struct Grouped {
  Functor functor;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t index) const {
    const auto bits = static_cast<std::uint64_t>(index);
    functor(static_cast<int>(bits / Width), static_cast<int>(bits % Width));
  }
};

/// Calls `functor(group, thread)` on `Width` neighbouring GPU threads for each of `groups` groups.
/// `BlocksAtOnce`, if not 0, sets the registers that the compiler aims for.
template <int Width, int BlocksAtOnce = 0, class Functor>
void launch_groups(const Label& label, int groups, const Functor& functor) {
  using Policy = Kokkos::RangePolicy<Gpu, Kokkos::IndexType<std::int64_t>,
                                     Kokkos::LaunchBounds<block_threads, BlocksAtOnce>>;
  launch(label, Policy(0, std::int64_t{groups} * Width), Grouped<Width, Functor>{functor});
}

}  // namespace ashlar::detail
