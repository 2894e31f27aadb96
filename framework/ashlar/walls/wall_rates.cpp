#include "ashlar/walls/wall_rates.hpp"

#include "ashlar/core/access.hpp"

namespace ashlar {
namespace {

// If a phi + b dphi/dn = c does not change, the rate meets it with c = 0.
Wall time_derivative(const Wall& wall) {
  detail::WallRule rule = detail::Access::data(wall);
  if (std::holds_alternative<detail::ExtrapolatedWall>(rule)) return wall;
  auto* split = std::get_if<detail::SplitWall>(&rule);
  auto* robin = split ? &split->robin : std::get_if<detail::RobinWall>(&rule);
  if (robin == nullptr || robin->varies_in_time() || (split && split->order.varies_in_time()))
    return Wall::extrapolate(1);
  robin->c = 0;
  return detail::Access::make<Wall>(rule);
}

}  // namespace

Walls with_time_derivative(Walls walls, int of, int comp) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::lo, Side::hi}) {
      if (const Wall* wall = walls.find(axis, side, of)) walls.set(axis, side, time_derivative(*wall), comp);
    }
  }
  return walls;
}

}  // namespace ashlar
