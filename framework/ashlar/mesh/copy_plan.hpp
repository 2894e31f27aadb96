// What one rank must copy, send and receive to move data between two sets of boxes. Index work only.
#pragma once

#include <vector>

#include "ashlar/mesh/cover.hpp"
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

/// Sends and receives are sorted by peer, and then in an order that both ends agree on.
struct CopyPlan {
  std::vector<Copy> local;
  std::vector<Copy> sends;
  std::vector<Copy> receives;
};

struct Placement {
  const BoxArray& boxes;
  const DistributionMapping& owners;
};

/// Which of each box's points take part at one end of a transfer.
struct Points {
  bool owned = false;       ///< only those that it owns, so that the boxes together hold each point once
  IntVect ghosts{};         ///< or else its valid points, and these layers round them
  bool faces_only = false;  ///< less the ghosts that are outside the box on two or three axes
};

struct CopyRule {
  IndexType type;
  IntVect period;  ///< 0 on an axis that does not wrap
  Points from;
  Points to;
  bool in_place = false;  ///< source and destination are one field, so no point is copied to itself
};

/// A copy from each source point to each destination point at the same place, or whole periods away. If the
/// source's points are `owned`, each destination point has one source at most, so no two copies race. The
/// boxes at an `owned` end must lie within one period.
CopyPlan plan_copy(const Placement& src, const Placement& dst, const CopyRule& rule, int rank);

/// The order of copies that does not depend on who owns the boxes.
bool canonical_order(const Copy& a, const Copy& b);

}  // namespace ashlar::detail
