// A stencil's passes on the CPU: the user's kernel over the rows of a plane, and the march that calls it.
#pragma once

#include <functional>

#include "ashlar/stencil/pass.hpp"

namespace ashlar::detail {

/// One step for a rectangle of one plane. Each pointer is to its low corner.
struct PlaneStep {
  const double* from[2 * max_radius + 1];  ///< the planes from k - radius to k + radius
  Strides from_strides;
  const double* coefficients;
  Strides coefficient_strides;
  double* to;
  Strides to_strides;
  int along;  ///< the axis of a row: the first that is not flat
  int length;
  int rows;
};

/// `XStride` is 1, or 0 where x is flat. The cells of a row are `next` apart, and their coefficients
/// `next_fixed`.
template <class Point, int XStride, class F, class Next>
ASHLAR_DETAIL_FLATTEN void step_rows(const F f, const PlaneStep step, Next next, Next next_fixed) {
  const Strides from{XStride, step.from_strides.y, 0, step.from_strides.comp};
  const Strides fixed{XStride, step.coefficient_strides.y, step.coefficient_strides.z,
                      step.coefficient_strides.comp};
  const int length = step.length;
  for (int row = 0; row < step.rows; ++row) {
    double* const to = step.to + row * step.to_strides.y;
    ASHLAR_DETAIL_INDEPENDENT
    for (int i = 0; i < length; ++i) {
      // g++ keeps a const object with a constructor in memory, and then does not vectorise.
      Point point([&](int dk) { return step.from[dk + Point::radius] + row * from.y + i * next; }, from,
                  Point::ncoef > 0 ? step.coefficients + row * fixed.y + i * next_fixed : nullptr, fixed);
      auto values = new_values(f, point);
      ASHLAR_DETAIL_UNROLL
      for (int n = 0; n < Point::ncomp; ++n) to[n * step.to_strides.comp + i * next] = values[n];
    }
  }
}

template <class Point, class F>
void step_plane(const F& f, const PlaneStep& step) {
  constexpr std::integral_constant<std::int64_t, 1> adjacent;
  if (step.along == 0) return step_rows<Point, 1>(f, step, adjacent, adjacent);
  // The field and its next values have one shape. Only ghosts on a flat axis put gaps in a row.
  const std::int64_t next = step.along == 1 ? step.from_strides.y : step.from_strides.z;
  const std::int64_t next_fixed = step.along == 1 ? step.coefficient_strides.y : step.coefficient_strides.z;
  if (next == 1 && next_fixed <= 1) return step_rows<Point, 0>(f, step, adjacent, adjacent);
  step_rows<Point, 0>(f, step, next, next_fixed);
}

using PlaneKernel = std::function<void(const PlaneStep&)>;

/// Scratch for every thread, for any of `items`.
void reserve_host_scratch(Buffer<double>& scratch, const StencilShape& shape,
                          const std::vector<WorkItem>& items, int steps);

void run_host_pass(const Pass& pass, const StencilShape& shape, const PlaneKernel& kernel,
                   const Buffer<double>& scratch, const Label& label);

}  // namespace ashlar::detail
