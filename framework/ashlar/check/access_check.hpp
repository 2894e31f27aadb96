// A checked build's test of each access through a view, and the launch that reports what it finds.
#pragma once

#include <cstddef>
#include <optional>

#include "ashlar/check/address.hpp"
#include "ashlar/core/label.hpp"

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
bool check_face(int axis, int n, int ncomp);
bool check_reach(const IntVect& offset, int axis, int reach);
bool check_attribute(const char* kind, int n, int count);

void note_raw_pointer(BoxWatch* watch);

/// For memory that the host must not read, and that has no ghosts to watch.
BoxWatch* device_memory();

/// Takes the place of an element that does not exist, until the launch ends.
template <class T>
T& stand_in() {
  alignas(T) thread_local unsigned char bytes[sizeof(T)];
  return *reinterpret_cast<T*>(bytes);
}

/// Whether a Stencil's kernel may use this offset and component.
KOKKOS_FORCEINLINE_FUNCTION bool offset_allowed([[maybe_unused]] int di, [[maybe_unused]] int dj,
                                                [[maybe_unused]] int dk, [[maybe_unused]] int n,
                                                [[maybe_unused]] int radius, [[maybe_unused]] int ncomp) {
#ifdef ASHLAR_DETAIL_CHECKS
  return check_offset(di, dj, dk, n, radius, ncomp);
#else
  return true;
#endif
}

/// The same for its coefficients on faces.
KOKKOS_FORCEINLINE_FUNCTION bool face_allowed([[maybe_unused]] int axis, [[maybe_unused]] int n,
                                              [[maybe_unused]] int ncomp) {
#ifdef ASHLAR_DETAIL_CHECKS
  return check_face(axis, n, ncomp);
#else
  return true;
#endif
}

/// Whether a flux across `axis` may read the cell at `offset` from the one on its right.
KOKKOS_FORCEINLINE_FUNCTION bool cell_in_reach([[maybe_unused]] const IntVect& offset,
                                               [[maybe_unused]] int axis, [[maybe_unused]] int reach) {
#ifdef ASHLAR_DETAIL_CHECKS
  return check_reach(offset, axis, reach);
#else
  return true;
#endif
}

/// A particle's value in column `n` of the `count` that are of one `kind`.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T& particle_attribute(void* const* columns, [[maybe_unused]] const char* kind,
                                                  int n, [[maybe_unused]] int count, int particle) {
#ifdef ASHLAR_DETAIL_CHECKS
  if (!check_attribute(kind, n, count)) return stand_in<T>();
#endif
  return static_cast<T*>(columns[n])[particle];
}

// A namespace of its own keeps the rest of `detail` out of lookups by a view's type.
namespace views {

/// The base of each view. In a checked build it leads to what is known of the view's memory, and otherwise it
/// is empty.
class Watched {
 public:
  static void link([[maybe_unused]] Watched& view, [[maybe_unused]] BoxWatch* watch) {
#ifdef ASHLAR_CHECKED
    view.watch_ = Address<BoxWatch>(watch);
#endif
  }

 protected:
#ifdef ASHLAR_DETAIL_CHECKS
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T& point(T* data, std::int64_t place, const Box& box, int ncomp, int i, int j,
                                       int k, int n) const {
    return check_access(box, ncomp, watch_.get(), i, j, k, n, !std::is_const_v<T>) ? data[place]
                                                                                   : stand_in<T>();
  }
  template <class T>
  KOKKOS_FUNCTION T& element(T* data, std::int64_t place, std::size_t size) const {
    return check_element(size, watch_.get(), place) ? data[place] : stand_in<T>();
  }
  template <class T>
  KOKKOS_FUNCTION T* raw_pointer(T* data) const {
    if (!std::is_const_v<T>) note_raw_pointer(watch_.get());
    return data;
  }
#else
  template <class T, class... Unused>
  KOKKOS_FORCEINLINE_FUNCTION static T& point(T* data, std::int64_t place, const Unused&... /*unused*/) {
    return data[place];
  }
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T& element(T* data, std::int64_t place, std::size_t /*size*/) {
    return data[place];
  }
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T* raw_pointer(T* data) {
    return data;
  }
#endif

#ifdef ASHLAR_CHECKED
 private:
  Address<BoxWatch> watch_;
#endif
};

}  // namespace views

using views::Watched;

}  // namespace ashlar::detail
