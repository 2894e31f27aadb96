#include "ashlar/finite_volume/flux_walls.hpp"

#include "ashlar/field/fused.hpp"

namespace ashlar::detail {
namespace {

std::vector<Box> wall_ghosts(const Box& valid, const Geometry& geom) {
  std::vector<Box> ghosts;
  for (int axis = 0; axis < 3; ++axis) {
    if (!has_walls(geom, axis)) continue;
    for (const int layer : {geom.domain().lo()[axis] - 1, geom.domain().hi()[axis] + 1})
      ghosts.push_back(slice(grow(valid, IntVect::unit(axis)), axis, layer, layer));
  }
  return ghosts;
}

}  // namespace

WallTraits traits_of(const Walls& walls, int ncomp) {
  const Geometry& geom = walls.geometry();
  WallTraits traits;
  IntVect open[2] = {geom.domain().lo() - 2, geom.domain().hi() + 3};
  IntVect unfixed[2] = {open[0], open[1]};
  for (int axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::lo, Side::hi}) {
      const auto end = static_cast<int>(side);
      const int last_inside = WallSide{geom, IndexType::cell(), axis, side}.last_inside();
      for (int comp = 0; comp < ncomp && has_walls(geom, axis); ++comp) {
        const Wall* wall = walls.find(axis, side, comp);
        if (wall == nullptr) continue;  // The first fill says so.
        traits.any = true;
        bool is_closed = is_custom(*wall);
        bool varies = is_closed;
        if (!is_closed) {
          const SplitWall rule = as_thermal(*wall).other;
          is_closed = !is_zero(rule.robin.a);
          varies = rule.robin.varies_in_time() || rule.order.varies_in_time();
        }
        if (fixes_ghosts(*wall)) {
          traits.fixes_ghosts = true;
          traits.half_step.fixed_comp[axis][end] = comp;
          unfixed[end][axis] = last_inside;
        }
        traits.vary_in_time = traits.vary_in_time || varies;
        if (is_closed) open[end][axis] = last_inside + (side == Side::lo ? 1 : 0);
      }
    }
  }
  traits.half_step.open_faces = {open[0], open[1]};
  traits.half_step.unfixed = {unfixed[0], unfixed[1]};
  return traits;
}

const WorkTable& wall_ghost_table(const FieldShape& shape, const Geometry& geom) {
  const CacheKey key = cache_key("wall ghosts", geom.domain(), Periodicity(geom).period());
  return cached_table(shape, key, [&](int local) { return wall_ghosts(shape.validbox(local), geom); });
}

// By bisection along z, y and x in turn.
Site first_wall_ghost(const FieldShape& shape, const Geometry& geom,
                      const std::function<bool(const std::vector<Region>&)>& holds) {
  const auto holds_within = [&](const Box& part) {
    std::vector<Region> regions;
    for (int local = 0; local < shape.num_local(); ++local) {
      for (const Box& ghosts : wall_ghosts(shape.validbox(local), geom))
        regions.push_back({intersect(ghosts, part), local});
    }
    return shape.layout.comm().all_reduce(holds(regions), std::logical_or());
  };
  Box part = grow(geom.domain(), geom.reach(1));
  for (int axis = 2; axis >= 0; --axis) {
    while (part.size()[axis] > 1) {
      const int middle = floor_div(part.lo()[axis] + part.hi()[axis], 2);
      const Box low = slice(part, axis, part.lo()[axis], middle);
      part = holds_within(low) ? low : slice(part, axis, middle + 1, part.hi()[axis]);
    }
  }
  const IntVect inside = max(geom.domain().lo(), min(part.lo(), geom.domain().hi()));
  return {owner_site(shape, inside, 0).box, part.lo()};
}

std::string wall_of_ghost(const Geometry& geom, const IntVect& ghost) {
  int axis = 0;
  while (ghost[axis] >= geom.domain().lo()[axis] && ghost[axis] <= geom.domain().hi()[axis]) ++axis;
  const WallSide wall{geom, IndexType::cell(), axis,
                      ghost[axis] < geom.domain().lo()[axis] ? Side::lo : Side::hi};
  return cat("the ", wall.side == Side::lo ? "lo" : "hi", " wall of ", axis_name(axis), ", at ",
             wall.position(ghost));
}

}  // namespace ashlar::detail
