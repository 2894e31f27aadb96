// An array of any shape that is laid over a domain, and is read only where it is needed.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ashlar/mesh/geometry.hpp"

namespace ashlar::detail {

/// Which of an array's elements holds a point. Beyond the domain it is the nearest.
struct ElementMap {
  RealVect lo;
  RealVect per_length;
  IntVect shape = 1;

  KOKKOS_FORCEINLINE_FUNCTION int along(int axis, double coordinate) const {
    // A point on the border of two elements goes to the upper one, however it was rounded.
    constexpr double nudge = 1e-6;
    const double element = (coordinate - lo[axis]) * per_length[axis] + nudge;
    const double last = shape[axis] - 1;
    return static_cast<int>(element > 0 ? (element < last ? element : last) : 0);
  }
  KOKKOS_FORCEINLINE_FUNCTION IntVect operator()(const RealVect& position) const {
    return {along(0, position[0]), along(1, position[1]), along(2, position[2])};
  }
};

/// Numbers in a file. Their fastest dimension is axis 0, and those that they lack are 1 long.
struct StoredArray {
  int rank = 0;
  IntVect shape = 1;
  IntVect chunk = 1;  ///< what is cheapest to read whole
  std::function<void(const Box& elements, double* values)> read;
  bool needs_checking = true;  ///< whether to look for values that are not finite
};

class DomainArray {
 public:
  /// Messages start with `name`.
  DomainArray(StoredArray stored, std::string name) : stored_(std::move(stored)), name_(std::move(name)) {}

  /// Comes before any other use. An InputError unless the array has 3 dimensions, or one for each axis that
  /// is not flat.
  void lay_over(const Geometry& geom);

  /// Its shape in the file, as numpy prints it.
  std::string stored_shape() const;

  /// A warning if it would fit a grid of so many `points` once transposed, and does not as it is. Else empty.
  std::string transposition_warning(const IntVect& points) const;

  const ElementMap& map() const { return map_; }
  Box elements() const { return {0, map_.shape - 1}; }

  /// The size of the blocks, counted from element 0, in which to read it all: whole chunks, and about 2 MiB.
  IntVect block_size() const;

  /// Fills `values`, with i fastest. An InputError if one is not finite.
  void read(const Box& elements, double* values) const;

  /// Whether it may have a value that is not finite, which no rank has come across.
  bool needs_checking() const { return stored_.needs_checking && !is_checked_; }

  /// The ranks have read every element between them.
  void note_read_whole() const { is_checked_ = true; }

  /// The ranks have read the elements that hold the cells of `geom`, which may be all of them.
  void note_read_at_all_cells(const Geometry& geom) const;

  /// For the host, on any thread. It keeps the elements round the last one.
  double at(const RealVect& position) const;

 private:
  IntVect along_stored_axes(const IntVect& index) const {
    return {index[axes_[0]], index[axes_[1]], index[axes_[2]]};
  }
  [[noreturn]] void refuse(const IntVect& element, double value) const;

  StoredArray stored_;
  std::string name_;
  IntVect axes_{0, 1, 2};  // the domain's axis for each stored one
  IntVect chunk_ = 1;
  ElementMap map_;
  RealVect hi_;
  mutable bool is_checked_ = false;
  mutable Box kept_;
  mutable std::vector<double> kept_values_;
};

}  // namespace ashlar::detail
