#include "ashlar/walls/probe.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "ashlar/walls/wall_patch.hpp"

namespace ashlar {
namespace detail {
namespace {

// The points round a position: one along an axis where the position is level with it, and otherwise two.
struct Bracket {
  Box corners;
  RealVect weights;  // of the upper ones

  // Takes the corners' values in memory order, `stride` apart.
  template <class T>
  double interpolate(const T* values, int stride) const {
    std::array<double, 8> line{};
    auto count = static_cast<int>(corners.num_points());
    for (int n = 0; n < count; ++n) line[n] = values[n * stride];
    for (int axis = 0; axis < 3; ++axis) {
      if (corners.size()[axis] == 1) continue;
      count /= 2;
      for (int n = 0; n < count; ++n) {
        const double a = line[2 * n];
        const double b = line[2 * n + 1];
        line[n] = a == b ? a : a + weights[axis] * (b - a);
      }
    }
    return line[0];
  }
};

// A position within rounding of a centre, a face or a wall is taken to be on it.
double cells_from_lo(const Geometry& geom, const RealVect& point, int axis) {
  const double dx = geom.cell_size()[axis];
  const double largest = std::max(std::abs(geom.lo()[axis]), std::abs(geom.hi()[axis]));
  const double rounding = 8 * std::numeric_limits<double>::epsilon() * largest / dx;
  double cells = (point[axis] - geom.lo()[axis]) / dx;
  if (const double half = std::round(2 * cells) / 2; std::abs(cells - half) <= rounding) cells = half;
  require(!std::isnan(cells) && cells >= 0 && cells <= geom.domain().size()[axis], "probe: the point ", point,
          " is outside the domain, which runs from ", geom.lo(), " to ", geom.hi());
  return cells;
}

// With `extrapolate`, no corner is a ghost beyond a wall.
Bracket bracket(const Geometry& geom, IndexType type, const RealVect& point, bool extrapolate) {
  IntVect lo = geom.domain().lo();
  IntVect count = 1;
  RealVect weights;
  for (int axis = 0; axis < 3; ++axis) {
    const bool centred = type.nodal()[axis] == 0;
    const double place = cells_from_lo(geom, point, axis) - (centred ? 0.5 : 0);
    if (centred && geom.is_flat(axis)) continue;
    auto below = static_cast<int>(std::floor(place));
    if (extrapolate && centred && has_walls(geom, axis) && place != below)
      below = std::clamp(below, 0, geom.domain().size()[axis] - 2);
    lo[axis] += below;
    weights[axis] = place - below;
    count[axis] = weights[axis] == 0 ? 1 : 2;
  }
  return {Box(lo, lo + count - 1), weights};
}

// `walls` may be null.
template <class T>
std::vector<double> probe_field(const Storage<T>& field, const Geometry& geom, const Walls* walls,
                                double time, const std::vector<RealVect>& points, Components comps) {
  comps = field.checked(comps, "probe");
  field.require_within(geom.domain());
  const IntVect period = Periodicity(geom).period();
  const Box domain = convert(geom.domain(), field.type);

  std::vector<Bracket> brackets;
  std::vector<Site> sites;
  std::vector<IntVect> at_walls;
  std::vector<std::size_t> places_at_walls;  // among the sites
  for (const RealVect& point : points) {
    brackets.push_back(bracket(geom, field.type, point, walls == nullptr));
    for_each_point(brackets.back().corners, [&](const IntVect& corner) {
      const IntVect index = corner - period * coarsen(corner - domain.lo(), geom.domain().size());
      if (walls != nullptr && is_set_by_wall(geom, field.type, index)) {
        at_walls.push_back(index);
        places_at_walls.push_back(sites.size());
      }
      const IntVect inside = max(domain.lo(), min(index, domain.hi()));
      sites.push_back(owner_site(field, inside, period));
      require(sites.back().box != Site::no_box, "probe: the point ", point, " needs the value at ", inside,
              ", which is in none of the field's boxes");
    });
  }

  const std::size_t corner_values = sites.size() * comps.count;
  const WallPatch patch(field, geom, at_walls);
  sites.insert(sites.end(), patch.sources().begin(), patch.sources().end());
  std::vector<T> values = read_sites<T>(field, sites, comps);
  if (!at_walls.empty()) {
    const std::vector<T> filled =
        patch.fill<T>(*walls, time, comps, std::span(values).subspan(corner_values));
    for (std::size_t n = 0; n < at_walls.size(); ++n)
      std::copy_n(&filled[n * comps.count], comps.count, &values[places_at_walls[n] * comps.count]);
  }

  std::vector<double> results;
  const T* next = values.data();
  for (const Bracket& round : brackets) {
    for (int n = 0; n < comps.count; ++n) results.push_back(round.interpolate(next + n, comps.count));
    next += round.corners.num_points() * comps.count;
  }
  return results;
}

}  // namespace
}  // namespace detail

template <class T>
std::vector<double> probe(const FabArray<T>& field, const Walls& walls, double time,
                          const std::vector<RealVect>& points, Components comps) {
  return detail::probe_field(detail::storage(field), walls.geometry(), &walls, time, points, comps);
}

template <class T>
std::vector<double> probe(const FabArray<T>& field, const Geometry& geom, const std::vector<RealVect>& points,
                          Components comps) {
  return detail::probe_field(detail::storage(field), geom, nullptr, 0, points, comps);
}

#define ASHLAR_INSTANTIATE(T)                                                                                \
  template std::vector<double> probe(const FabArray<T>&, const Walls&, double, const std::vector<RealVect>&, \
                                     Components);                                                            \
  template std::vector<double> probe(const FabArray<T>&, const Geometry&, const std::vector<RealVect>&,      \
                                     Components);
ASHLAR_DETAIL_FOR_FIELD_TYPES(ASHLAR_INSTANTIATE)
#undef ASHLAR_INSTANTIATE

}  // namespace ashlar
