#include "ashlar/walls/walls.hpp"

#include <atomic>

#include "ashlar/core/error.hpp"

namespace ashlar {
namespace {

detail::SplitWall as_split(const Wall& wall) {
  const detail::WallRule& rule = detail::Access::data(wall);
  if (const auto* split = std::get_if<detail::SplitWall>(&rule)) return *split;
  if (const auto* robin = std::get_if<detail::RobinWall>(&rule)) return {*robin, -1, -1};
  const auto* extrapolated = std::get_if<detail::ExtrapolatedWall>(&rule);
  detail::require(
      extrapolated != nullptr,
      "Wall::where: a custom wall cannot be a part; test WallPoint::position in its kernel instead");
  return {{0, 1, 0}, extrapolated->order, extrapolated->order};
}

}  // namespace

Wall Wall::robin(Formula a, Formula b, Formula c) {
  return Wall(detail::RobinWall{std::move(a), std::move(b), std::move(c)});
}

Wall Wall::extrapolate(int order) {
  detail::require(order == 0 || order == 1, "Wall::extrapolate: the order must be 0 or 1, and is ", order);
  return Wall(detail::ExtrapolatedWall{order});
}

Wall Wall::where(const Formula& condition, const Wall& then, const Wall& otherwise) {
  const detail::SplitWall first = as_split(then);
  const detail::SplitWall second = as_split(otherwise);
  const auto choose = [&](const Formula& a, const Formula& b) { return detail::choice_of(condition, a, b); };
  const detail::RobinWall robin{choose(first.robin.a, second.robin.a), choose(first.robin.b, second.robin.b),
                                choose(first.robin.c, second.robin.c)};
  const int highest_order = std::max(first.highest_order, second.highest_order);
  if (highest_order < 0) return Wall(robin);
  return Wall(detail::SplitWall{robin, choose(first.order, second.order), highest_order});
}

Walls& Walls::set(int axis, Side side, const Wall& wall, Components comps) {
  detail::require(axis >= 0 && axis < 3, "Walls::set: the axis must be 0, 1 or 2, and is ", axis);
  detail::require(!geom_.is_periodic(axis), "Walls::set: ", detail::axis_name(axis),
                  " is periodic, so it has no walls");
  detail::require(comps.first >= 0 && (comps.count >= 1 || comps.count == Components::all),
                  "Walls::set: there are no ", comps.count, " components from ", comps.first);
  static std::atomic<std::uint64_t> last_serial = 0;
  auto settings = std::make_shared<Settings>(Settings{settings_->list, ++last_serial});
  settings->list.push_back({axis, side, comps, wall});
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

Walls Walls::component(int comp) const {
  detail::require(comp >= 0, "Walls::component: there is no component ", comp);
  Walls own(geom_);
  for (int axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::lo, Side::hi}) {
      if (const Wall* wall = find(axis, side, comp)) own.set(axis, side, *wall);
    }
  }
  detail::require(settings_->list.empty() || !own.settings_->list.empty(),
                  "Walls::component: no side has a condition for component ", comp);
  return own;
}

const Wall* Walls::find(int axis, Side side, int comp) const {
  const Wall* found = nullptr;
  for (const Setting& setting : settings_->list) {
    const auto [first, count] = setting.comps;
    const bool covers = comp >= first && (count == Components::all || comp - first < count);
    if (setting.axis == axis && setting.side == side && covers) found = &setting.wall;
  }
  return found;
}

}  // namespace ashlar
