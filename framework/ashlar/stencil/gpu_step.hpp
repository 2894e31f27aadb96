// A stencil's single step on the GPU.
#pragma once

#include "ashlar/stencil/pass.hpp"

namespace ashlar::detail {

/// `XStride` is 1, or 0 where x is flat.
template <class Point, int XStride, class F>
struct GpuStep {
  Pass pass;
  F f;

  struct Cursor {
    const double* from;
    double* to;
    const double* fixed;
  };

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int index, int thread) const {
    const WorkItem item = pass.work.item(index);
    const Column column = item.column(thread);
    const IntVect first(column.i, column.j, column.k_first);
    // The field and its next values have one shape.
    const Array4<double> from = pass.from[item.id];
    const Array4<double> fixed = Point::ncoef > 0 ? pass.coefficients[item.id] : from;
    Strides strides = pass.strides(from);
    Strides fixed_strides = pass.strides(fixed);
    strides.x = fixed_strides.x = XStride;
    Cursor at{&from(first), pass.to[item.id].data() + (&from(first) - from.data()), &fixed(first)};
    int left = column.k_end - column.k_first;
    ASHLAR_DETAIL_NO_UNROLL
    for (; left >= 2; left -= 2) cells<2>(at, strides, fixed_strides);
    if (left == 1) cells<1>(at, strides, fixed_strides);
  }

  // With no store among them, the cells' loads overlap, and those that they have in common are made once.
  // More than two cost so many registers that fewer threads run.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void cells(Cursor& at, const Strides& strides, const Strides& fixed) const {
    Kokkos::Array<double, Point::ncomp> values[Count];
    ASHLAR_DETAIL_UNROLL
    for (int m = 0; m < Count; ++m) {
      values[m] = new_values(f, Point([&](int dk) { return at.from + (m + dk) * strides.z; }, strides,
                                      at.fixed + m * fixed.z, fixed));
    }
    ASHLAR_DETAIL_UNROLL
    for (int e = 0; e < Count * Point::ncomp; ++e) {
      at.to[e % Point::ncomp * strides.comp + e / Point::ncomp * strides.z] =
          values[e / Point::ncomp][e % Point::ncomp];
    }
    at = {at.from + Count * strides.z, at.to + Count * strides.z, at.fixed + Count * fixed.z};
  }
};

}  // namespace ashlar::detail
