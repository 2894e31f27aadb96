// Which points a set of boxes and its periodic images cover, and which box owns each.
#pragma once

#include <vector>

#include "ashlar/mesh/box_array.hpp"
#include "ashlar/mesh/geometry.hpp"

namespace ashlar {

/// The cells of `region` that lie in none of `boxes`. Pass the Geometry to leave out their periodic images
/// too.
[[nodiscard]] BoxArray complement(const BoxArray& boxes, const Box& region,
                                  const Periodicity& periodicity = {});

namespace detail {

/// Calls `visit(offset)` for each whole number of periods that may move one of `boxes` onto `region`.
template <class Visit>
void for_each_image(const BoxArray& boxes, const Box& region, const IntVect& period, const Visit& visit) {
  const Box bounds = convert(boxes.bounds(), region.type());
  const IntVect wraps = min(period, 1);
  const IntVect first = wraps * ceil_div(region.lo() - bounds.hi(), max(period, 1));
  const IntVect last = wraps * coarsen(region.hi() - bounds.lo(), max(period, 1));
  for_each_point(Box(first, last), [&](const IntVect& periods) { visit(periods * period); });
}

/// Calls `visit(index, offset)` for each box that meets `region` when it is moved by `offset`.
template <class Visit>
void for_each_box_meeting(const BoxArray& boxes, const Box& region, const IntVect& period,
                          const Visit& visit) {
  for_each_image(boxes, region, period, [&](const IntVect& offset) {
    Access::data(boxes)->for_each_meeting(shift(region, -offset), [&](int index) { visit(index, offset); });
  });
}

/// An Error if the boxes of `field` span more than `period`, so that they might overlap their images.
void require_one_period(const BoxArray& boxes, const IntVect& period, const char* field);

/// The points of centring `type` that box `index` owns. Of all the places that hold one point, the owner is
/// in the box of lowest index, and is the first there in memory.
std::vector<Box> owned_points(const BoxArray& boxes, int index, IndexType type, const IntVect& period);

/// The points of `region`, of any centring, that lie in no box, nor in any periodic image of one.
std::vector<Box> uncovered_points(const BoxArray& boxes, const Box& region, const IntVect& period);

}  // namespace detail
}  // namespace ashlar
