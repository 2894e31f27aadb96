#include "ashlar/driver/probes.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "ashlar/driver/typed_inputs.hpp"
#include "ashlar/inputs/input_text.hpp"
#include "ashlar/walls/probe.hpp"

namespace ashlar::detail {
namespace {

bool can_name_a_probe(const std::string& name) {
  return !name.empty() && !name.starts_with('-') &&
         lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") == name.npos;
}

}  // namespace

Probes::Probes(const Inputs& inputs, const Geometry& geom, const FieldState& state)
    : geom_(geom),
      state_(state),
      entries_(entries_of(inputs, "history.probes", "{centre: [0.5, 0.5, 0.5]}")) {
  for (const auto& [name, value] : entries_) {
    if (!can_name_a_probe(name))
      value.fail("a probe's name has only letters, digits, '_', '.' and '-', and does not start with '-'");
    RealVect point = value.real_vect();
    for (int axis = 0; axis < 3; ++axis) {
      // 3 * 0.1 is on the wall at 0.3.
      const double inside = std::clamp(point[axis], geom.lo()[axis], geom.hi()[axis]);
      const double largest = std::max(std::abs(geom.lo()[axis]), std::abs(geom.hi()[axis]));
      if (std::abs(point[axis] - inside) > Schedule::rounding * largest)
        value.fail(cat(axis_name(axis), " = ", point[axis], " is outside the domain, which runs from ",
                       geom.lo()[axis], " to ", geom.hi()[axis]));
      point[axis] = inside;
    }
    points_.push_back(point);
  }
}

void Probes::add(const NamedField& field, const std::optional<Walls>& walls) {
  fields_.push_back({field, walls});
}

// Where the app names none, it is those that the set-up filled this component with, or else those that it
// read for its only field. Either way the app must still hold them, as a condition may refer to its
// variables.
std::optional<Walls> Probes::known_walls(const Probed& probed, int comp,
                                         const BoundarySection& boundary) const {
  if (probed.walls) return probed.walls;
  std::optional<Walls> filled;
  for (const LastFill& fill :
       probed.field.visit([](const auto& field) { return storage(field).last_fills(); })) {
    if (comp >= fill.first_comp && comp < fill.first_comp + fill.ncomp && !fill.walls.expired())
      filled = Access::make<Walls>(fill.geom, fill.walls.lock());
  }
  if (filled || fields_.size() > 1) return filled;
  return boundary.only_one_held(geom_, shape_of(probed.field).ncomp);
}

// A side that has no condition is extrapolated to. It returns nothing if that is so of all.
std::optional<Walls> Probes::complete_walls(const Probed& probed, const BoundarySection& boundary) const {
  std::optional<Walls> complete;
  for (int comp = 0; comp < shape_of(probed.field).ncomp; ++comp) {
    const std::optional<Walls> known = known_walls(probed, comp, boundary);
    for (int axis = 0; known && axis < 3; ++axis) {
      for (const Side side : {Side::lo, Side::hi}) {
        const Wall* wall = known->find(axis, side, comp);
        if (wall == nullptr || !has_walls(geom_, axis)) continue;
        if (!complete) complete.emplace(geom_).set(Wall::extrapolate(1));
        complete->set(axis, side, *wall, comp);
      }
    }
  }
  return complete;
}

void Probes::add_columns(Outputs& outputs, const BoundarySection& boundary) {
  if (points_.empty()) return;
  std::set<std::string> taken(outputs.columns().names().begin(), outputs.columns().names().end());
  std::vector<std::string> columns;
  for (const auto& [name, value] : entries_) {
    for (const Probed& probed : fields_) {
      for (const std::string& component : probed.field.names()) {
        columns.push_back(cat(name, '_', component));
        if (!taken.insert(columns.back()).second)
          value.fail(
              cat("the history already has a column ", excerpt(columns.back()), "; give another name"));
      }
    }
  }
  for (Probed& probed : fields_) probed.walls = complete_walls(probed, boundary);
  outputs.add_columns(columns, [this](double time) { return values(time); });
}

std::vector<double> Probes::values(double time) const {
  std::vector<std::vector<double>> by_field;
  by_field.reserve(fields_.size());
  for (const Probed& probed : fields_) {
    by_field.push_back(probed.field.visit([&]<class T>(const FabArray<T>& field) {
      if constexpr (std::is_same_v<T, double>) {
        if (state_.is_refined())
          return probe(state_.refined_levels(), probed.walls.value_or(Walls(geom_).set(Wall::extrapolate(1))),
                       time, points_);
      }
      return probed.walls ? probe(field, *probed.walls, time, points_) : probe(field, geom_, points_);
    }));
  }
  std::vector<double> row;
  for (std::ptrdiff_t point = 0; point < std::ssize(points_); ++point) {
    for (const std::vector<double>& found : by_field) {
      const std::ptrdiff_t ncomp = std::ssize(found) / std::ssize(points_);
      row.insert(row.end(), found.begin() + point * ncomp, found.begin() + (point + 1) * ncomp);
    }
  }
  return row;
}

}  // namespace ashlar::detail
