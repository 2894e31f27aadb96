// A stencil's passes on the CPU: the user's kernel over the rows of a plane, and the march that calls it.
#pragma once

#include <functional>

#include "ashlar/solvers/pass.hpp"

namespace ashlar::detail {

/// One step for a rectangle of one plane. Each pointer is to its low corner.
struct PlaneStep {
  const double* from[2 * max_radius + 1];  ///< the planes from k - radius to k + radius
  Strides from_strides;
  const double* coefficients;
  Strides coefficient_strides;
  double* to;
  Strides to_strides;
  int length;
  int rows;
  const char* fetch;           ///< memory that a later step will need
  std::int64_t fetch_per_row;  ///< in bytes
};

/// `XStride` is 1, or 0 where x is flat and a row is a line along y.
template <class Point, int XStride, class F>
ASHLAR_DETAIL_FLATTEN void step_plane(const F f, const PlaneStep step) {
  const Strides from{XStride, step.from_strides.y, 0, step.from_strides.comp};
  const Strides fixed{XStride, step.coefficient_strides.y, step.coefficient_strides.z,
                      step.coefficient_strides.comp};
  const int length = step.length;
  for (int row = 0; row < step.rows; ++row) {
    for (std::int64_t byte = 0; byte < step.fetch_per_row; byte += 64) {
      __builtin_prefetch(step.fetch + row * step.fetch_per_row + byte, 0, 2);
    }
    double* const to = step.to + row * step.to_strides.y;
    ASHLAR_DETAIL_INDEPENDENT
    for (int i = 0; i < length; ++i) {
      const Point point([&](int dk) { return step.from[dk + Point::radius] + row * from.y + i; }, from,
                        Point::ncoef > 0 ? step.coefficients + row * fixed.y + i : nullptr, fixed);
      const auto values = new_values(f, point);
      ASHLAR_DETAIL_UNROLL
      for (int n = 0; n < Point::ncomp; ++n) to[n * step.to_strides.comp + i] = values[n];
    }
  }
}

using PlaneKernel = std::function<void(const PlaneStep&)>;

/// The largest item whose planes stay in a core's cache through a pass of `steps`.
IntVect host_tile(const StencilShape& shape, const IntVect& box_size, int steps);

/// The doubles of scratch that one thread needs for items no larger than `tile`.
std::size_t host_scratch_size(const StencilShape& shape, const IntVect& tile, int steps);

/// `scratch` holds an equal share for each thread.
void run_host_pass(const Pass& pass, const StencilShape& shape, const PlaneKernel& kernel,
                   const Buffer<double>& scratch, const Label& label);

}  // namespace ashlar::detail
