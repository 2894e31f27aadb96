#include "ashlar/finite_volume/flux_walls.hpp"

#include "ashlar/expression/jumps.hpp"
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

Box with_end(const Box& box, const WallSide& wall, int end) {
  return wall.side == Side::lo ? Box(box.lo().with(wall.axis, end), box.hi())
                               : Box(box.lo(), box.hi().with(wall.axis, end));
}

void add_condition(WallTraits& traits, const WallSide& where, int comp, const Wall& wall) {
  FluxWallView& view = traits.view;
  const SplitWall rule = as_thermal(is_custom(wall) ? Wall::odd() : wall).other;
  traits.any = true;
  traits.fixes_ghosts = traits.fixes_ghosts || rule.fixes_ghosts;
  traits.vary_in_time =
      traits.vary_in_time || is_custom(wall) || rule.robin.varies_in_time() || rule.order.varies_in_time();
  if (traits.first_that_switches.empty() && (jumps_in_time(rule.robin.c) || jumps_in_time(rule.order)))
    traits.first_that_switches = wall_name(where.axis, where.side);
  view.inside = with_end(view.inside, where, where.last_inside());
  if (!is_zero(rule.robin.a))
    view.open_faces =
        with_end(view.open_faces, where, where.last_inside() + (where.side == Side::lo ? 1 : 0));
  int& split_comp = view.split_comp[where.axis][static_cast<int>(where.side)];
  if (std::holds_alternative<SplitWall>(Access::data(wall)) && (split_comp < 0 || rule.fixes_ghosts)) {
    split_comp = comp;
    view.unsplit = with_end(view.unsplit, where, where.last_inside() - where.outward());
  }
}

}  // namespace

WallTraits traits_of(const Walls& walls, int ncomp) {
  const Geometry& geom = walls.geometry();
  const Box everywhere = grow(geom.domain(), 3);
  WallTraits traits{.view = {everywhere, everywhere, everywhere, geom.reach(1), ncomp}};
  for (int axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::lo, Side::hi}) {
      for (int comp = 0; comp < ncomp && has_walls(geom, axis); ++comp) {
        // A missing condition is for the first fill to report.
        if (const Wall* wall = walls.find(axis, side, comp))
          add_condition(traits, {geom, IndexType::cell(), axis, side}, comp, *wall);
      }
    }
  }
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
  return cat(wall_name(wall.axis, wall.side), ", at ", wall.position(ghost));
}

}  // namespace ashlar::detail
