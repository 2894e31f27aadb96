// A box of a field, as Kokkos sees arrays.
#pragma once

#include "ashlar/core/error.hpp"
#include "ashlar/kernel/array4.hpp"
#include "ashlar/runtime/state.hpp"

namespace ashlar {
namespace detail {

template <class Space>
void require_reachable(const char* caller) {
  const bool reachable = on_gpu() ? static_cast<bool>(Kokkos::SpaceAccessibility<Gpu, Space>::accessible)
                                  : static_cast<bool>(Kokkos::SpaceAccessibility<Host, Space>::accessible);
  require(reachable, caller, ": the View is in ", Space::name(),
          " memory, and this rank's kernels run on the ", on_gpu() ? "GPU" : "CPU");
}

}  // namespace detail

/// The same memory, not a copy. Its indices count from zero: `view(i, j, k, n)` is `array(array.box().lo() +
/// IntVect(i, j, k), n)`. In a GPU build, a rank whose place is the CPU names Kokkos::HostSpace.
template <class Space = Kokkos::DefaultExecutionSpace::memory_space, class T>
Kokkos::View<T****, Kokkos::LayoutLeft, Space, Kokkos::MemoryUnmanaged> kokkos_view(const Array4<T>& array) {
  detail::require_reachable<Space>("kokkos_view");
  const IntVect size = array.box().size();
  return Kokkos::View<T****, Kokkos::LayoutLeft, Space, Kokkos::MemoryUnmanaged>(
      array.data(), size[0], size[1], size[2], array.ncomp());
}

}  // namespace ashlar
