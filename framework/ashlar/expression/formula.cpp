#include "ashlar/expression/formula.hpp"

#include <algorithm>
#include <cmath>

#include "ashlar/core/access.hpp"
#include "ashlar/core/error.hpp"
#include "ashlar/core/no_traps.hpp"
#include "ashlar/expression/graph.hpp"

namespace ashlar {

using detail::Graph;

namespace {

int select_unless_nan(Graph& graph, int condition, int then, int otherwise) {
  using enum detail::Operation;
  const int chosen = graph.apply(select, condition, then, otherwise);
  constexpr std::array tests = {less, less_equal, equal, not_equal, both, either};  // are never NaN
  if (then == otherwise || std::ranges::count(tests, graph.nodes()[condition].operation) > 0) return chosen;
  return graph.apply(select, graph.apply(equal, condition, condition), chosen, condition);
}

// It leaves out one that has no name, and repeats none.
std::string joined_name(const Formula& a, const char* between, const Formula& b) {
  const std::string unnamed = Formula(0).name();
  if (a.name() == unnamed) return b.name();
  return b.name() == unnamed || b.name() == a.name() ? a.name() : a.name() + between + b.name();
}

}  // namespace

Formula::Formula(double value) : in_space_(false), in_time_(false) {
  Graph graph;
  graph.constant(value);
  graph_ = std::make_shared<const Graph>(std::move(graph));
}

Formula::Formula(const std::shared_ptr<const Graph>& graph)
    : graph_(graph),
      in_space_((graph->nodes().back().uses & Graph::on_space) != 0),
      in_time_((graph->nodes().back().uses & Graph::on_time) != 0) {}

double Formula::operator()(const RealVect& position, double time, std::span<const double> variables) const {
  if (!graph_) return function_(position, time);
  const Graph::Node& whole = graph_->nodes().back();
  if (whole.uses == 0) return whole.value;
  detail::require_variables(*this, variables.size());
  return graph_->values(whole.uses, position, time, variables).back();
}

bool Formula::uses_variable(int n) const { return graph_ && graph_->uses_variable(n); }

Formula Formula::joined(const Formula& other, bool multiplies) const {
  detail::require_variables(*this, 0);
  detail::require_variables(other, 0);
  const std::string name = joined_name(*this, multiplies ? " times " : " plus ", other);
  if (graph_ && other.graph_) {
    Graph graph;
    const int a = graph.copy(*graph_, graph_->last());
    const int b = graph.copy(*other.graph_, other.graph_->last());
    const auto operation = multiplies ? detail::Operation::multiply : detail::Operation::add;
    return detail::formula_of(graph, graph.apply(operation, a, b)).named(name);
  }
  const auto join = [a = *this, b = other, multiplies](const RealVect& position, double time) {
    return multiplies ? a(position, time) * b(position, time) : a(position, time) + b(position, time);
  };
  return Formula(join, in_space_ || other.in_space_, in_time_ || other.in_time_).named(name);
}

Formula detail::formula_of(const Graph& graph, int node) {
  return Access::make<Formula>(std::make_shared<const Graph>(graph.only(node)));
}

bool detail::is_zero(const Formula& formula) {
  return !formula.varies_in_space() && !formula.varies_in_time() && formula({}, 0) == 0;
}

Formula detail::choice_of(const Formula& condition, const Formula& then, const Formula& otherwise) {
  const std::string name = joined_name(then, " or ", otherwise);
  Graph graph;
  std::vector<int> operands;
  bool in_space = false;
  bool in_time = false;
  for (const Formula* part : {&condition, &then, &otherwise}) {
    require_variables(*part, 0);
    if (const auto& own = Access::data(*part)) operands.push_back(graph.copy(*own, own->last()));
    in_space = in_space || part->varies_in_space();
    in_time = in_time || part->varies_in_time();
  }
  const auto choose = [=](const RealVect& position, double time) {
    const double holds = condition(position, time);
    return std::isnan(holds) ? holds : (holds != 0 ? then : otherwise)(position, time);
  };
  Formula choice = operands.size() == 3
                       ? formula_of(graph, select_unless_nan(graph, operands[0], operands[1], operands[2]))
                       : Formula(choose, in_space, in_time);
  choice.choice_ = std::make_shared<const std::vector<Formula>>(std::vector{condition, then, otherwise});
  return choice.named(name);
}

const Formula* detail::undecided_condition(const Formula& formula, const RealVect& position, double time) {
  if (!formula.choice_) return nullptr;
  const std::vector<Formula>& parts = *formula.choice_;
  const NoTraps no_traps;
  const double holds = parts[0](position, time);
  return std::isnan(holds) ? parts.data() : undecided_condition(parts[holds != 0 ? 1 : 2], position, time);
}

void detail::require_variables(const Formula& formula, std::size_t given) {
  const auto& graph = Access::data(formula);
  for (std::size_t n = given; graph && n < graph->variables().size(); ++n) {
    require(!graph->uses_variable(static_cast<int>(n)), formula.name(), ": uses ", graph->variables()[n],
            ", and was given no value for it");
  }
}

}  // namespace ashlar
