// Gives a level values from the one below: its ghosts, all of its cells, or those that a regrid has added.
#pragma once

#include "ashlar/amr/amr_mesh.hpp"
#include "ashlar/amr/interpolation.hpp"

// All are collective. Interpolation is conservative and linear, with limited slopes, and it reads one layer
// of the coarse field's ghosts. `walls` are those of level 0.
namespace ashlar {

/// The level below, at one time, or `fraction` of the way from `start` to `end`. Their ghosts must be filled.
class CoarseData {
 public:
  CoarseData(const MultiFab& field) : CoarseData(field, field, 0) {}
  CoarseData(const MultiFab& start, const MultiFab& end, double fraction)
      : ends_{fraction == 1 ? &end : &start, &end, fraction == 1 ? 0 : fraction} {}

 private:
  friend struct detail::Access;
  struct Ends {
    const MultiFab* start;
    const MultiFab* end;
    double fraction;
  };
  const Ends& data() const { return ends_; }

  Ends ends_;
};

/// Fills all ghosts of `field`, on a level above 0: from its own boxes, from `coarse`, and beyond the walls.
void fill_patch(const AmrMesh& mesh, int level, MultiFab& field, const CoarseData& coarse, const Walls& walls,
                double time);

/// The same for a field on every level, when all are at one time.
void fill_patch(const AmrMesh& mesh, std::vector<MultiFab>& levels, const Walls& walls, double time);

/// Sets the valid cells of `field`, on a level above 0.
void interpolate(const AmrMesh& mesh, int level, MultiFab& field, const CoarseData& coarse);

/// After a regrid, moves a field to the mesh's levels. Cells that a level had keep their values, and new ones
/// are interpolated. What a level loses is dropped, so average down first. The ghosts are left unfilled.
void remake_levels(const AmrMesh& mesh, std::vector<MultiFab>& levels, const Walls& walls, double time);

namespace detail {

using Interpolator = std::function<void(const InterpolationPass&)>;

/// Holds what the fine end of a link needs of a CoarseData.
class FetchedCoarse {
 public:
  FetchedCoarse(LevelLink& link, const CoarseData& coarse);
  const CoarseValues& values() const { return values_; }

 private:
  LevelLink::Fetched start_, end_;
  CoarseValues values_;
};

/// Interpolation onto a level from the one below, which has the geometry `geom`.
struct FromBelow {
  CoarseData coarse;
  const Geometry& geom;
  IntVect ratio;
  Interpolator interpolator = interpolate_any_state;

  LevelPair pair_with(const Layout& fine) const {
    return {Access::data(coarse).start->layout(), fine, geom, ratio};
  }
  void set(MultiFab& fine, LevelLink& link) const;

  /// Those that no box of the level covers, within the walls.
  void set_ghosts(MultiFab& fine) const;

  /// A field like the coarse one on `layout`, with the values of `old` where that has any.
  MultiFab remade(const Layout& layout, const MultiFab* old) const;
};

}  // namespace detail
}  // namespace ashlar
