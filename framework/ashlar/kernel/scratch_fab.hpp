// Temporary values on one box.
#pragma once

#include "ashlar/core/error.hpp"
#include "ashlar/kernel/array4.hpp"
#include "ashlar/runtime/buffer.hpp"

namespace ashlar {

/// Room for a kernel to leave values for the next, such as one tile's fluxes. It may go out of scope while
/// those kernels are still running: its memory returns to a pool, and whatever takes it next is launched
/// after them. Once the pool is warm, making and dropping one neither allocates nor waits.
template <class T = double>
class ScratchFab {
 public:
  /// The values start undefined.
  explicit ScratchFab(const Box& box, int ncomp = 1)
      : values_(count(box, ncomp), "ashlar::scratch", detail::Memory::scratch),
        array_(values_.data(), box, ncomp) {
    detail::Watched::link(array_, detail::device_memory());
    detail::mark_undefined(values_.data(), values_.size() * sizeof(T));
  }

  Array4<T> array() & { return array_; }
  Array4<const T> const_array() const& { return array_; }
  void const_array() && = delete;

 private:
  static std::size_t count(const Box& box, int ncomp) {
    detail::require(ncomp >= 1, "ScratchFab: ncomp must be 1 or more, and is ", ncomp);
    return box.num_points() * ncomp;
  }

  detail::Buffer<T> values_;
  Array4<T> array_;
};

}  // namespace ashlar
