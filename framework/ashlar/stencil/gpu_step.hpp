// A stencil's single step on the GPU.
#pragma once

#include "ashlar/stencil/pass.hpp"

namespace ashlar::detail {

/// `XStride` is 1, or 0 where x is flat.
template <class Point, int XStride, class F>
struct GpuStep {
  Pass pass;
  F f;

  // One thread's box, and its place in it. The field and its next values have one shape.
  struct Cursor {
    int box;
    Array4<double> from;
    double* to;
    Array4<double> coefficients;
    Array4<double> faces[3];
    IntVect cell;
    std::int64_t place;
  };

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int index, int thread) const {
    const WorkItem item = pass.work.item(index);
    const Column column = item.column(thread);
    const int box = item.id;
    Cursor at{box,
              pass.from[box],
              pass.to[box].data(),
              pass.coefficients[box],
              {pass.faces[0][box], pass.faces[1][box], pass.faces[2][box]},
              {column.i, column.j, column.k_first},
              0};
    at.place = &at.from(at.cell) - at.from.data();
    ASHLAR_DETAIL_NO_UNROLL
    while (at.cell[2] + 2 <= column.k_end) cells<2>(at);
    if (at.cell[2] < column.k_end) cells<1>(at);
  }

  KOKKOS_FORCEINLINE_FUNCTION Strides strides(const Array4<double>& array) const {
    const Strides own = pass.strides(array);
    return {XStride, own.y, own.z, own.comp};
  }

  // With no store among them, the cells' loads overlap, and those that they have in common are made once.
  // More than two cost so many registers that fewer threads run.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void cells(Cursor& at) const {
    const Strides field = strides(at.from);
    Kokkos::Array<double, Point::ncomp> values[Count];
    ASHLAR_DETAIL_UNROLL
    for (int m = 0; m < Count; ++m) {
      const IntVect cell = at.cell + IntVect(0, 0, m);
      const Surroundings rest{&at.coefficients(cell),
                              strides(at.coefficients),
                              {pass.face_pair(at.faces[0], 0, cell), pass.face_pair(at.faces[1], 1, cell),
                               pass.face_pair(at.faces[2], 2, cell)},
                              cell,
                              pass.times[0]};
      const auto plane = [&](int dk) { return at.from.data() + at.place + (m + dk) * field.z; };
      values[m] = new_values(f, Point(plane, field, rest));
    }
    ASHLAR_DETAIL_UNROLL
    for (int m = 0; m < Count; ++m) {
      ASHLAR_DETAIL_UNROLL
      for (int n = 0; n < Point::ncomp; ++n) at.to[at.place + n * field.comp + m * field.z] = values[m][n];
      if (const GhostTargets& ghosts = pass.ghost_targets; ghosts.table != nullptr)
        ghosts.write(at.box, at.to, ghosts.interior(at.from), at.cell + IntVect(0, 0, m), values[m]);
    }
    at.cell[2] += Count;
    at.place += Count * field.z;
  }
};

}  // namespace ashlar::detail
