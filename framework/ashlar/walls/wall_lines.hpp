// Applies a built-in wall condition on the CPU, a line of ghosts at a time.
#pragma once

#include "ashlar/index/box_pieces.hpp"
#include "ashlar/walls/ghost_rule.hpp"

namespace ashlar::detail {

/// `at(index)` is a point's address, and rows are `row` apart.
template <class At>
void fill_wall_lines(const WallSegment& segment, const Box& ghosts, std::int64_t row, const At& at) {
  const WallSegment wall = segment;
  const int axis = wall.axis;
  const int along = axis == 0 ? 1 : 0;
  const std::int64_t stride = axis == 0 ? row : 1;
  const std::int64_t weights_stride = wall.stride[along];
  const std::int64_t count = ghosts.size()[along];
  for_each_point(slice(ghosts, along, ghosts.lo()[along], ghosts.lo()[along]), [&](const IntVect& first) {
    const int layer = wall.layer(first[axis]);
    auto* const ghost = at(first);
    const auto* const source = at(first.with(axis, wall.source(first[axis])));
    // Each call is a loop of its own, without the branches that are settled by then.
    const auto fill = [&](const auto* second, const auto& weights) {
      for (std::int64_t n = 0; n < count; ++n) {
        ghost[n * stride] = static_cast<std::decay_t<decltype(*ghost)>>(
            wall.value(layer, [&] { return weights(n); }, source[n * stride], second[n * stride]));
      }
    };
    if (!wall.mirrors)
      return fill(at(first.with(axis, wall.second_source())), [](std::int64_t) { return WallWeights{}; });
    const WallWeights* weights = &wall.weights_at(first[0], first[1], first[2]);
    if (layer != 0 && weights_stride == 0) return fill(source, [w = *weights](std::int64_t) { return w; });
    fill(source, [&](std::int64_t n) { return weights[n * weights_stride]; });
  });
}

}  // namespace ashlar::detail
