#include "ashlar/mesh/copy_plan.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "ashlar/index/box_pieces.hpp"

namespace ashlar::detail {
namespace {

// Calls `visit(index, offset)` for each box that meets `region` when moved by `offset`, a number of periods.
template <class Visit>
void for_each_image(const BoxArray& boxes, const Box& region, const IntVect& period, Visit&& visit) {
  const Box bounds = convert(boxes.bounds(), region.type());
  const IntVect wraps = min(period, 1);
  const IntVect first = wraps * ceil_div(region.lo() - bounds.hi(), max(period, 1));
  const IntVect last = wraps * coarsen(region.hi() - bounds.lo(), max(period, 1));
  for_each_point(Box(first, last), [&](const IntVect& periods) {
    const IntVect offset = periods * period;
    for (const int index : boxes.intersecting(shift(region, -offset))) visit(index, offset);
  });
}

void sort_lists(CopyPlan& plan) {
  for (std::vector<Copy>* list : {&plan.local, &plan.sends, &plan.receives}) {
    std::sort(list->begin(), list->end(), [](const Copy& a, const Copy& b) {
      return a.peer != b.peer ? a.peer < b.peer : canonical_order(a, b);
    });
  }
}

}  // namespace

bool canonical_order(const Copy& a, const Copy& b) {
  const auto key = [](const Copy& copy) {
    const IntVect lo = copy.region.lo();
    return std::tuple(copy.dst, lo[2], lo[1], lo[0], copy.src, copy.shift[2], copy.shift[1], copy.shift[0]);
  };
  return key(a) < key(b);
}

std::vector<Box> owned_points(const BoxArray& boxes, int index, IndexType type, const IntVect& period) {
  const Box valid = convert(boxes[index], type);
  std::vector<Box> pieces = {valid};
  if (type == IndexType::cell()) return pieces;
  for_each_image(boxes, valid, period, [&](int other, const IntVect& offset) {
    if (other < index || (other == index && precedes(0, offset))) {
      subtract(pieces, shift(convert(boxes[other], type), offset));
    }
  });
  return pieces;
}

std::vector<Box> uncovered_points(const BoxArray& boxes, const Box& region, const IntVect& period) {
  std::vector<Box> pieces = {region};
  for_each_image(boxes, region, period, [&](int other, const IntVect& offset) {
    subtract(pieces, shift(convert(boxes[other], region.type()), offset));
  });
  return pieces;
}

CopyPlan plan_copy(const Placement& src, const Placement& dst, const CopyRule& rule, int rank) {
  std::map<int, std::vector<Box>> owned;
  const auto add = [&](std::vector<Copy>& list, int from, int to, const IntVect& offset, int peer) {
    if (rule.in_place && from == to && offset == 0) return;
    const auto [entry, is_new] = owned.try_emplace(from);
    if (is_new) entry->second = owned_points(src.boxes, from, rule.type, rule.period);
    for (const Box& wanted : with_ghosts(convert(dst.boxes[to], rule.type), rule.ghosts, rule.faces_only)) {
      for (const Box& piece : entry->second) {
        const Box region = intersect(wanted, shift(piece, offset));
        if (!region.empty()) list.push_back({from, to, region, offset, peer});
      }
    }
  };
  const auto reach = [&](const Box& cells) { return grow(convert(cells, rule.type), rule.ghosts); };

  CopyPlan plan;
  for (const int to : dst.owners.boxes_of(rank)) {
    for_each_image(src.boxes, reach(dst.boxes[to]), rule.period, [&](int from, const IntVect& offset) {
      add(src.owners[from] == rank ? plan.local : plan.receives, from, to, offset, src.owners[from]);
    });
  }
  for (const int from : src.owners.boxes_of(rank)) {
    for_each_image(dst.boxes, reach(src.boxes[from]), rule.period, [&](int to, const IntVect& offset) {
      if (dst.owners[to] != rank) add(plan.sends, from, to, -offset, dst.owners[to]);
    });
  }
  sort_lists(plan);
  return plan;
}

CopyPlan reversed(const CopyPlan& plan) {
  CopyPlan back{plan.local, plan.receives, plan.sends};
  for (std::vector<Copy>* list : {&back.local, &back.sends, &back.receives}) {
    for (Copy& copy : *list)
      copy = {copy.dst, copy.src, shift(copy.region, -copy.shift), -copy.shift, copy.peer};
  }
  sort_lists(back);
  return back;
}

}  // namespace ashlar::detail
