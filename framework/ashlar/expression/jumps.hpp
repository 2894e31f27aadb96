// Whether an expression can jump.
#pragma once

#include <algorithm>

#include "ashlar/core/access.hpp"
#include "ashlar/expression/formula.hpp"
#include "ashlar/expression/graph.hpp"

namespace ashlar::detail {

/// Whether it has an operation that jumps, and for whose `Graph::Node::uses` the test holds.
template <class Test>
bool has_jump(const Formula& formula, const Test& is_of_interest) {
  using enum Operation;
  constexpr std::array jumps{less, less_equal, equal, not_equal, sign, floor, ceil, round, fmod, array};
  const auto& graph = Access::data(formula);
  return graph && std::ranges::any_of(graph->nodes(), [&](const Graph::Node& node) {
           return std::ranges::count(jumps, node.operation) > 0 && is_of_interest(node.uses);
         });
}

/// Whether it jumps everywhere at one moment, as a pulse does.
inline bool jumps_in_time(const Formula& formula) {
  return has_jump(formula, [](unsigned uses) { return uses == Graph::on_time; });
}

}  // namespace ashlar::detail
