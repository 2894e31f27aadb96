// Turns a Robin condition's formulas into the weights that kernels apply.
#pragma once

#include <array>
#include <vector>

#include "ashlar/walls/ghost_rule.hpp"
#include "ashlar/walls/walls.hpp"

namespace ashlar::detail {

/// The weights of one condition on one side, for all of a rank's boxes. They are stored a layer at a time,
/// with one entry a layer if nothing varies along the wall.
class RobinWeights {
 public:
  /// `faces` are the wall's points in line with each box, one point thick. Layers run from 0 to `layers`.
  RobinWeights(const RobinWall& rule, const WallSide& wall, std::vector<Box> faces, int layers);

  /// Evaluates what has changed since the last call, and sends it to the device.
  void update(double time);

  bool varies_in_space() const { return in_space_; }
  bool is_steady() const { return steady_; }

  /// One layer's weights, if they do not vary at all.
  WallWeights of_layer(int layer) const { return weights_for(0, layer, 0); }

  /// Points `segment` at the weights of face `face`.
  void attach(WallSegment& segment, int face) const;

 private:
  struct Samples {
    Formula formula;
    std::vector<double> values;  // one, or one a point
    double operator[](std::int64_t point) const { return values[values.size() == 1 ? 0 : point]; }
  };

  std::int64_t points() const { return in_space_ ? starts_.back() : 1; }
  void sample(Samples& samples, double time) const;
  WallWeights weights_for(std::int64_t point, int layer, double time) const;
  IntVect index_of(std::int64_t point) const;
  IntVect nearest_inside(const IntVect& index) const;

  WallSide wall_;
  std::array<Samples, 3> abc_;
  bool in_space_;
  bool steady_;
  std::vector<Box> faces_;
  std::vector<std::int64_t> starts_;  // of each face among the points, and then their number
  int layers_;
  bool current_ = false;  // the last update succeeded
  Buffer<WallWeights> device_;
};

}  // namespace ashlar::detail
