// An expression as a graph of operations, in which what is constant is folded and what repeats is shared.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "ashlar/expression/domain_array.hpp"
#include "ashlar/expression/operation.hpp"
#include "ashlar/expression/table.hpp"

namespace ashlar::detail {

/// Nodes are known by their places, and come after their operands. The last is the value of a Formula's
/// graph.
class Graph {
 public:
  /// The bits of `Node::uses`.
  static constexpr unsigned on_space = 1, on_time = 2, on_variables = 4;

  struct Node {
    Operation operation = Operation::constant;
    std::array<int, 3> operands{-1, -1, -1};
    double value = 0;  ///< of a constant
    int source = 0;    ///< which axis, variable, table or array
    unsigned uses = 0;
    int expanded = 1;  ///< its nodes if nothing were shared, up to `max_expanded + 1`
  };

  /// No text within the limit of length comes to so many nodes without defined names.
  static constexpr int max_expanded = 20000;

  explicit Graph(std::vector<std::string> variables = {}) : variables_(std::move(variables)) {}

  /// Each of these returns a node, which may be an old one.
  int constant(double value) { return add({.value = value}); }
  int coordinate(int axis) {
    return add({.operation = Operation::coordinate, .source = axis, .uses = on_space});
  }
  int time() { return add({.operation = Operation::time, .uses = on_time}); }
  int variable(const std::string& name);  ///< A new name goes after the others.
  int array(const std::shared_ptr<const DomainArray>& array);
  int table(const std::shared_ptr<const Table>& table, int argument);
  int apply(Operation operation, int a, int b = -1, int c = -1);
  int copy(const Graph& other, int node);

  /// Just what `node` needs, with the same variables.
  Graph only(int node) const;

  /// With a constant for one coordinate or variable, which `source` numbers. Arrays still follow the
  /// position.
  Graph with_constant(Operation input, int source, double value) const;

  const std::vector<Node>& nodes() const { return nodes_; }
  int last() const { return static_cast<int>(nodes_.size()) - 1; }
  const std::vector<std::string>& variables() const { return variables_; }
  const std::vector<std::shared_ptr<const Table>>& tables() const { return tables_; }
  const std::vector<std::shared_ptr<const DomainArray>>& arrays() const { return arrays_; }
  bool uses_variable(int variable) const;

  /// On the host: the value of each node that uses no more than `known`.
  std::vector<double> values(unsigned known, const RealVect& position, double time,
                             std::span<const double> variables) const;

 private:
  int add(Node node);

  std::vector<Node> nodes_;
  std::map<std::tuple<Operation, std::array<int, 3>, std::uint64_t, int>, int> places_;
  std::vector<std::string> variables_;
  std::vector<std::shared_ptr<const Table>> tables_;
  std::vector<std::shared_ptr<const DomainArray>> arrays_;
};

}  // namespace ashlar::detail
