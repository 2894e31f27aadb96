// A checked build's test of each access through a view, and the launch that reports what it finds.
#pragma once

#include <cstddef>
#include <optional>

#include "ashlar/core/label.hpp"
#include "ashlar/index/box.hpp"
#include "ashlar/runtime/backend.hpp"

// An accessor is always inlined, unless it holds a check: a call then keeps kernels quick to compile.
#ifdef ASHLAR_DETAIL_CHECKS
#define ASHLAR_DETAIL_ACCESSOR KOKKOS_FUNCTION __attribute__((noinline, no_sanitize("undefined")))
#else
#define ASHLAR_DETAIL_ACCESSOR KOKKOS_FORCEINLINE_FUNCTION
#endif

namespace ashlar::detail {

class BoxWatch;

/// The points that a launch visits. By default it is one of Ashlar's own, and only its bounds are checked.
struct Coverage {
  std::optional<Box> box;
  std::optional<IntVect> ghost_layers;

  static Coverage of_box(const Box& box) { return {box, std::nullopt}; }
  static Coverage of_fields(const IntVect& layers) { return {std::nullopt, layers}; }
};

void begin_checked_launch(const Label& label, const Coverage& coverage);

/// Throws the first fault that the launch met, if `report`.
void end_checked_launch(bool report);

/// Calls `launch`, which runs a kernel on the CPU.
template <class Launch>
void checking([[maybe_unused]] const Label& label, [[maybe_unused]] const Coverage& coverage,
              const Launch& launch) {
  if constexpr (checked_build) {
    begin_checked_launch(label, coverage);
    try {
      launch();
    } catch (...) {
      end_checked_launch(false);
      throw;
    }
    end_checked_launch(true);
  } else {
    launch();
  }
}

/// Each says whether the access may go ahead. Outside any kernel a fault is thrown at once. In a kernel that
/// Ashlar did not launch it is printed, and ends the process.
bool check_access(const Box& box, int ncomp, BoxWatch* watch, int i, int j, int k, int n, bool writable);
bool check_element(std::size_t size, const BoxWatch* watch, std::int64_t index);
bool check_offset(int di, int dj, int dk, int n, int radius, int ncomp);

void note_raw_pointer(BoxWatch* watch);

/// For memory that the host must not read, and that has no ghosts to watch.
BoxWatch* device_memory();

/// Takes the place of an element that does not exist, until the launch ends.
template <class T>
T& stand_in() {
  alignas(T) thread_local unsigned char bytes[sizeof(T)];
  return *reinterpret_cast<T*>(bytes);
}

}  // namespace ashlar::detail
