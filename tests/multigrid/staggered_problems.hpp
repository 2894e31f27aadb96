// What the tests of StaggeredMultigrid share.
#pragma once

#include "multigrid/problems.hpp"

namespace ashlar::test::staggered {

inline constexpr std::array all_types{IndexType::node(),  IndexType::face(0), IndexType::face(1),
                                      IndexType::face(2), IndexType::edge(0), IndexType::edge(1),
                                      IndexType::edge(2), IndexType::cell()};

inline Layout for_ranks(const Geometry& geom) {
  return {BoxArray::for_ranks(geom.domain(), world().size()), world()};
}

inline MultiFab sampled(const Layout& layout, IndexType type, const Formula& formula, const Geometry& geom,
                        double time = 0) {
  MultiFab field(layout, 1, 0, type);
  field.set(formula, geom, 0, time);
  return field;
}

inline HostFab<double> whole(const MultiFab& field) { return gather(field, field.layout().boxes().bounds()); }

inline double distance(const MultiFab& one, const MultiFab& other) {
  MultiFab difference(one.layout(), 1, 0, one.type());
  difference.linear_combination(1, one, -1, other);
  return norm_inf(difference);
}

/// The first index of the same point: the ends of a periodic or flat axis are one.
inline IntVect first_copy(IntVect p, const Geometry& geom) {
  for (int axis = 0; axis < 3; ++axis) {
    if (geom.is_flat(axis)) p[axis] = geom.domain().lo()[axis];
  }
  return wrapped(p, geom);
}

/// Whether every copy of every point has `values` at its first index.
inline testing::AssertionResult every_copy_is(const MultiFab& field, const HostFab<double>& values,
                                              const Geometry& geom, double tolerance = 0) {
  const auto expected = [&](const MFIter&, const IntVect& p, int) { return values(first_copy(p, geom)); };
  return holds(field, expected, tolerance);
}

/// Of a point's control volume along `axis`, in cells.
inline double width_of(const IntVect& p, int axis, IndexType type, const Geometry& geom) {
  if (type.nodal()[axis] == 0 || geom.is_periodic(axis) || geom.is_flat(axis)) return 1;
  return p[axis] == geom.domain().lo()[axis] || p[axis] == geom.domain().hi()[axis] + 1 ? 0.5 : 1;
}

inline double volume_of(const IntVect& p, IndexType type, const Geometry& geom) {
  return width_of(p, 0, type, geom) * width_of(p, 1, type, geom) * width_of(p, 2, type, geom);
}

inline double mean_by_volume(const MultiFab& field, const Geometry& geom) {
  const HostFab<double> values = whole(field);
  double sum = 0;
  for_each_point(values.box(), [&](const IntVect& p) {
    if (p == first_copy(p, geom)) sum += volume_of(p, field.type(), geom) * values(p);
  });
  return sum / static_cast<double>(geom.domain().num_points());
}

}  // namespace ashlar::test::staggered
