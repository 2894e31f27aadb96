// A stencil's single step on the GPU.
#pragma once

#include "ashlar/solvers/pass.hpp"

namespace ashlar::detail {

template <class Point, class F, int Batch = (Point::radius * Point::ncomp == 1 ? 4 : 2)>
struct GpuStep {
  Pass pass;
  F f;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int index, int thread) const {
    const WorkItem item = pass.work.item(index);
    const Array4<double> from = pass.from[item.id];
    const Array4<double> to = pass.to[item.id];
    const Array4<double> fixed = Point::ncoef > 0 ? pass.coefficients[item.id] : Array4<double>();
    const Column column = item.column(thread);
    int k = column.k_first;
    for (; k + Batch <= column.k_end; k += Batch) cells<Batch>(from, to, fixed, {column.i, column.j, k});
    for (; k < column.k_end; ++k) cells<1>(from, to, fixed, {column.i, column.j, k});
  }

  // With no store among them, the cells' loads overlap, and those that they have in common are made once.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void cells(const Array4<double>& from, const Array4<double>& to,
                                         const Array4<double>& fixed, const IntVect& first) const {
    const Strides strides = pass.strides(from);
    const double* centre = &from(first);
    Kokkos::Array<double, Point::ncomp> values[Count];
    ASHLAR_DETAIL_UNROLL
    for (int m = 0; m < Count; ++m) {
      values[m] = new_values(
          f, Point([&](int dk) { return centre + (m + dk) * strides.z; }, strides,
                   Point::ncoef > 0 ? &fixed(first) + m * fixed.stride(2) : nullptr, pass.strides(fixed)));
    }
    ASHLAR_DETAIL_UNROLL
    for (int m = 0; m < Count; ++m) {
      ASHLAR_DETAIL_UNROLL
      for (int n = 0; n < Point::ncomp; ++n) to(first[0], first[1], first[2] + m, n) = values[m][n];
    }
  }
};

}  // namespace ashlar::detail
