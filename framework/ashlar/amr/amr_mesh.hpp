// A hierarchy of nested levels, and the regrid that makes them follow tags.
#pragma once

#include <functional>
#include <vector>

#include "ashlar/amr/block_set.hpp"
#include "ashlar/amr/field_level.hpp"
#include "ashlar/walls/walls.hpp"

namespace ashlar {

/// The work in a block of a level's cells, in any unit. Every rank must give the same value.
using BlockCost = std::function<double(int level, const Box& cells)>;

struct AmrOptions {
  int max_level = 0;
  int ratio = 2;   ///< 2 or 4; flat axes are not refined
  int block = 8;   ///< a level is a union of blocks of this many of its cells a side
  int buffer = 1;  ///< cells round a tag that are refined with it
  int nghost = 2;  ///< the most ghost layers that a field has, for which the levels leave room

  // These three never change which cells a level has.
  IntVect max_grid_size = std::numeric_limits<int>::max();
  std::vector<double> rank_weights{};  ///< each rank's share of a level; equal if there are none
  BlockCost cost{};
};

/// It holds no field. Every rank makes it, and changes it, alike.
class AmrMesh {
 public:
  /// Sets cells of `tags`, which start at 0, to anything else where `level` needs refining.
  using Tag = std::function<void(int level, FabArray<int>& tags)>;

  /// It starts with level 0, whose boxes cover the domain. Options that cannot nest are an InputError.
  AmrMesh(const Geometry& geom, const Layout& layout, AmrOptions options);

  const AmrOptions& options() const { return options_; }

  /// It is 1 along a flat axis.
  IntVect ratio() const { return 1 + geoms_[0].reach(options_.ratio - 1); }

  /// Those that exist now. None is empty.
  int num_levels() const { return static_cast<int>(layouts_.size()); }
  const Layout& layout(int level) const;

  /// These two serve any level up to `max_level`.
  const Geometry& geometry(int level) const;
  Walls walls(int level, const Walls& of_level_0) const;

  /// `fields` has one for each level.
  std::vector<FieldLevel> levels(const std::vector<MultiFab>& fields) const;

  /// Chooses the levels above `base` anew, from tags on those that exist, so it adds one level at most. Tags
  /// too near the edge of `base` are passed over. With `only_adds`, the levels keep the blocks that they
  /// have. Returns whether any level changed. Collective.
  bool regrid(int base, const Tag& tag, bool only_adds = false);

  /// Shares each level above 0 anew if, by AmrOptions::cost, that takes a tenth or more off its busiest rank.
  /// Its cells stay the same. A level that is not whole blocks stays. Returns whether any level moved.
  bool rebalance();

  /// Gives `level` the cells of `boxes`, and drops the levels above it. They must hold whole coarse cells,
  /// and lie in the level below with room for their ghosts. If they are whole blocks, they are merged and
  /// shared as by a regrid. With no boxes, it drops `level` too.
  void set_cells(int level, const BoxArray& boxes);

 private:
  detail::BlockGrid grid(int level) const;
  detail::Nesting nesting_on(int level) const;
  Layout layout_for(int level, const detail::BlockSet& blocks) const;
  bool is_whole_blocks(int level) const;
  double imbalance(int level, const Layout& layout) const;

  AmrOptions options_;
  std::vector<Geometry> geoms_;
  std::vector<Layout> layouts_;
  std::vector<detail::BlockSet> blocks_;  // those that each level wholly covers; none are kept for level 0
};

namespace detail {

/// An Error that names `caller` unless `field` is on `level`, and of `type`.
void require_on_level(const AmrMesh& mesh, int level, const MultiFab& field, const char* caller,
                      IndexType type = {});

void require_on_levels(const AmrMesh& mesh, const std::vector<MultiFab>& fields, const char* caller,
                       IndexType type = {});

}  // namespace detail
}  // namespace ashlar
