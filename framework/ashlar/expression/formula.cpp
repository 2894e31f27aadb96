#include "ashlar/expression/formula.hpp"

#include "ashlar/core/access.hpp"
#include "ashlar/core/error.hpp"
#include "ashlar/expression/graph.hpp"

namespace ashlar {

using detail::Graph;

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

Formula detail::formula_of(const Graph& graph, int node) {
  return Access::make<Formula>(std::make_shared<const Graph>(graph.only(node)));
}

Formula detail::choice_of(const Formula& condition, const Formula& then, const Formula& otherwise) {
  const std::string unnamed = Formula(0).name();
  const std::string name = otherwise.name() == unnamed ? then.name()
                           : then.name() == unnamed    ? otherwise.name()
                                                       : cat(then.name(), " or ", otherwise.name());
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
  if (operands.size() == 3)
    return formula_of(graph, graph.apply(Operation::select, operands[0], operands[1], operands[2]))
        .named(name);
  const auto choose = [=](const RealVect& position, double time) {
    return (condition(position, time) != 0 ? then : otherwise)(position, time);
  };
  return Formula(choose, in_space, in_time).named(name);
}

void detail::require_variables(const Formula& formula, std::size_t given) {
  const auto& graph = Access::data(formula);
  for (std::size_t n = given; graph && n < graph->variables().size(); ++n) {
    require(!graph->uses_variable(static_cast<int>(n)), formula.name(), ": uses ", graph->variables()[n],
            ", and was given no value for it");
  }
}

}  // namespace ashlar
