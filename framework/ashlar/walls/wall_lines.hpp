// Applies a built-in wall condition on the CPU, a line of ghosts at a time.
#pragma once

#include "ashlar/index/box_pieces.hpp"
#include "ashlar/walls/wall_segment.hpp"

namespace ashlar::detail {

/// Sets `ghosts` to what `wall.ghost` gives. `at(index)` is a point's address, and rows are `row` apart.
template <class At>
void fill_wall_lines(const WallSegment& segment, const Box& ghosts, std::int64_t row, const At& at) {
  const WallSegment wall = segment;
  const int axis = wall.axis;
  const int along = axis == 0 ? 1 : 0;
  const std::int64_t stride = axis == 0 ? row : 1;
  const std::int64_t weights_stride = wall.stride[along];
  const std::int64_t count = ghosts.size()[along];
  for_each_point(slice(ghosts, along, ghosts.lo()[along], ghosts.lo()[along]), [&](const IntVect& first) {
    auto* const ghost = at(first);
    const auto fill = [&](const auto& value) {
      for (std::int64_t n = 0; n < count; ++n)
        ghost[n * stride] = static_cast<std::decay_t<decltype(*ghost)>>(value(n));
    };
    const int layer = (first[axis] - wall.last_inside) * wall.outward;
    if (wall.kind == WallSegment::Kind::extrapolate) {
      const auto* last = at(first.with(axis, wall.last_inside));
      const auto* before = at(first.with(axis, wall.last_inside - wall.order * wall.outward));
      return fill(
          [&](std::int64_t n) { return wall.extrapolated(layer, last[n * stride], before[n * stride]); });
    }
    const auto* mirror = at(first.with(axis, wall.mirror_sum - first[axis]));
    const WallWeights* weights = &wall.weights_at(first[0], first[1], first[2]);
    if (layer == 0)
      return fill([&](std::int64_t n) {
        return WallSegment::on_wall(weights[n * weights_stride], mirror[n * stride]);
      });
    if (weights_stride == 0) {
      return fill(
          [&, w = *weights](std::int64_t n) { return WallSegment::reflected(w, mirror[n * stride]); });
    }
    fill([&](std::int64_t n) {
      return WallSegment::reflected(weights[n * weights_stride], mirror[n * stride]);
    });
  });
}

}  // namespace ashlar::detail
