#include "ashlar/solvers/pass_choice.hpp"

#include <cmath>

#include "ashlar/core/error.hpp"
#include "ashlar/field/wall_weights.hpp"
#include "ashlar/kernel/reduce_ops.hpp"
#include "ashlar/solvers/march_shape.hpp"

namespace ashlar::detail {
namespace {

// Why a pass cannot take `steps` steps, or nothing if it can.
std::string obstacle(const StencilShape& shape, const Layout& layout, const Walls& walls, int steps) {
  const Geometry& geom = walls.geometry();
  constexpr int most = on_gpu ? max_gpu_steps : max_host_steps;
  if (steps < 1 || steps > most)
    return cat("a pass takes 1 to ", most, " steps on a ", on_gpu ? "GPU" : "CPU");
  if (steps == 1) return {};
  if (geom.is_flat(0)) return "x is flat";
  if (layout.boxes().num_cells() != geom.domain().num_points()) return "the boxes do not cover the domain";
  if (on_gpu && !march_shape(shape, steps).fits(shape, steps))
    return "so many components do not fit a GPU's scratch memory";
  for (int n = 0; n < 6 * shape.ncomp; ++n) {
    const int axis = n % 3;
    const Wall* wall = walls.find(axis, static_cast<Side>(n / 3 % 2), n / 6);
    if (wall == nullptr || geom.is_flat(axis)) continue;
    const WallRule& rule = Access::data(*wall);
    if (const auto* robin = std::get_if<RobinWall>(&rule)) {
      if (RobinWeights::varies_in_time(*robin))
        return cat("a value on the ", axis_name(axis), " walls varies in time");
    } else if (!std::holds_alternative<ExtrapolatedWall>(rule)) {
      return cat("a condition on the ", axis_name(axis), " walls is a custom one");
    }
  }
  return {};
}

// The thresholds are from the benchmark, on the hardware that docs/performance.md names.
PassChoice what_pays(const StencilShape& shape, const Layout& layout, const Geometry& geom) {
  const BoxArray& boxes = layout.boxes();
  const double axes = static_cast<int>(!geom.is_flat(0)) + static_cast<int>(!geom.is_flat(1)) +
                      static_cast<int>(!geom.is_flat(2));
  const double typical_side = std::pow(static_cast<double>(boxes.num_cells()) / boxes.size(), 1 / axes);
  if (typical_side < 28 * shape.radius)
    return {1, "the boxes are so small that wider ghosts would cost more than they save"};
  if (on_gpu) {
    if (axes < 3) return {1, "an axis is flat, and a GPU's pass is three-dimensional"};
    if (boxes.num_cells() / layout.comm().size() < (1 << 20))
      return {1, "there are too few cells to fill the GPU"};
    if (shape.radius > 1 || shape.ncomp > 2)
      return {1, "several steps of this stencil do not fit a GPU's registers"};
    return {shape.ncomp == 1 && shape.ncoef == 0 ? 4 : 2, "memory traffic limits single steps"};
  }
  if (stays_in_cache(shape, layout)) return {1, "the fields fit in cache"};
  return {4 / shape.radius, "memory traffic limits single steps"};
}

}  // namespace

bool stays_in_cache(const StencilShape& shape, const Layout& layout) {
  constexpr double bytes_per_thread = 6e6;
  const double bytes =
      static_cast<double>(layout.boxes().num_cells()) * sizeof(double) * (2 * shape.ncomp + shape.ncoef);
  return bytes <= bytes_per_thread * layout.comm().all_reduce(state().threads, Sum{});
}

PassChoice choose_pass(const StencilShape& shape, const Layout& layout, const Walls& walls,
                       const StencilOptions& options) {
  if (options.steps_per_pass) {
    const int steps = *options.steps_per_pass;
    const std::string why = obstacle(shape, layout, walls, steps);
    if (!why.empty())
      throw InputError(cat(options.name, ": ", steps, " is not possible, because ", why, "; use 1 or auto"));
    return {steps, "as asked"};
  }
  if (const std::string why = obstacle(shape, layout, walls, 2); !why.empty()) return {1, why};
  return what_pays(shape, layout, walls.geometry());
}

}  // namespace ashlar::detail
