// A kernel's view of one box of a field.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ashlar/check/access_check.hpp"
#include "ashlar/index/box.hpp"

namespace ashlar {

/// Indexed by global (i, j, k) and a component, with i fastest in memory. It owns nothing, and is valid while
/// its field's storage lives. Only kernels may read or write through it: on a GPU the host cannot.
template <class T>
class Array4 : public detail::Watched {
 public:
  Array4() = default;

  /// A view of `ncomp` components, one after another, each covering `box` without gaps. `data` is
  /// the caller's memory, where kernels run.
  KOKKOS_FUNCTION Array4(T* data, const Box& box, int ncomp = 1)
      : data_(data),
        row_(box.size()[0]),
        plane_(row_ * box.size()[1]),
        component_(box.num_points()),
        origin_(-(box.lo()[0] + box.lo()[1] * row_ + box.lo()[2] * plane_)),
        box_(box),
        ncomp_(ncomp) {}

  /// A writable view serves as a read-only one.
  template <class U, std::enable_if_t<std::is_same_v<const U, T>, int> = 0>
  KOKKOS_FUNCTION Array4(const Array4<U>& other)
      : Watched(other),
        data_(other.data_.get()),
        row_(other.row_),
        plane_(other.plane_),
        component_(other.component_),
        origin_(other.origin_),
        box_(other.box_),
        ncomp_(other.ncomp_) {}

  ASHLAR_DETAIL_ACCESSOR T& operator()(int i, int j, int k, int n = 0) const {
    return point(data_.get(), origin_ + n * component_ + k * plane_ + j * row_ + i, box_, ncomp_, i, j, k, n);
  }
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(const IntVect& index, int n = 0) const {
    return (*this)(index[0], index[1], index[2], n);
  }

  /// The indices that it covers, ghosts included.
  KOKKOS_FUNCTION Box box() const { return box_; }
  KOKKOS_FUNCTION int ncomp() const { return ncomp_; }

  /// The element at the low corner of component 0. What is done through it is beyond a checked build's sight.
  KOKKOS_FUNCTION T* data() const { return raw_pointer(data_.get()); }

  /// Elements between neighbours along `axis`; 3 is the component.
  KOKKOS_FUNCTION std::int64_t stride(int axis) const {
    return axis == 0 ? 1 : axis == 1 ? row_ : axis == 2 ? plane_ : component_;
  }

 private:
  template <class U>
  friend class Array4;

  detail::Address<T> data_;
  std::int64_t row_ = 0;
  std::int64_t plane_ = 0;
  std::int64_t component_ = 0;
  std::int64_t origin_ = 0;
  Box box_;
  int ncomp_ = 0;
};

}  // namespace ashlar
