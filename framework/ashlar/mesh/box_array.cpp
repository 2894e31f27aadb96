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

bool bin_order(const std::pair<IntVect, int>& a, const std::pair<IntVect, int>& b) {
  return detail::precedes(a.first, b.first);
}

}  // namespace

BoxArray::BoxArray(const Box& domain, const IntVect& max_grid_size)
    : data_(sort_into_bins(cut(domain, max_grid_size))) {}

BoxArray::BoxArray(std::vector<Box> boxes) : data_(sort_into_bins(std::move(boxes))) {
  for (int a = 0; a < size(); ++a) {
    for (const int b : intersecting((*this)[a])) {
      detail::require(a == b, "BoxArray: box ", a, ", ", (*this)[a], ", overlaps box ", b, ", ", (*this)[b]);
    }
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

std::shared_ptr<const BoxArray::Data> BoxArray::sort_into_bins(std::vector<Box> boxes) {
  detail::require(boxes.size() <= max_boxes, "BoxArray: ", boxes.size(), " boxes, and the limit is ",
                  max_boxes);
  auto data = std::make_shared<Data>();
  for (const Box& box : boxes) {
    require_cells(box);
    data->bounds =
        data->bounds.empty() ? box : Box(min(data->bounds.lo(), box.lo()), max(data->bounds.hi(), box.hi()));
    data->num_cells += box.num_points();
    data->bin_size = max(data->bin_size, box.size());
  }
  data->binned.reserve(boxes.size());
  for (const Box& box : boxes) {
    data->binned.emplace_back(coarsen(box.lo(), data->bin_size), static_cast<int>(data->binned.size()));
  }
  std::sort(data->binned.begin(), data->binned.end(), bin_order);
  data->boxes = std::move(boxes);
  return data;
}

std::vector<int> BoxArray::intersecting(const Box& region) const {
  std::vector<int> found;
  if (region.empty()) return found;
  const Box cells = intersect(bounds(), Box(region.lo() - region.type().nodal(), region.hi()));
  if (cells.empty()) return found;
  const Box bins = coarsen(Box(cells.lo() - data_->bin_size + 1, cells.hi()), data_->bin_size);
  const auto& binned = data_->binned;
  detail::for_each_point(slice(bins, 0, bins.lo()[0], bins.lo()[0]), [&](const IntVect& row) {
    const auto first = std::lower_bound(binned.begin(), binned.end(), std::pair(row, 0), bin_order);
    const auto last =
        std::upper_bound(first, binned.end(), std::pair(row.with(0, bins.hi()[0]), 0), bin_order);
    for (auto entry = first; entry != last; ++entry) {
      if (!intersect((*this)[entry->second], cells).empty()) found.push_back(entry->second);
    }
  });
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
