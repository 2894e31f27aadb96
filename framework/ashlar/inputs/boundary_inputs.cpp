#include "ashlar/inputs/boundary_inputs.hpp"

#include "ashlar/core/error.hpp"

namespace ashlar {
namespace {

bool is_by_side(const InputValue& value) {
  return value.is_map() && (value["lo"].present() || value["hi"].present());
}

bool is_zero(const Formula& formula) {
  return !formula.varies_in_space() && !formula.varies_in_time() && formula({}, 0) == 0;
}

Wall read_condition(const InputValue& value, const std::string& other_words) {
  if (value.is("even")) return Wall::even();
  if (value.is("odd")) return Wall::odd();
  if (value.is("periodic"))
    value.fail("an axis is periodic on both sides and for all components, or not at all");
  if (!value.is_map()) {
    value.fail("expected periodic, " + other_words +
               "even, odd, {dirichlet: v}, {neumann: v}, {robin: {a: v, b: v, c: v}} or "
               "{extrapolate: order}");
  }
  value.allow_only({"dirichlet", "neumann", "robin", "extrapolate"});
  int given = 0;
  for (const char* kind : {"dirichlet", "neumann", "robin", "extrapolate"})
    given += value[kind].present() ? 1 : 0;
  if (given != 1) value.fail(detail::cat("a wall takes one condition, and has ", given));
  if (value["dirichlet"].present()) return Wall::dirichlet(value["dirichlet"].formula_in_time());
  if (value["neumann"].present()) return Wall::neumann(value["neumann"].formula_in_time());
  if (value["extrapolate"].present())
    return Wall::extrapolate(static_cast<int>(value["extrapolate"].integer(0, 1)));
  const InputValue robin = value["robin"];
  robin.allow_only({"a", "b", "c"});
  return Wall::robin(robin["a"].formula_in_time(), robin["b"].formula_in_time(),
                     robin["c"].formula_in_time());
}

// A flat axis carries no flux, so a condition that would drive one must not pass unnoticed.
bool drives_flux(const Wall& wall) {
  const auto* robin = std::get_if<detail::RobinWall>(&detail::Access::data(wall));
  return robin != nullptr && !(is_zero(robin->a) && is_zero(robin->c));
}

void read_side(Walls& walls, int axis, Side side, const InputValue& value, int ncomp,
               const std::vector<WallWord>& words) {
  if (!value.present()) value.fail("is required, since the axis's other side has a condition");
  std::string other_words;
  for (const auto& [word, meaning] : words) {
    if (!value.is_list()) other_words += word + ", ";
    if (!value.is(word)) continue;
    for (int comp = 0; comp < ncomp; ++comp) walls.set(axis, side, meaning(axis, comp), comp);
    return;
  }
  const std::vector<InputValue> conditions = value.is_list() ? value.items() : std::vector{value};
  if (value.is_list() && static_cast<int>(conditions.size()) != ncomp) {
    value.fail(detail::cat("a list holds one condition for each of ", ncomp, " component(s), and this has ",
                           conditions.size(), "; for the two sides write {lo: ..., hi: ...}"));
  }
  int comp = 0;
  for (const InputValue& condition : conditions) {
    const Wall wall = read_condition(condition, other_words);
    if (walls.geometry().is_flat(axis) && drives_flux(wall)) {
      condition.fail(detail::cat(detail::axis_name(axis),
                                 " is flat (one cell long), so this would have no effect; ",
                                 "make it periodic or {neumann: 0}, or give the axis 2 cells or more"));
    }
    walls.set(axis, side, wall, value.is_list() ? Components(comp++) : Components());
  }
}

}  // namespace

bool reads_as_periodic(const InputValue& axis) {
  if (!is_by_side(axis)) return !axis.present() || axis.is("periodic");
  axis.allow_only({"lo", "hi"});
  return axis["lo"].is("periodic") && axis["hi"].is("periodic");
}

void read_walls(Walls& walls, int axis, const InputValue& value, int ncomp,
                const std::vector<WallWord>& words) {
  if (reads_as_periodic(value)) return;
  read_side(walls, axis, Side::lo, is_by_side(value) ? value["lo"] : value, ncomp, words);
  read_side(walls, axis, Side::hi, is_by_side(value) ? value["hi"] : value, ncomp, words);
}

}  // namespace ashlar
