#include "ashlar/mesh/box_array.hpp"

#include <algorithm>
#include <limits>

#include "ashlar/core/error.hpp"
#include "ashlar/index/box_pieces.hpp"

namespace ashlar {
namespace {

void require_cells(const Box& box) {
  detail::require(!box.empty() && box.type() == IndexType::cell(),
                  "BoxArray: a box must hold one cell or more, and this one is ", box);
}

std::vector<Box> cut(const Box& domain, const IntVect& max_grid_size) {
  require_cells(domain);
  detail::require(all_le(1, max_grid_size), "BoxArray: max_grid_size must be 1 or more, and is ",
                  max_grid_size);
  const IntVect counts = detail::ceil_div(domain.size(), max_grid_size);
  const double total = 1.0 * counts[0] * counts[1] * counts[2];
  detail::require(total <= BoxArray::max_boxes, "BoxArray: max_grid_size ", max_grid_size, " makes ", total,
                  " boxes, and the limit is ", BoxArray::max_boxes);
  return detail::split_evenly(domain, counts);
}

// The work of one step on the largest box, in cells. A ghost across x has a cache line to itself, and a
// ghost from another rank is copied three times.
double step_cost(const IntVect& length, const IntVect& counts) {
  const IntVect size = detail::ceil_div(length, counts);
  constexpr double ghost_cost[3] = {4, 1.01, 1};
  double per_cell = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (length[axis] > 1) per_cell += (counts[axis] > 1 ? 6 : 2) * ghost_cost[axis] / size[axis];
  }
  return per_cell * static_cast<double>(size.product());
}

}  // namespace

BoxArray::BoxArray(const Box& domain, const IntVect& max_grid_size) { take(cut(domain, max_grid_size)); }

BoxArray::BoxArray(std::vector<Box> boxes) {
  take(std::move(boxes));
  for (int a = 0; a < size(); ++a) {
    data_->for_each_meeting((*this)[a], [&](int b) {
      detail::require(a == b, "BoxArray: box ", a, ", ", (*this)[a], ", overlaps box ", b, ", ", (*this)[b]);
    });
  }
}

BoxArray BoxArray::for_ranks(const Box& domain, int nranks) {
  require_cells(domain);
  detail::require(nranks >= 1, "BoxArray::for_ranks: there must be one rank or more, not ", nranks);
  const IntVect length = domain.size();
  IntVect best = 1;
  double least = std::numeric_limits<double>::infinity();
  for (int nx = 1; nx <= std::min(nranks, length[0]); ++nx) {
    for (int ny = 1; ny <= std::min(nranks / nx, length[1]); ++ny) {
      const IntVect counts(nx, ny, std::min(nranks / (nx * ny), length[2]));
      if (const double cost = step_cost(length, counts); cost < least) {
        least = cost;
        best = counts;
      }
    }
  }
  return BoxArray(detail::split_evenly(domain, best));
}

void BoxArray::take(std::vector<Box> boxes) {
  detail::require(boxes.size() <= max_boxes, "BoxArray: ", boxes.size(), " boxes, and the limit is ",
                  max_boxes);
  for (const Box& box : boxes) {
    require_cells(box);
    num_cells_ += box.num_points();
  }
  data_ = std::make_shared<detail::BoxSearch>(std::move(boxes));
}

std::vector<int> BoxArray::intersecting(const Box& region) const {
  std::vector<int> found;
  data_->for_each_meeting(region, [&](int index) { found.push_back(index); });
  std::sort(found.begin(), found.end());
  return found;
}

BoxArray coarsen(const BoxArray& boxes, const IntVect& ratio) {
  std::vector<Box> changed(boxes.begin(), boxes.end());
  for (Box& box : changed) box = detail::coarsen_exactly(box, ratio);
  return BoxArray(std::move(changed));
}

BoxArray refine(const BoxArray& boxes, const IntVect& ratio) {
  std::vector<Box> changed(boxes.begin(), boxes.end());
  for (Box& box : changed) box = detail::refine_exactly(box, ratio);
  return BoxArray(std::move(changed));
}

}  // namespace ashlar
