#include "ashlar/mesh/copy_plan.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <unordered_map>

namespace ashlar::detail {
namespace {

// One end of a transfer, which gives each box's points as disjoint pieces.
class PlanEnd {
 public:
  PlanEnd(const Placement& placement, const Points& points, const CopyRule& rule)
      : placement_(placement),
        points_(points),
        rule_(rule),
        whole_(points.owned ? rule.type == IndexType::cell() : !points.faces_only) {}

  int owner(int index) const { return placement_.owners[index]; }
  Box reach(int index) const { return grow(convert(placement_.boxes[index], rule_.type), points_.ghosts); }

  // It is valid until the next call.
  std::span<const Box> pieces(int index) {
    if (whole_) return {&(only_ = reach(index)), 1};
    const auto [entry, is_new] = pieces_.try_emplace(index);
    if (is_new) {
      entry->second = points_.owned
                          ? owned_points(placement_.boxes, index, rule_.type, rule_.period)
                          : with_ghosts(convert(placement_.boxes[index], rule_.type), points_.ghosts, true);
    }
    return entry->second;
  }

  // Calls `visit(index, offset)` for each box that may have points in `region` when moved by `offset`.
  template <class Visit>
  void for_each_near(const Box& region, const Visit& visit) const {
    for_each_box_meeting(placement_.boxes, grow(region, points_.ghosts), rule_.period, visit);
  }

 private:
  Placement placement_;
  Points points_;
  const CopyRule& rule_;
  bool whole_;
  Box only_;
  std::unordered_map<int, std::vector<Box>> pieces_;
};

}  // namespace

bool canonical_order(const Copy& a, const Copy& b) {
  const auto key = [](const Copy& copy) {
    const IntVect lo = copy.region.lo();
    return std::tuple(copy.dst, lo[2], lo[1], lo[0], copy.src, copy.shift[2], copy.shift[1], copy.shift[0]);
  };
  return key(a) < key(b);
}

CopyPlan plan_copy(const Placement& src, const Placement& dst, const CopyRule& rule, int rank) {
  PlanEnd source(src, rule.from, rule);
  PlanEnd target(dst, rule.to, rule);
  const auto add = [&](std::vector<Copy>& list, int from, int to, std::span<const Box> wanted,
                       const IntVect& offset, int peer) {
    if (rule.in_place && from == to && offset == 0) return;
    for (const Box& offered : source.pieces(from)) {
      for (const Box& piece : wanted) {
        const Box region = intersect(piece, shift(offered, offset));
        if (!region.empty()) list.push_back({from, to, region, offset, peer});
      }
    }
  };

  CopyPlan plan;
  const std::vector<int> own = dst.owners.boxes_of(rank);
  constexpr std::size_t neighbours = 26;
  plan.local.reserve(own.size() * neighbours);
  for (const int to : own) {
    const std::span<const Box> wanted = target.pieces(to);
    source.for_each_near(target.reach(to), [&](int from, const IntVect& offset) {
      add(source.owner(from) == rank ? plan.local : plan.receives, from, to, wanted, offset,
          source.owner(from));
    });
  }
  if (std::ssize(own) < dst.owners.size()) {
    for (const int from : src.owners.boxes_of(rank)) {
      target.for_each_near(source.reach(from), [&](int to, const IntVect& offset) {
        if (target.owner(to) != rank) add(plan.sends, from, to, target.pieces(to), -offset, target.owner(to));
      });
    }
  }
  for (std::vector<Copy>* list : {&plan.sends, &plan.receives}) {
    std::sort(list->begin(), list->end(), [](const Copy& a, const Copy& b) {
      return a.peer != b.peer ? a.peer < b.peer : canonical_order(a, b);
    });
  }
  return plan;
}

}  // namespace ashlar::detail
