#include "ashlar/multigrid/grid.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <set>

namespace ashlar::detail::multigrid {
namespace {

struct OwnedBox {
  Box box;
  int owner;
};

std::vector<OwnedBox> owned_boxes(const Layout& layout) {
  std::vector<OwnedBox> list(layout.boxes().size());
  for (int b = 0; b < layout.boxes().size(); ++b) list[b] = {layout.boxes()[b], layout.owners()[b]};
  return list;
}

// `layout` with the boxes of `list` that are not empty.
Layout with_boxes(const Layout& layout, const std::vector<OwnedBox>& list) {
  std::vector<Box> boxes;
  std::vector<int> owners;
  for (const auto& [box, owner] : list) {
    if (box.empty()) continue;
    boxes.push_back(box);
    owners.push_back(owner);
  }
  if (std::ranges::equal(boxes, layout.boxes())) return layout;
  return {BoxArray(std::move(boxes)), DistributionMapping(std::move(owners)), layout.comm()};
}

// Makes one box of each run along `axis` that has one owner and one cross-section.
std::vector<OwnedBox> merged_along(int axis, std::vector<OwnedBox> list) {
  const auto run = [u = (axis + 1) % 3, v = (axis + 2) % 3](const OwnedBox& a) {
    return std::array{a.owner, a.box.lo()[u], a.box.lo()[v], a.box.hi()[u], a.box.hi()[v]};
  };
  std::ranges::sort(list, {}, [&](const OwnedBox& a) { return std::pair(run(a), a.box.lo()[axis]); });
  std::vector<OwnedBox> fewer;
  for (const OwnedBox& next : list) {
    if (!fewer.empty() && run(fewer.back()) == run(next) &&
        fewer.back().box.hi()[axis] + 1 == next.box.lo()[axis]) {
      fewer.back().box = {fewer.back().box.lo(), next.box.hi()};
    } else {
      fewer.push_back(next);
    }
  }
  return fewer;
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

double Grid::weakest_share(const IntVect& ratio) const {
  const RealVect coupling = couplings();
  double weakest = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (ratio[axis] > 1 && !geom_.is_flat(axis)) weakest = std::min(weakest, coupling[axis]);
  }
  return weakest / (coupling[0] + coupling[1] + coupling[2]);
}

Grid Grid::coarser() const {
  Grid next = *this;
  next.geom_ = with_domain(geom_, parents(domain()));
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

Layout merged(const Layout& layout) {
  // Every sweep fills ghosts, so merging repays the copy of f that it needs unless the boxes are this large.
  constexpr std::int64_t large_box = 128 * 128 * 128;
  if (layout.boxes().num_cells() >= large_box * layout.boxes().size()) return layout;
  const auto fewer = merged_along(2, merged_along(1, merged_along(0, owned_boxes(layout))));
  return 2 * std::ssize(fewer) <= layout.boxes().size() ? with_boxes(layout, fewer) : layout;
}

Layout aligned(const Layout& layout, const Grid& grid) {
  std::vector<OwnedBox> list = owned_boxes(layout);
  for (OwnedBox& each : list) each.box = grid.children(grid.parents(each.box));
  return with_boxes(layout, list);
}

Layout parents_of(const Layout& layout, const Grid& grid) {
  std::vector<Box> boxes(layout.boxes().begin(), layout.boxes().end());
  for (Box& box : boxes) box = grid.parents(box);
  return matching_layout(layout, BoxArray(std::move(boxes)));
}

Layout agglomerated(const Layout& layout) {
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
