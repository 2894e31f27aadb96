// Fills the ghosts beyond a field's walls.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ashlar/field/fab_array.hpp"
#include "ashlar/kernel/work_table.hpp"
#include "ashlar/runtime/agreements.hpp"
#include "ashlar/walls/wall_weights.hpp"

namespace ashlar::detail {

/// Axes go in the order x, y, z, each over the ghosts that the exchange and the earlier axes have filled, so
/// edges and corners take the later axis's condition.
class WallPlan {
 public:
  /// From the layout's cache.
  static std::shared_ptr<WallPlan> get(const FieldShape& shape, const Walls& walls,
                                       const FillOptions& options);

  /// It fills at most `depth` layers beyond a wall, however wide the ghosts are along it. A `twin` is a plan
  /// with the same other arguments, for another time. The two share all that does not vary in time.
  WallPlan(const FieldShape& shape, const Walls& walls, const FillOptions& options,
           int depth = std::numeric_limits<int>::max(), const WallPlan* twin = nullptr);

  /// Allocates what the conditions that vary in time keep, and evaluates nothing. Collective.
  void reserve();

  /// Evaluates the conditions that do not vary in time, so that their faults show early. Collective.
  void prepare();

  /// Brings the weights to `time`. Collective.
  void update(double time);

  /// Updates, then fills. The other ghosts must be current.
  template <class T>
  void fill(const Storage<T>& field, double time);

  /// Does what `fill` does to the valid points that lie on a wall, and leaves the ghosts alone. Collective.
  void set_wall_points(const Storage<double>& field, double time);

  /// In device memory, and indexed by `wall_segment_index`.
  const WallSegment* segments() const { return segments_.data(); }

  /// Bit 2 axis + side is clear if this rank's part of that wall has one Robin condition for each component.
  unsigned varying_sides() const { return varying_sides_; }

  /// The weights of those conditions for layers 1 to `layers`, in the order of one box's segments. Call
  /// `update` first.
  std::vector<WallWeights> uniform_weights(int layers) const;

  bool varies_in_time() const { return varies_in_time_; }

 private:
  struct CustomFill {
    WallRule rule;
    WallSide wall;
    int comp;
    std::vector<Region> ghosts;
  };

  // Ghosts that depend on none of each other. There are several to an axis only if they are wider than the
  // domain.
  struct Wave {
    std::vector<Region> regions;
    WorkTable table;
    std::vector<Region> split_regions;  // whose rule differs from point to point
    WorkTable split_table;
    std::vector<CustomFill> custom;
  };

  void add_side(const FieldShape& shape, const FillOptions& options, const WallRule& rule,
                const WallSide& wall, int comp, std::vector<WallSegment>& segments, std::vector<Wave>& waves,
                const WallPlan* twin);

  Comm comm_;
  Agreements& agreements_;
  CacheKey topic_;  // the same for every plan that evaluates the same formulas at the same points
  std::vector<std::shared_ptr<RobinWeights>> weights_;
  std::vector<int> weights_of_;  // for each of one box's segments, a place in weights_, or -1
  int depth_;
  unsigned varying_sides_ = 0;
  Buffer<WallSegment> segments_;
  std::vector<Wave> waves_;
  std::vector<WorkTable> wall_points_;  // for each walled axis that the field is nodal across
  bool varies_in_time_ = false;
  std::optional<double> time_;  // of the weights, if they have been evaluated
};

}  // namespace ashlar::detail
