// The points of one centring, seen as the cells of another grid: their control volumes.
#pragma once

#include <limits>

#include "ashlar/field/fab_array.hpp"

namespace ashlar::detail::staggered {

/// The sizes of control volumes, as fractions of a cell's. A wall cuts those of the points on it in half.
struct ControlVolumes {
  static constexpr int no_point = std::numeric_limits<int>::min();

  IntVect on_lo_wall = no_point;
  IntVect on_hi_wall = no_point;

  KOKKOS_FORCEINLINE_FUNCTION double width(int axis, const IntVect& point) const {
    return point[axis] == on_lo_wall[axis] || point[axis] == on_hi_wall[axis] ? 0.5 : 1.0;
  }
  KOKKOS_FORCEINLINE_FUNCTION double volume(const IntVect& point) const {
    return width(0, point) * width(1, point) * width(2, point);
  }
  /// Of the sides across `axis`.
  KOKKOS_FORCEINLINE_FUNCTION double area(int axis, const IntVect& point) const {
    return volume(point) / width(axis, point);
  }
};

/// Cell p of this grid is point p of the user's, and face p is the link from the point below. Each point is
/// there once, in the box that has the user's cell p, or on a high wall the cell below. So no value depends
/// on which box owns a shared point.
class PointGrid {
 public:
  PointGrid(const Layout& layout, IndexType type, const Geometry& geom);

  const Layout& user_layout() const { return user_layout_; }
  const Geometry& user_geometry() const { return user_geometry_; }
  IndexType type() const { return type_; }

  /// It matches the user's, so one launch can take fields on both.
  const Layout& layout() const { return layout_; }
  /// Flat axes are periodic in it.
  const Geometry& geometry() const { return geometry_; }
  const ControlVolumes& volumes() const { return volumes_; }

  /// Whether a link along `axis` is there to cross a wall, rather than to join two points.
  struct WallLinks {
    int axis;
    int lo;
    int hi;
    KOKKOS_FORCEINLINE_FUNCTION bool contain(const IntVect& link) const {
      return link[axis] == lo || link[axis] == hi;
    }
  };
  static WallLinks wall_links(const Geometry& geom, int axis);

  /// An Error unless the user's `field` is on the user's layout.
  void require_layout(const MultiFab& field, const std::string& name) const;

  /// From a user's field to one of this grid.
  static void load(MultiFab& points, const MultiFab& user);

  /// The other way, to every copy of each point: point p of `user` takes p + `shift`. `points` needs a ghost
  /// layer along each axis on which `user` has one more point.
  void store(MultiFab& user, MultiFab& points, const IntVect& shift = 0) const;

 private:
  Layout user_layout_;
  Geometry user_geometry_;
  IndexType type_;
  Geometry geometry_;
  Layout layout_;
  ControlVolumes volumes_;
};

/// `geom`'s cell sizes on `domain`, with flat axes periodic. Its positions mean nothing.
Geometry same_spacing(const Geometry& geom, const Box& domain);

}  // namespace ashlar::detail::staggered
