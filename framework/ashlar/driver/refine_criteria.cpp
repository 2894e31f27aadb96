#include "ashlar/driver/refine_criteria.hpp"

#include <algorithm>

#include "ashlar/expression/graph.hpp"
#include "ashlar/inputs/input_text.hpp"

namespace ashlar::detail {

struct GradientAbove {
  int comp;
  double absolute;
  double relative;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const LevelCell& cell) const {
    return cell.gradient(comp) > absolute + relative * Kokkos::fabs(cell.value(comp));
  }
};

struct TagNonZero {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<int>& tags,
                                              const Array4<const double>& holds) const {
    tags(i, j, k) |= holds(i, j, k) != 0 ? 1 : 0;
  }
};

namespace {

Tagger read_where(const InputValue& where, std::vector<std::string> variables) {
  const auto level = static_cast<int>(variables.size());
  if (std::ranges::count(variables, "level") == 0) variables.emplace_back("level");
  return [level, condition = where.formula_in_time(variables)](FabArray<int>& tags, const FieldLevel& state,
                                                               double time) {
    Formula own = condition;
    if (condition.uses_variable(level)) {
      const Graph graph = Access::data(condition)->with_constant(Operation::variable, level, state.level);
      own = formula_of(graph, graph.last()).named(condition.name());
    }
    MultiFab holds = MultiFab::scratch(tags.layout(), 1, 0);
    holds.set(own, state.geom, state.field, 0, time);
    ParallelFor(std::tie(tags, std::as_const(holds)), TagNonZero{}, "ashlar::tag_where");
  };
}

Tagger read_gradient(const InputValue& component, const InputValue& above, bool is_relative,
                     const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, component.text());
  if (found == names.end())
    component.fail(cat("the state has no component ", excerpt(component.text()), ' ',
                       suggestion(component.text(), names)));
  const double least = above.number();
  if (least < 0) above.fail(cat("must not be negative, and is ", least));
  return tag_where(GradientAbove{static_cast<int>(found - names.begin()), is_relative ? 0 : least,
                                 is_relative ? least : 0},
                   "ashlar::tag_gradient");
}

Tagger read_criterion(const InputValue& criterion, const std::vector<std::string>& names) {
  if (!criterion.is_map())
    criterion.fail("expected a criterion, such as {where: x < 0.5} or {gradient: " + names[0] +
                   ", above: 0.1}");
  criterion.allow_only({"where", "gradient", "relative_gradient", "above"});
  const InputValue where = criterion["where"];
  const InputValue absolute = criterion["gradient"];
  const InputValue relative = criterion["relative_gradient"];
  if (std::ranges::count(std::array{where.present(), absolute.present(), relative.present()}, true) != 1)
    criterion.fail(
        "a criterion has one of where, gradient and relative_gradient; list several, and any of them "
        "refines");
  if (!where.present())
    return read_gradient(relative.present() ? relative : absolute, criterion["above"], relative.present(),
                         names);
  if (criterion["above"].present())
    criterion["above"].fail("is for a gradient; write the comparison in the where");
  return read_where(where, names);
}

}  // namespace

std::vector<Tagger> read_criteria(const InputValue& refine, const std::vector<std::string>& names) {
  std::vector<Tagger> taggers;
  if (!refine.present()) return taggers;
  for (const InputValue& criterion : refine.is_list() ? refine.items() : std::vector{refine})
    taggers.push_back(read_criterion(criterion, names));
  return taggers;
}

}  // namespace ashlar::detail
