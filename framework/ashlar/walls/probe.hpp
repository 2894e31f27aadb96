// A field's values at points in space, by linear interpolation.
#pragma once

#include <vector>

#include "ashlar/field/fab_array.hpp"
#include "ashlar/walls/walls.hpp"

// All are collective: every rank gives the same points, and gets the same bits for any decomposition. They
// neither read nor change the field's ghosts, and their cost does not depend on its size. A point outside the
// domain, or that needs a value which no box holds, is an Error.
namespace ashlar {

/// The components `comps` of each point in turn. At the walls it interpolates what
/// `fill_boundary(walls, time)` would give. Nothing varies along a flat axis, which needs no condition.
template <class T>
std::vector<double> probe(const FabArray<T>& field, const Walls& walls, double time,
                          const std::vector<RealVect>& points, Components comps = {});

/// With no conditions, it continues the line through the last two centres to the wall.
template <class T>
std::vector<double> probe(const FabArray<T>& field, const Geometry& geom, const std::vector<RealVect>& points,
                          Components comps = {});

/// One component at one point.
template <class T>
double probe(const FabArray<T>& field, const Walls& walls, double time, const RealVect& point, int comp = 0) {
  return probe(field, walls, time, std::vector{point}, comp).front();
}

template <class T>
double probe(const FabArray<T>& field, const Geometry& geom, const RealVect& point, int comp = 0) {
  return probe(field, geom, std::vector{point}, comp).front();
}

}  // namespace ashlar
