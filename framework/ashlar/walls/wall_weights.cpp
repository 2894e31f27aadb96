#include "ashlar/walls/wall_weights.hpp"

#include <algorithm>
#include <cmath>

#include "ashlar/core/error.hpp"
#include "ashlar/core/no_traps.hpp"
#include "ashlar/field/sampling.hpp"

namespace ashlar::detail {

RobinWeights::RobinWeights(const RobinWall& rule, const WallSide& wall, std::vector<Box> faces, int layers)
    : wall_(wall),
      abc_{{{rule.a, {}}, {rule.b, {}}, {rule.c, {}}}},
      in_space_(rule.a.varies_in_space() || rule.b.varies_in_space() || rule.c.varies_in_space()),
      steady_(!rule.varies_in_time()),
      faces_(std::move(faces)),
      starts_{0},
      layers_(layers) {
  for (const Box& face : faces_) starts_.push_back(starts_.back() + face.num_points());
  device_ = {static_cast<std::size_t>(points() * (layers + 1)), "ashlar::wall_weights"};
}

IntVect RobinWeights::index_of(std::int64_t point) const {
  const auto face = std::upper_bound(starts_.begin(), starts_.end(), point) - starts_.begin() - 1;
  return nth_point(faces_[face], point - starts_[face]);
}

IntVect RobinWeights::nearest_inside(const IntVect& index) const {
  const Box domain = convert(wall_.geom.domain(), wall_.type);
  return max(domain.lo(), min(wall_.wrapped(index), domain.hi()));
}

void RobinWeights::sample(Samples& samples, double time) const {
  const auto evaluate = [&](const Formula& formula, std::int64_t first, std::int64_t end) {
    for (std::int64_t point = first; point < end; ++point) {
      IntVect index = index_of(point);
      double value = formula(wall_.position(index), time);
      if (!std::isfinite(value)) {
        // Where walls meet, ghosts lie past the wall's end, and a formula need not make sense there.
        index = nearest_inside(index);
        value = formula(wall_.position(index), time);
      }
      if (!std::isfinite(value))
        refuse_value(formula, value, index, wall_.position(index), time, "it must be finite");
      samples.values[point] = value;
    }
  };
  if (samples.formula.varies_in_space()) {
    samples.values.resize(starts_.back());
    share_formula(samples.formula, starts_.back(),
                  [&](const Formula& own, std::int64_t first, std::int64_t end) {
                    const NoTraps no_traps;  // A value that is not finite is replaced or reported.
                    evaluate(own, first, end);
                  });
  } else {
    samples.values.resize(1);
    evaluate(samples.formula, 0, 1);
  }
}

WallWeights RobinWeights::weights_for(std::int64_t point, int layer, double time) const {
  const Robin here{abc_[0][point], abc_[1][point], abc_[2][point]};
  if (layer == 0) return here.weights_on_wall();
  const double h = (2 * layer - 1 + wall_.type.nodal()[wall_.axis]) * wall_.geom.cell_size()[wall_.axis];
  if (here.divisor(h) != 0) return here.weights(h);
  const IntVect index = nearest_inside(index_of(point));
  const RealVect position = wall_.position(index);
  const Robin inside{abc_[0].formula(position, time), abc_[1].formula(position, time),
                     abc_[2].formula(position, time)};
  if (inside.divisor(h) == 0) {
    refuse_value(
        abc_[0].formula, inside.a, index, position, time,
        cat("with b = ", inside.b, " and a ghost ", h, " from its mirror, that determines no value").c_str());
  }
  return inside.weights(h);
}

void RobinWeights::update(double time) {
  if (current_ && steady_) return;
  const bool was_current = std::exchange(current_, false);
  for (Samples& samples : abc_) {
    if (!was_current || samples.formula.varies_in_time()) sample(samples, time);
  }
  std::vector<WallWeights> staged(on_gpu() ? device_.size() : 0);
  WallWeights* weights = on_gpu() ? staged.data() : device_.data();
  for (int layer = 0; layer <= layers_; ++layer) {
    for (std::int64_t point = 0; point < points(); ++point) *weights++ = weights_for(point, layer, time);
  }
  device_.upload(staged);
  current_ = true;
}

void RobinWeights::attach(WallSegment& segment, int face) const {
  const Box& box = faces_[face];
  segment.weights = device_.data();
  segment.origin = in_space_ ? starts_[face] : 0;
  std::int64_t stride = in_space_ ? 1 : 0;
  for (int axis = 0; axis < 3; ++axis) {
    segment.stride[axis] = axis == wall_.axis ? wall_.outward() * points() : stride;
    segment.origin -= segment.stride[axis] * box.lo()[axis];
    stride *= box.size()[axis];
  }
}

}  // namespace ashlar::detail
