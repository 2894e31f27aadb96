// Turns a Robin condition's formulas into the weights that kernels apply.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ashlar/walls/ghost_rule.hpp"
#include "ashlar/walls/wall_samples.hpp"

namespace ashlar::detail {

/// The weights of one condition on one side, for all of a rank's boxes. They are stored a layer at a time,
/// with one entry a layer if nothing varies along the wall.
class RobinWeights {
 public:
  /// `faces` are the wall's points in line with each box, one point thick. Layers run from 0 to `layers`. The
  /// `order` of a split wall, if there is one, becomes the scale of layer `order_layer`.
  RobinWeights(const RobinWall& rule, const Formula* order, const WallSide& wall, std::vector<Box> faces,
               int layers);

  /// Works in the same memory as `other`, which is of the same condition and points. Call it first.
  void share_samples(const RobinWeights& other) { samples_ = other.samples_; }

  /// Allocates what `update` works in. It is kept if the condition varies in time.
  void reserve();

  /// Evaluates what has changed since the last call. Expressions are evaluated where kernels run.
  void update(double time);

  bool varies_in_space() const { return in_space_; }
  bool is_steady() const { return steady_; }

  /// One layer's weights, if they do not vary at all.
  WallWeights of_layer(int layer) const { return uniform_[layer]; }

  /// Points `segment` at the weights of face `face`.
  void attach(WallSegment& segment, int face) const;

 private:
  std::int64_t points() const { return in_space_ ? points_.size() : 1; }
  void update_uniform(double time);
  void update_each_point(double time, bool everything);
  Robin condition_at(std::int64_t point, double time) const;

  std::vector<Formula> formulas_;  // a, b, c and any order
  WallPoints points_;
  bool in_space_;
  bool steady_;
  int first_layer_;
  int layers_;
  bool current_ = false;  // the last update succeeded
  std::vector<WallWeights> uniform_;
  std::shared_ptr<std::optional<WallSamples>> samples_ = std::make_shared<std::optional<WallSamples>>();
  Buffer<WallWeights> device_;
};

}  // namespace ashlar::detail
