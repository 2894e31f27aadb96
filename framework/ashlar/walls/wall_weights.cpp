#include "ashlar/walls/wall_weights.hpp"

#include <algorithm>
#include <cmath>

#include "ashlar/core/error.hpp"
#include "ashlar/core/no_traps.hpp"
#include "ashlar/field/sampling.hpp"

namespace ashlar::detail {

/// Works out every layer's weights at each point of a wall.
struct WeighWall {
  static constexpr std::int64_t no_fault = std::numeric_limits<std::int64_t>::max();

  WallSamples::View a, b, c, order;
  const std::int64_t* inside;
  WallSide wall;
  int first_layer;
  int layers;
  std::int64_t points;
  WallWeights* weights;  // of layer 0
  std::int64_t* first_fault;

  KOKKOS_FUNCTION void operator()(std::int64_t point) const {
    const auto sample = [&](const WallSamples::View& values, std::int64_t at) {
      return Kokkos::isfinite(values[at]) ? values[at] : values[inside[at]];
    };
    const auto condition = [&](std::int64_t at) {
      return Robin{sample(a, at), sample(b, at), sample(c, at)};
    };
    const Robin here = condition(point);
    if (!here.is_finite()) return Kokkos::atomic_min(first_fault, point);
    const double chosen = first_layer < 0 ? sample(order, point) : -1;
    if (!Kokkos::isfinite(chosen)) return Kokkos::atomic_min(first_fault, point);
    if (first_layer < 0) weights[order_layer * points + point] = {chosen, 0};
    weights[point] = here.weights_on_wall();
    for (int layer = 1; layer <= layers; ++layer) {
      const double h = wall.distance_to_mirror(layer);
      const Robin sound = here.divisor(h) != 0 ? here : condition(inside[point]);
      if (!sound.is_finite() || sound.divisor(h) == 0) return Kokkos::atomic_min(first_fault, point);
      weights[layer * points + point] = chosen == fixed_order ? sound.weights_on_wall() : sound.weights(h);
    }
  }

  void launch_on_all() const {
    if constexpr (has_gpu) {
      using Policy = Kokkos::RangePolicy<Gpu, Kokkos::IndexType<std::int64_t>>;
      if (on_gpu()) return launch("ashlar::wall_weights", Policy(0, points), *this);
    }
    const int shares = state().threads;
    launch_shares("ashlar::wall_weights", [&](int share) {
      const NoTraps no_traps;  // A value that is not finite is replaced or reported.
      const WeighWall own = *this;
      for (std::int64_t n = points * share / shares; n < points * (share + 1) / shares; ++n) own(n);
    });
  }
};

RobinWeights::RobinWeights(const RobinWall& rule, const Formula* order, const WallSide& wall,
                           std::vector<Box> faces, int layers)
    : formulas_{rule.a, rule.b, rule.c},
      points_(wall, std::move(faces)),
      first_layer_(order != nullptr ? order_layer : 0),
      layers_(layers) {
  if (order != nullptr) formulas_.push_back(*order);
  in_space_ = order != nullptr || std::ranges::any_of(formulas_, &Formula::varies_in_space);
  steady_ = std::ranges::none_of(formulas_, &Formula::varies_in_time);
  device_ = {static_cast<std::size_t>(points() * (layers - first_layer_ + 1)), "ashlar::wall_weights"};
}

// On the host. An InputError unless it gives every ghost a value.
Robin RobinWeights::condition_at(std::int64_t point, double time) const {
  const RealVect position = points_.position(point);
  const IntVect index = points_.wall.wrapped(points_.index(point));
  const auto value_of = [&](const Formula& formula) {
    const double value = formula(position, time);
    if (!std::isfinite(value)) refuse_value(formula, value, index, position, time, "it must be finite");
    return value;
  };
  const Robin robin{value_of(formulas_[0]), value_of(formulas_[1]), value_of(formulas_[2])};
  if (first_layer_ < 0) value_of(formulas_[3]);
  for (int layer = 1; layer <= layers_; ++layer) {
    const double h = points_.wall.distance_to_mirror(layer);
    if (robin.divisor(h) != 0) continue;
    refuse_value(
        formulas_[0], robin.a, index, position, time,
        cat("with b = ", robin.b, " and a ghost ", h, " from its mirror, that determines no value").c_str());
  }
  return robin;
}

void RobinWeights::update_uniform(double time) {
  const Robin robin = condition_at(points_.nearest_inside(0), time);
  uniform_ = {robin.weights_on_wall()};
  for (int layer = 1; layer <= layers_; ++layer)
    uniform_.push_back(robin.weights(points_.wall.distance_to_mirror(layer)));
  device_.upload(uniform_);
}

void RobinWeights::reserve() {
  if (in_space_ && !*samples_) samples_->emplace(formulas_, points_);
}

void RobinWeights::update_each_point(double time, bool everything) {
  reserve();
  WallSamples& samples = **samples_;
  for (int n = 0; n < std::ssize(formulas_); ++n) {
    if (everything || formulas_[n].varies_in_time()) samples.update(n, points_, time);
  }
  const Buffer<std::int64_t> first_fault(std::vector{WeighWall::no_fault}, "ashlar::wall_fault");
  WeighWall{samples.view(0),   samples.view(1),
            samples.view(2),   first_layer_ < 0 ? samples.view(3) : WallSamples::View(),
            samples.inside(),  points_.wall,
            first_layer_,      layers_,
            points(),          device_.data() - first_layer_ * points(),
            first_fault.data()}
      .launch_on_all();
  std::int64_t fault = 0;
  copy_to_host(&fault, first_fault.data(), sizeof(fault));
  if (steady_) samples_->reset();
  if (fault == WeighWall::no_fault) return;
  condition_at(points_.nearest_inside(fault), time);
  throw InputError(cat(formulas_[0].name(), ": determines no value at ", points_.position(fault)));
}

void RobinWeights::update(double time) {
  if (current_ && steady_) return;
  const bool was_current = std::exchange(current_, false);
  if (in_space_) {
    update_each_point(time, !was_current);
  } else {
    update_uniform(time);
  }
  current_ = true;
}

void RobinWeights::attach(WallSegment& segment, int face) const {
  const Box& box = points_.faces[face];
  const WallSide& wall = points_.wall;
  segment.weights = device_.data() - first_layer_ * points();
  segment.origin = in_space_ ? points_.starts[face] : 0;
  std::int64_t stride = in_space_ ? 1 : 0;
  for (int axis = 0; axis < 3; ++axis) {
    segment.stride[axis] = axis == wall.axis ? wall.outward() * points() : stride;
    segment.origin -= segment.stride[axis] * box.lo()[axis];
    stride *= box.size()[axis];
  }
}

}  // namespace ashlar::detail
