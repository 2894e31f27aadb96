#include "ashlar/mesh/geometry.hpp"

#include <cmath>

#include "ashlar/core/error.hpp"
#include "ashlar/index/box_pieces.hpp"

namespace ashlar {

Geometry detail::with_domain(const Geometry& geom, const Box& domain) {
  return {domain, geom.lo(), geom.hi(), {geom.is_periodic(0), geom.is_periodic(1), geom.is_periodic(2)}};
}

Geometry::Geometry(const Box& domain, const RealVect& lo, const RealVect& hi,
                   const std::array<bool, 3>& periodic)
    : domain_(domain), lo_(lo), hi_(hi) {
  detail::require(!domain.empty() && domain.type() == IndexType::cell(),
                  "Geometry: the domain must be a box of one cell or more, and is ", domain);
  for (int axis = 0; axis < 3; ++axis) {
    cell_size_[axis] = (hi[axis] - lo[axis]) / domain.size()[axis];
    detail::require(std::isfinite(cell_size_[axis]) && cell_size_[axis] > 0, "Geometry: hi ", hi,
                    " must lie a finite way above lo ", lo, " along ", detail::axis_name(axis));
    periodic_[axis] = periodic[axis] ? 1 : 0;
  }
}

Geometry coarsen(const Geometry& geom, const IntVect& ratio) {
  return detail::with_domain(geom, detail::coarsen_exactly(geom.domain(), ratio));
}

Geometry refine(const Geometry& geom, const IntVect& ratio) {
  return detail::with_domain(geom, detail::refine_exactly(geom.domain(), ratio));
}

Periodicity::Periodicity(const Geometry& geom) {
  for (int axis = 0; axis < 3; ++axis) {
    if (geom.is_periodic(axis)) period_[axis] = geom.domain().size()[axis];
  }
}

}  // namespace ashlar
