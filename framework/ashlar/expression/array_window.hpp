// The parts of a DomainArray that one rank's kernels need, where they can read them.
#pragma once

#include <limits>
#include <vector>

#include "ashlar/expression/domain_array.hpp"
#include "ashlar/index/box_pieces.hpp"
#include "ashlar/runtime/buffer.hpp"

namespace ashlar::detail {

/// The positions from `lo` to `hi`, both included.
struct Extent {
  RealVect lo;
  RealVect hi;
};

/// A kernel's view of an ArrayWindow. The array is cut into equal bricks, and a directory gives the part that
/// holds each.
struct ArrayView {
  struct Part {
    Box elements;
    const double* values = nullptr;
  };

  ElementMap map;
  int brick_bits = 0;
  Box bricks;
  const int* directory = nullptr;
  const Part* parts = nullptr;  ///< the first is empty

  KOKKOS_FORCEINLINE_FUNCTION IntVect brick_of(const IntVect& element) const {
    return {element[0] >> brick_bits, element[1] >> brick_bits, element[2] >> brick_bits};
  }
  KOKKOS_FORCEINLINE_FUNCTION const Part& part_for(const IntVect& element) const {
    const IntVect brick = brick_of(element);
    return parts[bricks.contains(brick) ? directory[place_in(bricks, brick)] : 0];
  }

  /// NaN outside the window.
  KOKKOS_FUNCTION double operator()(const RealVect& position) const {
    const IntVect element = map(position);
    const Part& part = part_for(element);
    if (!part.elements.contains(element)) return std::numeric_limits<double>::quiet_NaN();
    return part.values[place_in(part.elements, element)];
  }
};

class ArrayWindow {
 public:
  /// Reads the elements that hold `extents`; if there are several, in whole bricks of 8 a side.
  ArrayWindow(const DomainArray& array, const std::vector<Extent>& extents, Memory memory);

  const ArrayView& view() const { return view_; }

 private:
  Buffer<double> values_;
  Buffer<int> directory_;
  Buffer<ArrayView::Part> parts_;
  ArrayView view_;
};

}  // namespace ashlar::detail
