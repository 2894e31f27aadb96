// The blocks that make up a level, and the set operations that nest levels. Index work only.
#pragma once

#include <vector>

#include "ashlar/mesh/geometry.hpp"

namespace ashlar::detail {

/// The blocks from `first` to `last` along x, in one row.
struct BlockRun {
  int k, j, first, last;

  Box box() const { return {{first, j, k}, {last, j, k}}; }
  // nvcc does not define the == that <=> implies.
  friend bool operator==(const BlockRun&, const BlockRun&) = default;
  friend auto operator<=>(const BlockRun&, const BlockRun&) = default;
};

/// A level's domain, cut into blocks of `size` cells.
struct BlockGrid {
  Geometry geom;
  IntVect size;

  /// Appends the blocks that hold any of `cells`. Those wrap round periodic axes, and are cut off at walls.
  void add_blocks_of(const Box& cells, std::vector<BlockRun>& runs) const;
};

class BlockSet {
 public:
  BlockSet() = default;

  /// The runs may overlap, and be in any order.
  explicit BlockSet(std::vector<BlockRun> runs);

  /// In memory order. No two overlap or touch.
  const std::vector<BlockRun>& runs() const { return runs_; }
  bool empty() const { return runs_.empty(); }
  std::int64_t count() const;
  bool contains(const BlockRun& run) const;

  friend bool operator==(const BlockSet&, const BlockSet&) = default;

 private:
  std::vector<BlockRun> runs_;
};

/// How one level must lie in the one below: with `margin` coarse cells to spare, except at walls.
struct Nesting {
  BlockGrid coarse;
  IntVect ratio;
  IntVect margin;

  /// Appends the coarse blocks that a run of fine ones needs.
  void add_support(const BlockRun& fine, std::vector<BlockRun>& runs) const {
    coarse.add_blocks_of(grow(coarsen(refine(fine.box(), coarse.size), ratio), margin), runs);
  }

  /// The blocks of `fine` that have their support in `below`.
  BlockSet nested_part(const BlockSet& fine, const BlockSet& below) const;
};

}  // namespace ashlar::detail
