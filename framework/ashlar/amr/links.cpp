#include "ashlar/amr/links.hpp"

namespace ashlar::detail {
namespace {

std::shared_ptr<LevelLink> cached_link(const LevelPair& levels, const CacheKey& key,
                                       const LevelLink::Rule& rule) {
  return Access::data(levels.fine)
      ->cache.get<LevelLink>(
          key, [&] { return std::make_shared<LevelLink>(levels, rule); }, Access::data(levels.coarse));
}

// The coarse cells within `width` of each fine box that no fine box covers, and that are not beyond a wall.
class Shells {
 public:
  Shells(const LevelPair& levels, const IntVect& width)
      : levels_(levels), width_(width), period_(Periodicity(levels.geom).period()) {
    const CacheKey key = cache_key("shells", width, levels.ratio, levels.geom.domain().size(), period_);
    known_ = Access::data(levels.fine)->cache.get<Known>(key, [&] {
      return std::make_shared<Known>(levels.fine.boxes().size());
    });
  }

  const std::vector<Box>& of(int box) const {
    std::optional<std::vector<Box>>& shell = (*known_)[box];
    if (shell) return *shell;
    const IntVect ratio = levels_.ratio;
    const Box within_walls = grow(levels_.geom.domain(), min(period_, 1) * width_);
    const Box near = intersect(grow(coarsen(levels_.fine.boxes()[box], ratio), width_), within_walls);
    shell = uncovered_points(levels_.fine.boxes(), refine(near, ratio), period_ * ratio);
    for (Box& piece : *shell) piece = coarsen(piece, ratio);
    return *shell;
  }

 private:
  using Known = std::vector<std::optional<std::vector<Box>>>;

  const LevelPair& levels_;
  IntVect width_;
  IntVect period_;
  std::shared_ptr<Known> known_;
};

}  // namespace

std::shared_ptr<LevelLink> link_under(const LevelPair& levels) {
  const auto add = [&](int box, std::vector<Region>& regions) {
    regions.push_back({coarsen(levels.fine.boxes()[box], levels.ratio)});
  };
  return cached_link(levels, cache_key("link under", levels.ratio), {add, 0, 0});
}

std::shared_ptr<LevelLink> link_round(const LevelPair& levels, const IntVect& nghost) {
  const IntVect width = ceil_div(nghost, levels.ratio);
  const Shells shells(levels, width);
  const auto add = [&](int box, std::vector<Region>& regions) {
    for (const Box& piece : shells.of(box)) regions.push_back({piece});
  };
  return cached_link(levels, cache_key("link round", levels.ratio, width, Periodicity(levels.geom).period()),
                     {add, width, levels.geom.reach(1)});
}

std::shared_ptr<LevelLink> link_beside(const LevelPair& levels, const IntVect& margin) {
  const IntVect width = levels.geom.reach(1);
  const Shells shells(levels, width);
  const auto add = [&](int box, std::vector<Region>& regions) {
    const Box under = coarsen(levels.fine.boxes()[box], levels.ratio);
    for (int side = 0; side < LevelLink::all_sides; ++side) {
      const int axis = axis_of_side(side);
      const int at = outward_of_side(side) < 0 ? under.lo()[axis] - 1 : under.hi()[axis] + 1;
      const Box layer(under.lo().with(axis, at), under.hi().with(axis, at));
      for (const Box& piece : shells.of(box)) {
        if (const Box cells = intersect(piece, layer); !cells.empty()) regions.push_back({cells, side});
      }
    }
  };
  return cached_link(levels,
                     cache_key("link beside", levels.ratio, margin, Periodicity(levels.geom).period()),
                     {add, width, margin});
}

std::shared_ptr<LevelLink> link_without(const LevelPair& levels, const BoxArray& others) {
  const auto add = [&](int box, std::vector<Region>& regions) {
    for (const Box& piece : uncovered_points(others, levels.fine.boxes()[box], 0))
      regions.push_back({coarsen(piece, levels.ratio)});
  };
  return std::make_shared<LevelLink>(levels, LevelLink::Rule{add, 0, levels.geom.reach(1)});
}

}  // namespace ashlar::detail
