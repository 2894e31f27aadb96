// What `fill_boundary` would give at a few points on or just beyond the walls, without filling the field.
#pragma once

#include <span>
#include <vector>

#include "ashlar/field/sites.hpp"
#include "ashlar/walls/walls.hpp"

namespace ashlar::detail {

/// Whether a wall may decide the value at `index`: it is a ghost beyond one, or a point on one.
bool is_set_by_wall(const Geometry& geom, IndexType type, const IntVect& index);

/// The few cells that those points depend on, as a small field that each rank holds whole. It is filled by
/// `fill_boundary` itself, so it knows nothing of the kinds of condition.
class WallPatch {
 public:
  /// `targets` are at most one layer beyond the walls, and inside the domain along other axes.
  WallPatch(const FieldShape& shape, const Geometry& geom, const std::vector<IntVect>& targets);

  /// The points of the field that it needs.
  const std::vector<Site>& sources() const { return sources_; }

  /// The targets' values from the sources', both in the order of `read_sites`. Collective.
  template <class T>
  std::vector<T> fill(const Walls& walls, double time, Components comps, std::span<const T> values) const;

 private:
  Layout layout() const;

  const FieldShape& shape_;
  std::vector<Box> blocks_;
  std::vector<Site> sources_;  // in the field
  std::vector<Site> copies_;   // of those, in the blocks
  std::vector<Site> targets_;  // in the blocks
};

}  // namespace ashlar::detail
