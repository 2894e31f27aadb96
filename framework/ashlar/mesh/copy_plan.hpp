// What one rank must copy, send and receive to move data between two sets of boxes. Index work only.
#pragma once

#include <vector>

#include "ashlar/mesh/distribution_mapping.hpp"

namespace ashlar::detail {

/// Point p of `region` in box `dst` takes the value at p - shift in box `src`.
struct Copy {
  int src = 0;
  int dst = 0;
  Box region;
  IntVect shift;
  int peer = 0;  ///< the rank at the other end
};

/// Each list is sorted by peer, and then in an order that both ends agree on.
struct CopyPlan {
  std::vector<Copy> local;
  std::vector<Copy> sends;
  std::vector<Copy> receives;
};

struct Placement {
  const BoxArray& boxes;
  const DistributionMapping& owners;
};

struct CopyRule {
  IndexType type;
  IntVect ghosts;           ///< layers to fill round each destination box
  IntVect period;           ///< 0 on an axis that does not wrap
  bool faces_only = false;  ///< leave out ghosts that are outside their box on two or three axes
  bool in_place = false;    ///< source and destination are one field, so no point is copied to itself
};

/// Every destination point takes its value from the one source point that owns it. The boxes must lie
/// within one period.
CopyPlan plan_copy(const Placement& src, const Placement& dst, const CopyRule& rule, int rank);

/// The same copies the other way.
CopyPlan reversed(const CopyPlan& plan);

/// The order of copies that does not depend on who owns the boxes.
bool canonical_order(const Copy& a, const Copy& b);

/// The points of centring `type` that box `index` owns. Of all the places that hold one point, the owner is
/// in the box of lowest index, and is the first there in memory.
std::vector<Box> owned_points(const BoxArray& boxes, int index, IndexType type, const IntVect& period);

/// The points of `region` that lie in no box, nor in any periodic image of one.
std::vector<Box> uncovered_points(const BoxArray& boxes, const Box& region, const IntVect& period);

}  // namespace ashlar::detail
