#include "ashlar/multigrid/grid.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace ashlar::detail::multigrid {
namespace {

// Each box replaced by `change(box)` on the same rank, or dropped if that is empty.
template <class Change>
Layout with_each_box(const Layout& layout, const Change& change) {
  std::vector<Box> boxes;
  std::vector<int> owners;
  for (int b = 0; b < layout.boxes().size(); ++b) {
    const Box box = change(layout.boxes()[b]);
    if (box.empty()) continue;
    boxes.push_back(box);
    owners.push_back(layout.owners()[b]);
  }
  if (std::ranges::equal(boxes, layout.boxes())) return layout;
  return {BoxArray(std::move(boxes)), DistributionMapping(std::move(owners)), layout.comm()};
}

}  // namespace

double Grid::last_width(int axis) const {
  return finest_.domain().size()[axis] - (domain().size()[axis] - 1) * width_[axis];
}

RealVect Grid::couplings() const {
  RealVect lengths;
  double shortest = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < 3; ++axis) {
    lengths[axis] = finest_.cell_size()[axis] * width_[axis];
    if (!geom_.is_flat(axis)) shortest = std::min(shortest, lengths[axis]);
  }
  RealVect result;
  for (int axis = 0; axis < 3; ++axis) {
    if (!geom_.is_flat(axis)) result[axis] = (shortest / lengths[axis]) * (shortest / lengths[axis]);
  }
  return result;
}

IntVect Grid::ratio() const {
  // Halving an axis quarters its coupling, so this keeps the couplings as nearly equal as they can be.
  constexpr double strong = 0.49;
  const RealVect coupling = couplings();
  return {coupling[0] > strong ? 2 : 1, coupling[1] > strong ? 2 : 1, coupling[2] > strong ? 2 : 1};
}

double Grid::weakest_halved_share() const {
  const RealVect coupling = couplings();
  double weakest = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (ratio()[axis] == 2) weakest = std::min(weakest, coupling[axis]);
  }
  return weakest / (coupling[0] + coupling[1] + coupling[2]);
}

Grid Grid::coarser() const {
  Grid next = *this;
  next.geom_ = Geometry(parents(domain()), geom_.lo(), geom_.hi(),
                        {geom_.is_periodic(0), geom_.is_periodic(1), geom_.is_periodic(2)});
  for (int axis = 0; axis < 3; ++axis) next.width_[axis] *= ratio()[axis];
  return next;
}

Box Grid::parents(const Box& box) const {
  const IntVect lo = domain().lo();
  return {lo + ceil_div(box.lo() - lo, ratio()), lo + coarsen(box.hi() - lo, ratio())};
}

Box Grid::children(const Box& parents) const {
  const IntVect lo = domain().lo();
  return intersect(domain(), shift(refine(shift(parents, -lo), ratio()), lo));
}

Layout aligned(const Layout& layout, const Grid& grid) {
  return with_each_box(layout, [&](const Box& box) { return grid.children(grid.parents(box)); });
}

Layout parents_of(const Layout& layout, const Grid& grid) {
  return with_each_box(layout, [&](const Box& box) { return grid.parents(box); });
}

Layout gathered(const Layout& layout) {
  // Below the first size a rank's messages cost more than its cells, and below the second so does the work
  // for each of its several boxes.
  constexpr std::int64_t least_for_a_rank = 16 * 16 * 16;
  constexpr std::int64_t least_for_one_of_several = 64 * 64 * 64;
  const BoxArray& boxes = layout.boxes();
  std::set<int> in_use;
  for (int b = 0; b < boxes.size(); ++b) in_use.insert(layout.owners()[b]);
  const std::vector<int> ranks(in_use.begin(), in_use.end());
  const std::int64_t nranks = std::ssize(ranks);
  const std::int64_t least = boxes.size() > nranks ? least_for_one_of_several : least_for_a_rank;
  if (boxes.size() == 1 || boxes.num_cells() >= least * boxes.size()) return layout;

  const auto wanted = std::clamp<std::int64_t>(boxes.num_cells() / least_for_a_rank, 1, nranks);
  const BoxArray fewer = BoxArray::for_ranks(boxes.bounds(), static_cast<int>(wanted));
  std::vector<int> owners(fewer.size());
  for (int b = 0; b < fewer.size(); ++b) owners[b] = ranks[b * nranks / fewer.size()];
  return {fewer, DistributionMapping(std::move(owners)), layout.comm()};
}

}  // namespace ashlar::detail::multigrid
