#include "ashlar/multigrid/staggered_grid.hpp"

#include "ashlar/field/fused.hpp"
#include "ashlar/walls/walls.hpp"

namespace ashlar::detail::staggered {
namespace {

struct CopyShifted {
  IntVect shift;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& to,
                                  const Array4<const double>& from) const {
    to(i, j, k) = from(IntVect(i, j, k) + shift);
  }
};

Box with_high_wall_points(const Box& cells, IndexType type, const Geometry& geom) {
  IntVect hi = cells.hi();
  for (int axis = 0; axis < 3; ++axis) {
    if (has_walls(geom, axis) && hi[axis] == geom.domain().hi()[axis]) hi[axis] += type.nodal()[axis];
  }
  return {cells.lo(), hi};
}

Layout layout_of_points(const Layout& layout, IndexType type, const Geometry& geom) {
  if (with_high_wall_points(geom.domain(), type, geom) == geom.domain()) return layout;
  std::vector<Box> boxes;
  boxes.reserve(layout.boxes().size());
  for (const Box& cells : layout.boxes()) boxes.push_back(with_high_wall_points(cells, type, geom));
  return matching_layout(layout, BoxArray(std::move(boxes)));
}

}  // namespace

Geometry same_spacing(const Geometry& geom, const Box& domain) {
  RealVect lengths;
  std::array<bool, 3> periodic{};
  for (int axis = 0; axis < 3; ++axis) {
    lengths[axis] = domain.size()[axis] * geom.cell_size()[axis];
    periodic[axis] = !has_walls(geom, axis);
  }
  return {domain, {0, 0, 0}, lengths, periodic};
}

PointGrid::PointGrid(const Layout& layout, IndexType type, const Geometry& geom)
    : user_layout_(layout),
      user_geometry_(geom),
      type_(type),
      geometry_(same_spacing(geom, with_high_wall_points(geom.domain(), type, geom))),
      layout_(layout_of_points(layout, type, geom)) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!has_walls(geom, axis) || type.nodal()[axis] == 0) continue;
    volumes_.on_lo_wall[axis] = geometry_.domain().lo()[axis];
    volumes_.on_hi_wall[axis] = geometry_.domain().hi()[axis];
  }
}

PointGrid::WallLinks PointGrid::wall_links(const Geometry& geom, int axis) {
  if (!has_walls(geom, axis)) return {axis, ControlVolumes::no_point, ControlVolumes::no_point};
  return {axis, geom.domain().lo()[axis], geom.domain().hi()[axis] + 1};
}

void PointGrid::require_layout(const MultiFab& field, const std::string& name) const {
  require(field.layout() == user_layout_, "StaggeredMultigrid: ", name,
          " is not on the solver's layout; use copy_from first");
}

void PointGrid::load(MultiFab& points, const MultiFab& user) {
  ParallelFor(std::tie(points, user), CopyShifted{0}, "ashlar::staggered_load");
}

void PointGrid::store(MultiFab& user, MultiFab& points, const IntVect& shift) const {
  points.fill_boundary(geometry_, {.width = type_.nodal()});
  ParallelFor(std::tie(user, std::as_const(points)), CopyShifted{shift}, "ashlar::staggered_store");
}

}  // namespace ashlar::detail::staggered
