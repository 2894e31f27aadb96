// A stencil's passes on the CPU: the user's kernel over the rows of a plane, and the march that calls it.
#pragma once

#include <algorithm>
#include <functional>

#include "ashlar/stencil/pass.hpp"
#include "ashlar/stencil/prefetcher.hpp"

namespace ashlar::detail {

inline constexpr int line_doubles = 8;

/// One array's part in a PlaneStep.
struct PlaneValues {
  const double* first;
  Strides strides;
};

/// One step for a rectangle of one plane. Each pointer is to its low corner.
struct PlaneStep {
  const double* from[2 * max_radius + 1];  ///< the planes from k - radius to k + radius
  Strides from_strides;
  PlaneValues coefficients;
  PlaneValues faces[3];  ///< where rows lie along x, a flat axis has a row of zeros
  double* to;
  Strides to_strides;
  int along;  ///< the axis of a row: the first that is not flat
  int length;
  int head;  ///< where in a row whole vectors start
  int rows;
  IntVect corner;
  const CellMap* cells;
  const int* x_cells;  ///< what `cells` gives for a row along x
  double time;
  Prefetcher* prefetcher;  ///< to call after each row, or null
};

/// Takes rows `first_row` to `end_row`, `Rows` at a time. `XStride` is 1, or 0 where x is flat.
/// `next(strides)` is the distance between the cells of a row.
template <class Point, int XStride, int Rows, class F, class Next>
ASHLAR_DETAIL_FLATTEN void step_rows(const F f, const PlaneStep& given, int first_row, int end_row,
                                     const Next next) {
  const PlaneStep step = given;  // No store can change a copy.
  const auto with_x = [](const Strides& own) { return Strides{XStride, own.y, own.z, own.comp}; };
  const Strides from = with_x(step.from_strides);
  const auto new_cell = [&](int i, int row, const IntVect& first) {
    const auto at = [&](const PlaneValues& values) {
      return values.first + row * values.strides.y + i * next(values.strides);
    };
    const auto pair = [&](int axis, std::int64_t to_high) {
      return FacesAcross{at(step.faces[axis]), to_high, step.faces[axis].strides.comp,
                         XStride == 0 && to_high == 0};
    };
    // g++ keeps a const object with a constructor in memory, and then does not vectorise.
    Point point([&](int dk) { return step.from[dk + Point::radius] + row * from.y + i * next(from); }, from,
                {at(step.coefficients),
                 with_x(step.coefficients.strides),
                 {pair(0, XStride), pair(1, step.faces[1].strides.y), pair(2, step.faces[2].strides.z)},
                 XStride == 1 ? first.with(0, step.x_cells[i]) : first + i * IntVect::unit(step.along),
                 step.time});
    return new_values(f, point);
  };
  // A vector at each end that overlaps the others is faster than the odd cells singly.
  const int whole =
      step.length < line_doubles ? step.length : step.head + ((step.length - step.head) & -line_doubles);
  for (int row = first_row; row < end_row; row += Rows) {
    IntVect firsts[Rows];
    for (int r = 0; r < Rows; ++r) firsts[r] = (*step.cells)(step.corner + IntVect(0, row + r, 0));
    const auto take = [&](int first, int end) {
      ASHLAR_DETAIL_INDEPENDENT
      for (int i = first; i < end; ++i) {
        Kokkos::Array<double, Point::ncomp> values[Rows];
        ASHLAR_DETAIL_UNROLL
        for (int r = 0; r < Rows; ++r) values[r] = new_cell(i, row + r, firsts[r]);
        ASHLAR_DETAIL_UNROLL
        for (int e = 0; e < Rows * Point::ncomp; ++e) {
          step.to[e / Rows * step.to_strides.comp + (row + e % Rows) * step.to_strides.y + i * next(from)] =
              values[e % Rows][e / Rows];
        }
      }
    };
    if (step.head > 0) take(0, line_doubles);
    take(step.head, whole);
    if (whole < step.length) take(step.length - line_doubles, step.length);
    if (step.prefetcher != nullptr) step.prefetcher->fetch_some(Rows);
  }
}

template <class Point, class F>
void step_plane(const F& f, const PlaneStep& step) {
  const auto adjacent = [](const Strides& /*strides*/) { return 1; };
  if (step.along == 0) {
    // Two rows at once share loads, and fill each other's waits. More arrays would run out of registers.
    constexpr int rows = Point::ncomp == 1 && Point::nface == 0 ? 2 : 1;
    const int paired = step.rows / rows * rows;
    if (paired > 0) step_rows<Point, 1, rows>(f, step, 0, paired, adjacent);
    if (paired < step.rows) step_rows<Point, 1, 1>(f, step, paired, step.rows, adjacent);
    return;
  }
  // The field and its next values have one shape. Only ghosts on a flat axis put gaps in a row.
  const auto next = [along = step.along](const Strides& strides) {
    return along == 1 ? strides.y : strides.z;
  };
  const auto is_dense = [&](const PlaneValues& values) { return next(values.strides) <= 1; };
  if (next(step.from_strides) == 1 && is_dense(step.coefficients) &&
      std::ranges::all_of(step.faces, is_dense))
    return step_rows<Point, 0, 1>(f, step, 0, 1, adjacent);
  step_rows<Point, 0, 1>(f, step, 0, 1, next);
}

using PlaneKernel = std::function<void(const PlaneStep&)>;

/// Scratch for every thread, for any of `items`.
void reserve_host_scratch(Buffer<double>& scratch, const StencilShape& shape,
                          const std::vector<WorkItem>& items, int steps);

void run_host_pass(const Pass& pass, const StencilShape& shape, const PlaneKernel& kernel,
                   const Buffer<double>& scratch, const Label& label);

}  // namespace ashlar::detail
