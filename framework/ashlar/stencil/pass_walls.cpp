#include "ashlar/stencil/pass_walls.hpp"

#include "ashlar/runtime/timing.hpp"
#include "ashlar/walls/wall_plan.hpp"

namespace ashlar::detail {

PassWalls::PassWalls(const FieldShape& field, const Walls& walls, int radius, int steps) : radius_(radius) {
  const FillOptions fill{Components::range(0, field.ncomp), false, walls.geometry().reach(radius * steps)};
  do {
    plans_.push_back(
        std::make_shared<WallPlan>(field, walls, fill, radius, plans_.empty() ? nullptr : &first()));
    plans_.back()->reserve();
    plans_.back()->prepare();
  } while (first().varies_in_time() && std::ssize(plans_) < steps);
}

void PassWalls::update(Pass& pass) {
  const InPhase phase(Phase::exchange, "ashlar::pass_walls");
  uniform_.clear();
  for (int step = 0; step < pass.steps; ++step) {
    WallPlan& plan = *plans_[step % plans_.size()];
    if (plan.varies_in_time()) plan.update(pass.times[step]);
    pass.walls[step] = plan.segments();
    const std::vector<WallWeights> weights = plan.uniform_weights(radius_);
    uniform_.insert(uniform_.end(), weights.begin(), weights.end());
  }
  // Only CPU ranks go on to fill with it, so all must have agreed on its values last.
  first().update(pass.times[0]);
  pass.uniform_walls = uniform_.data();
}

}  // namespace ashlar::detail
