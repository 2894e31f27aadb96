#include "ashlar/stencil/pass_choice.hpp"

#include "ashlar/core/error.hpp"
#include "ashlar/kernel/reduce_ops.hpp"
#include "ashlar/stencil/march_shape.hpp"

namespace ashlar::detail {
namespace {

// Why a pass cannot take `steps` steps, or nothing if it can.
std::string obstacle(const StencilShape& shape, const Walls& walls, int steps, bool any_gpu) {
  const Geometry& geom = walls.geometry();
  const int most = any_gpu ? max_gpu_steps : max_host_steps;
  if (steps < 1 || steps > most)
    return cat("a pass takes 1 to ", most, " steps on a ", any_gpu ? "GPU" : "CPU");
  if (steps == 1) return {};
  if (geom.is_flat(0)) return "x is flat";
  if (any_gpu && !march_shape(shape, steps, span_of(geom.reach(1))).fits())
    return "so many components do not fit a GPU's scratch memory";
  for (int axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::lo, Side::hi}) {
      for (int comp = 0; comp < shape.ncomp; ++comp) {
        const Wall* wall = walls.find(axis, side, comp);
        if (wall == nullptr || geom.is_flat(axis)) continue;
        const WallRule& rule = Access::data(*wall);
        if (std::holds_alternative<ExtrapolatedWall>(rule)) continue;
        if (std::holds_alternative<SplitWall>(rule))
          return cat("one of the ", axis_name(axis), " walls ",
                     fixes_ghosts(*wall) ? "is fixed" : "extrapolates only in places");
        if (!std::holds_alternative<RobinWall>(rule))
          return cat("a condition on the ", axis_name(axis), " walls is a custom one");
      }
    }
  }
  return {};
}

// The thresholds are from the benchmark, on the hardware that docs/performance.md names.
PassChoice what_pays(const StencilShape& shape, const Layout& layout, const Geometry& geom, bool any_gpu) {
  const BoxArray& boxes = layout.boxes();
  int steps = shape.radius == 1 && (!any_gpu || shape.ncomp == 1) ? 4 : 2;
  // A GPU's registers cannot hold so many coefficients for a fourth step.
  if (any_gpu && shape.coefficients() >= 3 && span_of(geom.reach(1)) == Span::xyz) steps = std::min(steps, 3);
  double with_ghosts = 0;
  for (const Box& box : boxes)
    with_ghosts += static_cast<double>(grow(box, geom.reach(steps * shape.radius)).num_points());
  if (with_ghosts > 2.0 * static_cast<double>(boxes.num_cells()))
    return {1, "the boxes are so thin that wider ghosts would outnumber their cells"};
  if (any_gpu) {
    if (geom.is_flat(1) && geom.is_flat(2)) return {1, "a GPU's pass needs a second axis to march along"};
    std::vector<std::int64_t> cells(layout.comm().size());
    for (int b = 0; b < boxes.size(); ++b) cells[layout.owners()[b]] += boxes[b].num_points();
    if (*std::max_element(cells.begin(), cells.end()) < (1 << 19))
      return {1, "there are too few cells to fill the GPU"};
  } else if (stays_in_cache(shape, layout)) {
    return {1, "the fields fit in cache"};
  }
  return {steps, "memory traffic limits single steps", /*on_trial=*/true};
}

}  // namespace

bool stays_in_cache(const StencilShape& shape, const Layout& layout) {
  constexpr double bytes_per_thread = 6e6;
  const double bytes = static_cast<double>(layout.boxes().num_cells()) * sizeof(double) *
                       (2 * shape.ncomp + shape.coefficients());
  return bytes <= bytes_per_thread * layout.comm().all_reduce(state().threads, Sum{});
}

PassChoice choose_pass(const StencilShape& shape, const Layout& layout, const Walls& walls,
                       const StencilOptions& options) {
  // Where there are both, the GPU has most of the cells, and the tighter limits.
  const bool any_gpu = layout.comm().all_reduce(on_gpu() ? 1 : 0, Max{}) == 1;
  if (options.steps_per_pass) {
    const int steps = *options.steps_per_pass;
    const std::string why = obstacle(shape, walls, steps, any_gpu);
    if (!why.empty())
      throw InputError(
          cat(options.detail_origin, ": ", steps, " is not possible, because ", why, "; use 1 or auto"));
    return {steps, "as asked"};
  }
  if (const std::string why = obstacle(shape, walls, 2, any_gpu); !why.empty()) return {1, why};
  return what_pays(shape, layout, walls.geometry(), any_gpu);
}

}  // namespace ashlar::detail
