#include "ashlar/mesh/cover.hpp"

#include <algorithm>
#include <iterator>

#include "ashlar/core/error.hpp"

namespace ashlar {
namespace detail {
namespace {

// Each piece that is left round the middle hole meets only some of the others, as in a quicksort.
void add_uncovered(const Box& region, const std::vector<Box>& holes, std::vector<Box>& uncovered) {
  constexpr std::size_t few = 48;
  std::vector<Box> pieces;
  pieces.reserve(few);
  pieces.push_back(region);
  if (holes.size() <= few) {
    for (const Box& hole : holes) subtract(pieces, hole);
    uncovered.insert(uncovered.end(), pieces.begin(), pieces.end());
    return;
  }
  subtract(pieces, holes[holes.size() / 2]);
  for (const Box& piece : pieces) {
    std::vector<Box> within;
    std::copy_if(holes.begin(), holes.end(), std::back_inserter(within),
                 [&](const Box& hole) { return !intersect(hole, piece).empty(); });
    add_uncovered(piece, within, uncovered);
  }
}

}  // namespace

void require_one_period(const BoxArray& boxes, const IntVect& period, const char* field) {
  require(all_le(boxes.bounds().size() * min(period, 1), period), field, "'s boxes cover ", boxes.bounds(),
          ", which is more than its Geometry's period of ", period);
}

std::vector<Box> owned_points(const BoxArray& boxes, int index, IndexType type, const IntVect& period) {
  const Box valid = convert(boxes[index], type);
  std::vector<Box> pieces = {valid};
  if (type == IndexType::cell()) return pieces;
  for_each_image(boxes, valid, period, [&](const IntVect& offset) {
    for (const int other : boxes.intersecting(shift(valid, -offset))) {
      if (other < index || (other == index && precedes(0, offset)))
        subtract(pieces, shift(convert(boxes[other], type), offset));
    }
  });
  return pieces;
}

std::vector<Box> uncovered_points(const BoxArray& boxes, const Box& region, const IntVect& period) {
  std::vector<Box> holes;
  for_each_box_meeting(boxes, region, period, [&](int index, const IntVect& offset) {
    holes.push_back(shift(convert(boxes[index], region.type()), offset));
  });
  std::vector<Box> uncovered;
  if (!region.empty()) add_uncovered(region, holes, uncovered);
  return uncovered;
}

}  // namespace detail

BoxArray complement(const BoxArray& boxes, const Box& region, const Periodicity& periodicity) {
  detail::require(region.type() == IndexType::cell(),
                  "complement: the region must be a box of cells, and is ", region);
  return BoxArray(detail::uncovered_points(boxes, region, periodicity.period()));
}

}  // namespace ashlar
