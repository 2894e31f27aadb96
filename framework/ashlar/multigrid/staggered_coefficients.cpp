#include "ashlar/multigrid/staggered_coefficients.hpp"

#include <cmath>

#include "ashlar/field/fused.hpp"
#include "ashlar/multigrid/intake.hpp"
#include "ashlar/multigrid/staggered_multigrid.hpp"

namespace ashlar::detail::staggered {
namespace {

constexpr const char* coefficients_label = "ashlar::staggered_coefficients";

void require_coefficient(const PointGrid& grid, const MultiFab& field, const std::string& name,
                         IndexType own) {
  require(field.type() == own || field.type() == IndexType::cell(), "StaggeredMultigrid: ", name, " is on ",
          field.type(), "; for unknowns on ", grid.type(), " it must be on ", own,
          own == IndexType::cell() ? "" : " or on cells");
  grid.require_layout(field, name);
  multigrid::require_allowed(field, "StaggeredMultigrid: " + name);
}

// The mean of a value and those below it on the axes `across`, of those that are within `bounds`.
struct MeanAcross {
  IntVect across;
  Box bounds;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& out,
                                  const Array4<const double>& in) const {
    const auto at = [&](int x, int y, int z) { return in(max(bounds.lo(), min({x, y, z}, bounds.hi()))); };
    const auto along_x = [&](int y, int z) { return 0.5 * at(i - across[0], y, z) + 0.5 * at(i, y, z); };
    const auto along_y = [&](int z) { return 0.5 * along_x(j - across[1], z) + 0.5 * along_x(j, z); };
    out(i, j, k) = 0.5 * along_y(k - across[2]) + 0.5 * along_y(k);
  }
};

// Sets `out` to the user's `field`. One on cells is averaged along the axes `across`.
void average_across(const PointGrid& grid, MultiFab& out, const MultiFab& field, IntVect across) {
  const Geometry& geom = grid.user_geometry();
  across = field.type() == IndexType::cell() ? across * geom.reach(1) : 0;
  const Box bounds = grow(convert(geom.domain(), field.type()), min(Periodicity(geom).period(), across));
  const MeanAcross mean{across, bounds};
  if (across == 0) return ParallelFor(std::tie(out, field), mean, coefficients_label);
  MultiFab cells = MultiFab::scratch(grid.user_layout(), 1, across);
  cells.copy_from(field, 0, 0, 1);
  cells.fill_boundary(geom);
  ParallelFor(std::tie(out, std::as_const(cells)), mean, coefficients_label);
}

struct TimesVolume {
  ControlVolumes volumes;
  double factor;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& values) const {
    values(i, j, k) *= factor * volumes.volume({i, j, k});
  }
};

struct TimesArea {
  ControlVolumes volumes;
  int axis;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& links) const {
    links(i, j, k) *= volumes.area(axis, {i, j, k});
  }
};

// From a B that is centred in the user's cells along the axis.
struct LinkFromLayers {
  PointGrid::WallLinks walls;
  Box cells;
  bool is_nodal;  // A link then lies in one cell, and otherwise in halves of two.

  KOKKOS_FUNCTION static double harmonic_mean(double one, double other) {
    const double least = Kokkos::min(one, other);
    return least > 0 ? least * (2 / (1 + least / Kokkos::max(one, other))) : 0;
  }

  // A wall's flux is B times a given gradient, so the nearest B would leave it only first order. The minmod
  // slope is 0 beside a jump, and the bound keeps the result positive.
  KOKKOS_FUNCTION double on_wall(const IntVect& cell, const IntVect& inward,
                                 const Array4<const double>& layers) const {
    const double nearest = layers(cell);
    if (cells.size()[walls.axis] < 3) return nearest;
    const double first = nearest - layers(cell + inward);
    const double second = layers(cell + inward) - layers(cell + 2 * inward);
    if ((first > 0) != (second > 0)) return nearest;
    const double slope = Kokkos::min(nearest, Kokkos::min(Kokkos::fabs(first), Kokkos::fabs(second)));
    return nearest + Kokkos::copysign(slope, first) / 2;
  }

  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& links,
                                  const Array4<const double>& layers) const {
    const IntVect link(i, j, k);
    const int axis = walls.axis;
    const IntVect step = IntVect::unit(axis);
    if (link[axis] == walls.lo) {
      links(link) = on_wall(link, step, layers);
    } else if (link[axis] == walls.hi) {
      links(link) = on_wall(link.with(axis, cells.hi()[axis]), -step, layers);
    } else {
      links(link) = is_nodal ? layers(link - step) : harmonic_mean(layers(link - step), layers(link));
    }
  }
};

// From a B that is on the links already. `low_sides` gives a periodic axis's high end the low one's value.
struct LinkAsGiven {
  PointGrid::WallLinks walls;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& links,
                                  const Array4<const double>& low_sides,
                                  const Array4<const double>& given) const {
    links(i, j, k) = walls.contain({i, j, k}) ? given(i, j, k) : low_sides(i, j, k);
  }
};

void set_links(const PointGrid& grid, MultiFab& links, const MultiFab& given, int axis) {
  const IntVect nodal = grid.type().nodal();
  const PointGrid::WallLinks walls = PointGrid::wall_links(grid.geometry(), axis);
  MultiFab layers = MultiFab::scratch(grid.layout(), 1, 2 * IntVect::unit(axis));
  average_across(grid, layers, given, nodal.with(axis, 0));
  layers.fill_boundary(grid.geometry());
  if (given.type().nodal()[axis] != 0)
    return ParallelFor(std::tie(links, std::as_const(layers), given), LinkAsGiven{walls}, coefficients_label);
  const LinkFromLayers kernel{walls, grid.user_geometry().domain(), nodal[axis] != 0};
  ParallelFor(std::tie(links, std::as_const(layers)), kernel, coefficients_label);
}

}  // namespace

Coefficients coefficients_on(const PointGrid& grid, const EllipticOperator& op, bool store) {
  multigrid::require_allowed(op, "StaggeredMultigrid");
  const Geometry& geom = grid.user_geometry();
  if (op.a_cells != nullptr) require_coefficient(grid, *op.a_cells, "a_cells", grid.type());
  store = store || op.a_cells != nullptr;
  for (int axis = 0; axis < 3; ++axis) {
    if (op.b_faces[axis] == nullptr || geom.is_flat(axis)) continue;
    require_coefficient(grid, *op.b_faces[axis], cat("b_faces[", axis, "]"),
                        StaggeredMultigrid::midpoints(grid.type(), axis));
    store = true;
  }
  Coefficients result{op.a, op.b, {}, {}};
  if (!store) return result;

  MultiFab& sinks = result.sinks.emplace(MultiFab::scratch(grid.layout(), 1, 0));
  op.a_cells != nullptr ? average_across(grid, sinks, *op.a_cells, grid.type().nodal()) : sinks.set(1);
  ParallelFor(sinks, TimesVolume{grid.volumes(), op.a}, coefficients_label);
  for (int axis = 0; axis < 3; ++axis) {
    if (geom.is_flat(axis)) continue;
    MultiFab& links =
        result.links[axis].emplace(MultiFab::scratch(grid.layout(), 1, 0, IndexType::face(axis)));
    op.b_faces[axis] != nullptr ? set_links(grid, links, *op.b_faces[axis], axis) : links.set(1);
    ParallelFor(links, TimesArea{grid.volumes(), axis}, coefficients_label);
  }
  return result;
}

}  // namespace ashlar::detail::staggered
