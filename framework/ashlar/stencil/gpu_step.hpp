// A stencil's single step on the GPU.
#pragma once

#include "ashlar/stencil/pass.hpp"

namespace ashlar::detail {

/// `XStride` is 1, or 0 where x is flat. Writing to ghosts takes registers, so it has a kernel of its own.
template <class Point, int XStride, bool WritesGhosts, class F>
struct GpuStep {
  Pass pass;
  F f;

  // One thread's box. The field and its next values have one shape.
  struct Fields {
    int box;
    Array4<double> from;
    double* to;
    Array4<double> coefficients;
    Array4<double> faces[3];
  };

  struct Cursor {
    const double* from;
    double* to;
    IntVect cell;
  };

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int index, int thread) const {
    const WorkItem item = pass.work.item(index);
    const Column column = item.column(thread);
    const int box = item.id;
    const Fields fields{box,
                        pass.from[box],
                        pass.to[box].data(),
                        pass.coefficients[box],
                        {pass.faces[0][box], pass.faces[1][box], pass.faces[2][box]}};
    const IntVect first(column.i, column.j, column.k_first);
    Cursor at{&fields.from(first), fields.to + (&fields.from(first) - fields.from.data()), first};
    int left = column.k_end - column.k_first;
    ASHLAR_DETAIL_NO_UNROLL
    for (; left >= 2; left -= 2) cells<2>(fields, at);
    if (left == 1) cells<1>(fields, at);
  }

  KOKKOS_FORCEINLINE_FUNCTION Strides strides(const Array4<double>& array) const {
    const Strides own = pass.strides(array);
    return {XStride, own.y, own.z, own.comp};
  }

  // With no store among them, the cells' loads overlap, and those that they have in common are made once.
  // More than two cost so many registers that fewer threads run.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void cells(const Fields& fields, Cursor& at) const {
    const Strides field = strides(fields.from);
    Kokkos::Array<double, Point::ncomp> values[Count];
    ASHLAR_DETAIL_UNROLL
    for (int m = 0; m < Count; ++m) {
      const IntVect cell = at.cell + IntVect(0, 0, m);
      const auto pair = [&](int axis) { return pass.face_pair(fields.faces[axis], axis, cell); };
      const Surroundings rest{&fields.coefficients(cell),
                              strides(fields.coefficients),
                              {pair(0), pair(1), pair(2)},
                              cell,
                              pass.times[0]};
      values[m] = new_values(f, Point([&](int dk) { return at.from + (m + dk) * field.z; }, field, rest));
    }
    ASHLAR_DETAIL_UNROLL
    for (int e = 0; e < Count * Point::ncomp; ++e) {
      at.to[e % Point::ncomp * field.comp + e / Point::ncomp * field.z] =
          values[e / Point::ncomp][e % Point::ncomp];
    }
    if constexpr (WritesGhosts) {
      const GhostTargets& ghosts = pass.ghost_targets;
      ASHLAR_DETAIL_UNROLL
      for (int m = 0; m < Count; ++m)
        ghosts.write(fields.box, fields.to, ghosts.interior(fields.from), at.cell + IntVect(0, 0, m),
                     values[m]);
    }
    at = {at.from + Count * field.z, at.to + Count * field.z, at.cell + IntVect(0, 0, Count)};
  }
};

}  // namespace ashlar::detail
