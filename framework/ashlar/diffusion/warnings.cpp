#include "ashlar/diffusion/warnings.hpp"

#include <algorithm>
#include <cmath>

#include "ashlar/diffusion/source.hpp"
#include "ashlar/diffusion/wall_law.hpp"
#include "ashlar/expression/graph.hpp"
#include "ashlar/field/fused.hpp"

namespace ashlar {
namespace detail::diffusion {

// Values that are not finite count as 0. The centres' are refused elsewhere.
struct SampleMagnitude {
  FormulaView formula;
  Geometry geom;

  KOKKOS_FUNCTION std::tuple<double, double, double, double> operator()(
      int i, int j, int k, const Array4<const double>& phi) const {
    const double value = Kokkos::fabs(formula(geom.position({i, j, k}), phi(i, j, k)));
    const double size = Kokkos::isfinite(value) ? value : 0;
    const double inverse = size > 0x1p-900 ? 1 / size : 0;
    return {size, inverse, size, size};
  }
};

namespace {

struct Survey {
  double sum = 0;
  double sum_of_inverses = 0;
  double least = std::numeric_limits<double>::infinity();
  double greatest = 0;
};

template <class Test>
bool has_jump(const Formula& formula, const Test& is_of_interest) {
  using enum Operation;
  constexpr std::array jumps{less, less_equal, equal, not_equal, sign, floor, ceil, round, fmod, array};
  const auto& graph = Access::data(formula);
  return graph && std::ranges::any_of(graph->nodes(), [&](const Graph::Node& node) {
           return std::ranges::count(jumps, node.operation) > 0 && is_of_interest(node.uses);
         });
}

// At the centres, and along each cell's diagonal.
std::pair<Survey, Survey> survey(const Formula& formula, const MultiFab& phi, const Geometry& geom) {
  const DeviceFormula compiled(formula, phi.layout(), geom);
  const auto add = [&](Survey& to, double offset, double weight) {
    const auto [sum, inverses, least, greatest] = ParallelReduce(
        phi, ReduceOps<Sum, Sum, Min, Max>{},
        SampleMagnitude{compiled.at(0), shifted(geom, {offset, offset, offset})}, "ashlar::thin_features");
    to = {to.sum + weight * sum, to.sum_of_inverses + weight * inverses, std::min(to.least, least),
          std::max(to.greatest, greatest)};
  };
  Survey centres;
  add(centres, 0, 1);
  // Simpson's three-eighths rule, whose points are a third of a cell apart.
  Survey between;
  for (const double side : {-1, 1}) {
    add(between, side * near_the_face, 1.0 / 8);
    add(between, side / 6, 3.0 / 8);
  }
  return {centres, between};
}

bool differ(double a, double b) { return std::abs(a - b) > 0.1 * std::max(a, b); }

}  // namespace
}  // namespace detail::diffusion

std::vector<std::string> thin_features(const DiffusionProblem& problem, const MultiFab& phi) {
  using namespace detail::diffusion;
  const Geometry& geom = problem.walls.geometry();
  constexpr const char* advice = "; use more cells, or put its edges on the cells' faces";
  std::vector<std::string> lines;
  if (detail::Access::data(problem.source) && problem.source.varies_in_space()) {
    const auto [centres, between] = survey(problem.source, phi, geom);
    if (differ(centres.sum, between.sum)) {
      lines.push_back(
          detail::cat(problem.source.name(), ": is too thin for the grid, whose centres see about ",
                      std::round(100 * std::min(centres.sum / std::max(between.sum, 0x1p-1022), 1e4)),
                      "% of it", problem.total_source ? ". The total is exact all the same" : "", advice));
    }
  }
  std::vector<const detail::Graph*> seen;
  for (const Formula* material :
       {problem.conductivity.data(), &problem.conductivity[1], &problem.conductivity[2], &problem.capacity}) {
    if (!has_jump(*material, [](unsigned uses) { return (uses & detail::Graph::on_space) != 0; })) continue;
    if (std::ranges::count(seen, detail::Access::data(*material).get()) > 0) continue;
    seen.push_back(detail::Access::data(*material).get());
    const auto [centres, between] = survey(*material, phi, geom);
    if (differ(centres.sum, between.sum) || differ(centres.sum_of_inverses, between.sum_of_inverses) ||
        between.least < centres.least / 1.25 || between.greatest > 1.25 * centres.greatest)
      lines.push_back(
          material->name() +
          ": has a material that is too thin for the grid, whose centres miss it or misjudge its size" +
          advice);
  }
  return lines;
}

std::vector<std::string> switches_in_time(const DiffusionProblem& problem) {
  using namespace detail::diffusion;
  std::vector<Formula> formulas{problem.source, problem.total_source.value_or(0)};
  for (int axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::lo, Side::hi}) {
      const Wall* wall = problem.walls.find(axis, side, 0);
      if (wall != nullptr && !detail::is_custom(*wall))
        std::ranges::copy(WallLaw::formulas_of(detail::as_thermal(*wall)), std::back_inserter(formulas));
    }
  }
  std::vector<std::string> names;
  for (const Formula& formula : formulas) {
    const bool switches = has_jump(formula, [](unsigned uses) { return uses == detail::Graph::on_time; });
    if (switches && formula.name() != Formula(0).name() && std::ranges::count(names, formula.name()) == 0)
      names.push_back(formula.name());
  }
  return names;
}

}  // namespace ashlar
