// Turns an expression's graph into instructions.
#pragma once

#include <vector>

#include "ashlar/expression/formula_view.hpp"
#include "ashlar/expression/graph.hpp"

namespace ashlar::detail {

struct Compiled {
  std::vector<Instruction> instructions;
  std::vector<double> tables;  ///< one after another
  std::vector<int> hoisted;    ///< the nodes whose values the host works out for each time
  int variables = 0;           ///< up to the last one that is used
  int registers = 0;           ///< likewise
  unsigned axes = 0;           ///< a bit for each coordinate that is used
};

/// For the graph's last node.
Compiled compile(const Graph& graph);

}  // namespace ashlar::detail
