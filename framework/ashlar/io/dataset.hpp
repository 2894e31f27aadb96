// Reads any part of an array of numbers in an HDF5 file that another program wrote.
#pragma once

#include <memory>
#include <string>

#include "ashlar/index/box.hpp"

namespace ashlar::detail {

/// A dataset of rank 1 to 3, which stays open while this lives. Not collective. Whatever is wrong with the
/// file is an InputError that names it. Let it go before the Runtime ends, since HDF5 ends with MPI.
class Dataset {
 public:
  Dataset(const std::string& path, const std::string& name);
  Dataset(Dataset&&) noexcept;
  Dataset& operator=(Dataset&&) noexcept;
  ~Dataset();

  int rank() const;

  /// Whether its type is a float's, rather than an integer's or a boolean's.
  bool holds_floats() const;

  /// HDF5's last dimension is i. Axes beyond the rank have 1.
  IntVect shape() const;

  /// Likewise, and no larger than the shape. It is 1 if the dataset has no chunks. Boxes of whole chunks are
  /// read fastest.
  IntVect chunk() const;

  /// Writes `elements`, which count from 0, to `out` with i fastest. A long double, or an integer beyond
  /// 2^53, is rounded to the nearest double. All else is exact.
  void read(const Box& elements, double* out) const;

 private:
  struct Open;
  std::unique_ptr<const Open> open_;
};

}  // namespace ashlar::detail
