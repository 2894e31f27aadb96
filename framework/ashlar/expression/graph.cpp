#include "ashlar/expression/graph.hpp"

#include <algorithm>
#include <bit>

#include "ashlar/core/no_traps.hpp"

namespace ashlar::detail {
namespace {

template <class T>
int place_or_append(std::vector<T>& list, const T& item) {
  const auto place = std::ranges::find(list, item) - list.begin();
  if (place == std::ssize(list)) list.push_back(item);
  return static_cast<int>(place);
}

}  // namespace

int Graph::add(Node node) {
  for (const int operand : node.operands) {
    if (operand < 0) continue;
    node.uses |= nodes_[operand].uses;
    node.expanded = std::min(node.expanded + nodes_[operand].expanded, max_expanded + 1);
  }
  const auto [place, is_new] = places_.try_emplace(
      {node.operation, node.operands, std::bit_cast<std::uint64_t>(node.value), node.source}, last() + 1);
  if (is_new) nodes_.push_back(node);
  return place->second;
}

int Graph::variable(const std::string& name) {
  return add(
      {.operation = Operation::variable, .source = place_or_append(variables_, name), .uses = on_variables});
}

int Graph::array(const std::shared_ptr<const DomainArray>& array) {
  return add({.operation = Operation::array, .source = place_or_append(arrays_, array), .uses = on_space});
}

int Graph::table(const std::shared_ptr<const Table>& table, int argument) {
  const NoTraps no_traps;
  if (nodes_[argument].uses == 0) return constant(interpolate_table(table->data(), nodes_[argument].value));
  return add({.operation = Operation::table,
              .operands = {argument, -1, -1},
              .source = place_or_append(tables_, table)});
}

int Graph::apply(Operation operation, int a, int b, int c) {
  const auto is_constant = [this](int node) { return node < 0 || nodes_[node].uses == 0; };
  const auto value = [this](int node) { return node < 0 ? 0 : nodes_[node].value; };
  const NoTraps no_traps;
  if (operation == Operation::copy) return a;
  if (operation == Operation::select && (is_constant(a) || b == c)) return value(a) != 0 ? b : c;
  if (operation == Operation::pow && is_constant(b) && value(b) == 2) {
    operation = Operation::square;
    b = -1;
  }
  if (is_constant(a) && is_constant(b) && is_constant(c))
    return constant(calculate(operation, value(a), value(b), value(c)));
  return add({.operation = operation, .operands = {a, b, c}});
}

int Graph::copy(const Graph& other, int node) {
  std::map<int, int> copies{{-1, -1}, {node, -1}};
  for (auto needed = copies.find(node); needed->first >= 0; --needed) {
    for (const int operand : other.nodes_[needed->first].operands) copies.emplace(operand, -1);
  }
  for (auto& [place, own] : copies) {
    if (place < 0) continue;
    Node copied = other.nodes_[place];
    for (int& operand : copied.operands) operand = copies.at(operand);
    int& source = copied.source;
    if (copied.operation == Operation::variable)
      source = place_or_append(variables_, other.variables_[source]);
    if (copied.operation == Operation::table) source = place_or_append(tables_, other.tables_[source]);
    if (copied.operation == Operation::array) source = place_or_append(arrays_, other.arrays_[source]);
    copied.expanded = 1;
    own = add(copied);
  }
  return copies.at(node);
}

Graph Graph::only(int node) const {
  Graph graph(variables_);
  graph.copy(*this, node);
  return graph;
}

Graph Graph::with_constant(Operation input, int source, double value) const {
  Graph graph(variables_);
  std::vector<int> own;
  for (const Node& node : nodes_) {
    const auto operand = [&](int n) { return node.operands[n] < 0 ? -1 : own[node.operands[n]]; };
    if (node.operation == input && node.source == source) {
      own.push_back(graph.constant(value));
    } else if (operand(0) < 0) {
      own.push_back(graph.copy(*this, static_cast<int>(own.size())));
    } else if (node.operation == Operation::table) {
      own.push_back(graph.table(tables_[node.source], operand(0)));
    } else {
      own.push_back(graph.apply(node.operation, operand(0), operand(1), operand(2)));
    }
  }
  return graph.only(own.back());
}

bool Graph::uses_variable(int variable) const {
  return std::ranges::any_of(nodes_, [&](const Node& node) {
    return node.operation == Operation::variable && node.source == variable;
  });
}

std::vector<double> Graph::values(unsigned known, const RealVect& position, double time,
                                  std::span<const double> variables) const {
  const NoTraps no_traps;  // Both sides of a choice are evaluated.
  std::vector<double> values(nodes_.size());
  const auto value_of = [&](const Node& node) {
    const auto operand = [&](int n) { return node.operands[n] < 0 ? 0 : values[node.operands[n]]; };
    switch (node.operation) {
      case Operation::constant:
        return node.value;
      case Operation::coordinate:
        return position[node.source];
      case Operation::time:
        return time;
      case Operation::variable:
        return variables[node.source];
      case Operation::table:
        return interpolate_table(tables_[node.source]->data(), operand(0));
      case Operation::array:
        return arrays_[node.source]->at(position);
      default:
        return calculate(node.operation, operand(0), operand(1), operand(2));
    }
  };
  for (std::size_t n = 0; n < nodes_.size(); ++n) {
    if ((nodes_[n].uses & ~known) == 0) values[n] = value_of(nodes_[n]);
  }
  return values;
}

}  // namespace ashlar::detail
