// The walls of a pass of several steps, at the time of each step.
#pragma once

#include <memory>
#include <vector>

#include "ashlar/field/storage.hpp"
#include "ashlar/stencil/pass.hpp"

namespace ashlar::detail {

class WallPlan;

class PassWalls {
 public:
  /// For passes of up to `steps` steps. Evaluates what does not vary in time. Collective.
  PassWalls(const FieldShape& field, const Walls& walls, int radius, int steps);

  /// Brings the walls to `pass.times`, and sets the members of `pass` that tell of them. Collective.
  void update(Pass& pass);

  /// It fills what the first step reads.
  WallPlan& first() const { return *plans_.front(); }

 private:
  int radius_;
  std::vector<std::shared_ptr<WallPlan>> plans_;  // one for each step, or one for all if they are steady
  std::vector<WallWeights> uniform_;
};

}  // namespace ashlar::detail
