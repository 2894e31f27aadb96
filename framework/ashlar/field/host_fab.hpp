// Values on a box, in the host's memory.
#pragma once

#include <vector>

#include "ashlar/core/error.hpp"
#include "ashlar/index/box_pieces.hpp"

namespace ashlar {

/// Indexed as an Array4 is, by global (i, j, k) and a component, but for host code alone. It owns its values.
template <class T>
class HostFab {
 public:
  /// It holds nothing.
  HostFab() = default;

  /// Every value starts at zero.
  explicit HostFab(const Box& box, int ncomp = 1) : box_(box), ncomp_(ncomp) {
    detail::require(ncomp >= 1, "HostFab: ncomp must be 1 or more, and is ", ncomp);
    values_.resize(box.num_points() * ncomp);
  }

  const Box& box() const { return box_; }
  int ncomp() const { return ncomp_; }

  /// An index or component that it does not hold is an Error.
  T& operator()(const IntVect& index, int n = 0) { return values_[place(index, n)]; }
  const T& operator()(const IntVect& index, int n = 0) const { return values_[place(index, n)]; }
  T& operator()(int i, int j, int k, int n = 0) { return (*this)(IntVect(i, j, k), n); }
  const T& operator()(int i, int j, int k, int n = 0) const { return (*this)(IntVect(i, j, k), n); }

  /// All of them, with i fastest and the component slowest.
  const std::vector<T>& values() const& { return values_; }
  std::vector<T> values() && { return std::move(values_); }

 private:
  std::size_t place(const IntVect& index, int n) const {
    detail::require(box_.contains(index) && n >= 0 && n < ncomp_, "HostFab: asked for component ", n, " at ",
                    index, ", and it has ", ncomp_, " component(s) on ", box_);
    return n * box_.num_points() + detail::place_in(box_, index);
  }

  Box box_;
  int ncomp_ = 0;
  std::vector<T> values_;
};

}  // namespace ashlar
