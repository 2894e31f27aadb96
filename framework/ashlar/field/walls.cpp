#include "ashlar/field/walls.hpp"

#include "ashlar/core/error.hpp"

namespace ashlar {

Wall Wall::robin(Formula a, Formula b, Formula c) {
  return Wall(detail::RobinWall{std::move(a), std::move(b), std::move(c)});
}

Wall Wall::extrapolate(int order) {
  detail::require(order == 0 || order == 1, "Wall::extrapolate: the order must be 0 or 1, and is ", order);
  return Wall(detail::ExtrapolatedWall{order});
}

Walls& Walls::set(int axis, Side side, const Wall& wall, Components comps) {
  detail::require(axis >= 0 && axis < 3, "Walls::set: the axis must be 0, 1 or 2, and is ", axis);
  detail::require(!geom_.is_periodic(axis), "Walls::set: ", detail::axis_name(axis),
                  " is periodic, so it has no walls");
  detail::require(comps.first >= 0 && (comps.count >= 1 || comps.count == Components::all),
                  "Walls::set: there are no ", comps.count, " components from ", comps.first);
  auto settings = std::make_shared<Settings>(*settings_);
  settings->push_back({axis, side, comps, wall});
  settings_ = std::move(settings);
  return *this;
}

Walls& Walls::set(int axis, const Wall& wall, Components comps) {
  return set(axis, Side::lo, wall, comps).set(axis, Side::hi, wall, comps);
}

Walls& Walls::set(const Wall& wall, Components comps) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!geom_.is_periodic(axis)) set(axis, wall, comps);
  }
  return *this;
}

const Wall* Walls::find(int axis, Side side, int comp) const {
  const Wall* found = nullptr;
  for (const Setting& setting : *settings_) {
    const auto [first, count] = setting.comps;
    const bool covers = comp >= first && (count == Components::all || comp - first < count);
    if (setting.axis == axis && setting.side == side && covers) found = &setting.wall;
  }
  return found;
}

}  // namespace ashlar
