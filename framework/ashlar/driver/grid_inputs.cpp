#include "ashlar/driver/grid_inputs.hpp"

#include <cmath>

#include "ashlar/io/boundary_inputs.hpp"

namespace ashlar::detail {
namespace {

constexpr int max_length = 1 << 30;

BoxArray read_boxes(const InputValue& max_grid_size, const Box& domain, int nranks) {
  if (max_grid_size.is("auto")) return BoxArray::for_ranks(domain, nranks);
  const IntVect size = max_grid_size.int_vect(1, max_length);
  try {
    return {domain, size};
  } catch (const Error& error) {
    max_grid_size.fail(error.what());
  }
}

}  // namespace

Geometry read_geometry(const Inputs& inputs) {
  const IntVect cells = inputs["grid.n_cell"].int_vect(1, max_length);
  if (const double total = 1.0 * cells[0] * cells[1] * cells[2]; total > 1e15) {
    inputs["grid.n_cell"].fail(cat("that is ", total, " cells, and the limit is 1e15"));
  }
  const RealVect lo = inputs["grid.lo"].real_vect();
  const RealVect hi = inputs["grid.hi"].real_vect();
  std::array<bool, 3> periodic{};
  for (int axis = 0; axis < 3; ++axis) {
    const double size = (hi[axis] - lo[axis]) / cells[axis];
    if (size <= 0 || !std::isnormal(size * size)) {
      const bool hi_is_default = inputs["grid.hi"].place().starts_with("default");
      inputs[hi_is_default ? "grid.lo" : "grid.hi"].fail(
          cat("grid.hi is ", hi, " and grid.lo is ", lo, ", which makes cells ", size, " long in ",
              axis_name(axis), "; that must be from 1e-150 to 1e150"));
    }
    periodic[axis] = reads_as_periodic(inputs[cat("boundary.", axis_name(axis))]);
  }
  return {Box(0, cells - 1), lo, hi, periodic};
}

Layout read_layout(const Inputs& inputs, const Box& domain, Runtime& runtime) {
  return {read_boxes(inputs["grid.max_grid_size"], domain, runtime.comm().size()), runtime.comm()};
}

}  // namespace ashlar::detail
