#include "ashlar/walls/walls.hpp"

#include <algorithm>
#include <atomic>

#include "ashlar/core/error.hpp"
#include "ashlar/walls/ghost_rule.hpp"

namespace ashlar {
namespace {

detail::SplitWall as_split(const Wall& wall) {
  const detail::WallRule& rule = detail::Access::data(wall);
  if (const auto* thermal = std::get_if<detail::ThermalWall>(&rule)) return thermal->other;
  if (const auto* split = std::get_if<detail::SplitWall>(&rule)) return *split;
  if (const auto* robin = std::get_if<detail::RobinWall>(&rule)) return {*robin, -1, -1};
  const auto* extrapolated = std::get_if<detail::ExtrapolatedWall>(&rule);
  detail::require(
      extrapolated != nullptr,
      "Wall::where: a custom wall cannot be a part; test WallPoint::position in its kernel instead");
  return {{0, 1, 0}, extrapolated->order, extrapolated->order};
}

}  // namespace

bool detail::is_custom(const Wall& wall) {
  const WallRule& rule = Access::data(wall);
  return std::holds_alternative<CustomWall<double>>(rule) ||
         std::holds_alternative<CustomWall<float>>(rule) || std::holds_alternative<CustomWall<int>>(rule);
}

bool detail::fixes_ghosts(const Wall& wall) { return !is_custom(wall) && as_split(wall).fixes_ghosts; }

detail::ThermalWall detail::as_thermal(const Wall& wall) {
  if (const auto* thermal = std::get_if<ThermalWall>(&Access::data(wall))) return *thermal;
  return {0, {}, as_split(wall)};
}

Wall Wall::heat_transfer(HeatTransfer terms) {
  return Wall(detail::ThermalWall{1, std::move(terms), as_split(even())});
}

Wall Wall::robin(Formula a, Formula b, Formula c) {
  return Wall(detail::RobinWall{std::move(a), std::move(b), std::move(c)});
}

Wall Wall::extrapolate(int order) {
  detail::require(order == 0 || order == 1, "Wall::extrapolate: the order must be 0 or 1, and is ", order);
  return Wall(detail::ExtrapolatedWall{order});
}

Wall Wall::fixed(Formula value) {
  return Wall(detail::SplitWall{{1, 0, std::move(value)}, detail::fixed_order, -1, true});
}

Wall Wall::where(const Formula& condition, const Wall& then, const Wall& otherwise) {
  const detail::SplitWall first = as_split(then);
  const detail::SplitWall second = as_split(otherwise);
  const auto choose = [&](const Formula& a, const Formula& b) { return detail::choice_of(condition, a, b); };
  const detail::RobinWall robin{choose(first.robin.a, second.robin.a), choose(first.robin.b, second.robin.b),
                                choose(first.robin.c, second.robin.c)};
  const int highest_order = std::max(first.highest_order, second.highest_order);
  const detail::SplitWall split{robin, choose(first.order, second.order), highest_order,
                                first.fixes_ghosts || second.fixes_ghosts};
  const auto is_thermal = [](const Wall& wall) {
    return std::holds_alternative<detail::ThermalWall>(wall.rule_);
  };
  if (!is_thermal(then) && !is_thermal(otherwise))
    return highest_order < 0 && !split.fixes_ghosts ? Wall(robin) : Wall(split);

  const detail::ThermalWall a = detail::as_thermal(then);
  const detail::ThermalWall b = detail::as_thermal(otherwise);
  HeatTransfer terms;
  for (const auto term : {&HeatTransfer::flux, &HeatTransfer::h, &HeatTransfer::ambient,
                          &HeatTransfer::emissivity, &HeatTransfer::surroundings})
    terms.*term = choose(a.transfer.*term, b.transfer.*term);
  return Wall(detail::ThermalWall{choose(a.is_thermal, b.is_thermal), terms, split});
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

bool Walls::has_heat_transfer() const {
  return std::ranges::any_of(settings_->list, [&](const Setting& setting) {
    const Wall* in_force = find(setting.axis, setting.side, setting.comps.first);
    return std::holds_alternative<detail::ThermalWall>(detail::Access::data(*in_force));
  });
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
