// The ghost exchange between two single steps, of which the first step does most itself.
#pragma once

#include "ashlar/exchange/exchange.hpp"
#include "ashlar/field/storage.hpp"
#include "ashlar/stencil/ghost_targets.hpp"

namespace ashlar::detail {

/// Copying the sides of small boxes in a launch of its own costs a GPU two thirds as much as the step. So the
/// step writes each copy that is of a whole face, edge or corner, and stays on the rank.
class StepExchange {
 public:
  /// For `width` layers of the ghosts of any field shaped like `field`.
  StepExchange(const Storage<double>& field, const Geometry& geom, const IntVect& width);

  const GhostTargets& targets() const { return targets_; }

  /// The copies that the step leaves. Its messages are those of `fill_boundary`.
  Exchange& rest() { return *rest_; }

 private:
  Buffer<GhostTarget> table_;
  GhostTargets targets_;
  std::unique_ptr<Exchange> rest_;
};

}  // namespace ashlar::detail
