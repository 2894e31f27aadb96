#include "ashlar/expression/compiler.hpp"

#include <algorithm>

#include "ashlar/core/error.hpp"

namespace ashlar::detail {
namespace {

// A value to work out. Its operands are steps, or else nodes that are there from the start.
struct Step {
  int node = 0;
  std::array<int, 3> steps{-1, -1, -1};
};

class Compiler {
 public:
  explicit Compiler(const Graph& graph) : nodes_(graph.nodes()), given_(nodes_.size(), -1) {
    for (const auto& table : graph.tables()) {
      table_starts_.push_back(static_cast<double>(out_.tables.size()));
      out_.tables.insert(out_.tables.end(), table->begin(), table->end());
    }
    give_registers();
    hoist();
    count_registers();
  }

  // Shared values may need too many registers. Working each out again where it is used never does.
  Compiled compile() && {
    if (!emit(order(/*share=*/true))) require(emit(order(false)), "an expression needs too many registers");
    return std::move(out_);
  }

 private:
  int last() const { return static_cast<int>(nodes_.size()) - 1; }
  int first_free() const { return first_variable + out_.variables + static_cast<int>(out_.hoisted.size()); }
  bool is_given(int node) const { return node < 0 || given_[node] >= 0; }

  void give_registers() {
    for (int n = 0; n <= last(); ++n) {
      const Graph::Node& node = nodes_[n];
      if (node.operation == Operation::constant) given_[n] = immediate;
      if (node.operation == Operation::array) out_.axes = 0b111;
      if (node.operation == Operation::coordinate) {
        given_[n] = node.source;
        out_.axes |= 1U << node.source;
      }
      if (node.operation != Operation::variable) continue;
      require(node.source < max_variables, "an expression in a kernel takes at most ", max_variables,
              " variables");
      given_[n] = first_variable + node.source;
      out_.variables = std::max(out_.variables, node.source + 1);
    }
  }

  // The largest parts that depend on the time alone. If they are too many, the rest start from the time.
  void hoist() {
    std::vector<int> parts;
    const auto note = [&](int node) {
      if (node >= 0 && nodes_[node].uses == Graph::on_time && std::ranges::count(parts, node) == 0)
        parts.push_back(node);
    };
    note(last());
    for (const Graph::Node& node : nodes_) {
      if (node.uses != Graph::on_time) std::ranges::for_each(node.operands, note);
    }
    if (std::ssize(parts) > max_hoisted) {
      parts.resize(max_hoisted - 1);
      note(static_cast<int>(std::ranges::find(nodes_, Operation::time, &Graph::Node::operation) -
                            nodes_.begin()));
    }
    for (const int node : parts) {
      given_[node] = first_free();
      out_.hoisted.push_back(node);
    }
  }

  // Sethi and Ullman's numbers: few registers serve if the operand that needs most comes first.
  void count_registers() {
    for (int n = 0; n <= last(); ++n) {
      std::array<int, 3> each{};
      for (int which = 0; which < 3; ++which) each[which] = need(nodes_[n].operands[which]);
      std::ranges::sort(each, std::greater());
      needs_.push_back(is_given(n) ? 0 : std::max({each[0], each[1] + 1, each[2] > 0 ? each[2] + 2 : 0}));
    }
  }
  int need(int node) const { return node < 0 ? 0 : needs_[node]; }

  // A walk with a stack of its own, since a long sum is as deep as it is long.
  std::vector<Step> order(bool share) const {
    struct Visit {
      Step step;
      int waiting_for = -1;
    };
    std::vector<Step> steps;
    std::vector<int> done(nodes_.size(), -1);
    for (std::vector<Visit> stack{{{last()}}}; !stack.empty();) {
      auto& [step, waiting_for] = stack.back();
      const std::array<int, 3>& operands = nodes_[step.node].operands;
      if (waiting_for >= 0) step.steps[waiting_for] = static_cast<int>(steps.size()) - 1;
      waiting_for = -1;
      for (int which = 0; which < 3 && !is_given(step.node); ++which) {
        if (is_given(operands[which]) || step.steps[which] >= 0) continue;
        if (share && done[operands[which]] >= 0) {
          step.steps[which] = done[operands[which]];
        } else if (waiting_for < 0 || need(operands[which]) > need(operands[waiting_for])) {
          waiting_for = which;
        }
      }
      if (waiting_for >= 0) {
        stack.push_back({{operands[waiting_for]}});
        continue;
      }
      // An instruction has one immediate operand, and a choice may be between two constants.
      if (!is_given(step.node) && is_constant(operands[1]) && is_constant(operands[2])) {
        step.steps[2] = static_cast<int>(steps.size());
        steps.push_back({operands[2]});
      }
      done[step.node] = static_cast<int>(steps.size());
      steps.push_back(step);
      stack.pop_back();
    }
    return steps;
  }
  bool is_constant(int node) const { return node >= 0 && given_[node] == immediate; }

  // False if the registers run out.
  bool emit(const std::vector<Step>& steps) {
    const int count = static_cast<int>(steps.size());
    std::vector<int> last_read(count, -1);
    for (int n = 0; n < count; ++n) {
      for (const int read : steps[n].steps) {
        if (read >= 0) last_read[read] = n;
      }
    }
    std::vector<int> busy_until(num_registers, -1);
    out_.instructions.clear();
    out_.registers = first_free();
    for (int n = 0; n < count; ++n) {
      Instruction instruction = instruction_for(steps[n]);
      if (last_read[n] > n + 1) {
        const auto idle = std::find_if(busy_until.begin() + first_free(), busy_until.end(),
                                       [n](int until) { return until <= n; });
        if (idle == busy_until.end()) return false;
        *idle = last_read[n];
        instruction.result = static_cast<std::uint8_t>(idle - busy_until.begin());
        out_.registers = std::max(out_.registers, instruction.result + 1);
      }
      out_.instructions.push_back(instruction);
    }
    return true;
  }

  Instruction instruction_for(const Step& step) const {
    const Graph::Node& node = nodes_[step.node];
    const bool copies = is_given(step.node);
    Instruction instruction{.operation = copies ? Operation::copy : node.operation};
    if (instruction.operation == Operation::table) instruction.constant = table_starts_[node.source];
    if (instruction.operation == Operation::array) instruction.constant = node.source;
    const std::array<int, 3> operands = copies ? std::array{step.node, -1, -1} : node.operands;
    for (int which = 0; which < 3 && operands[which] >= 0; ++which) {
      ++instruction.num_operands;
      const int earlier = step.steps[which];
      std::uint8_t& operand = instruction.operands[which];
      if (earlier >= 0) {
        operand =
            earlier + 1 == std::ssize(out_.instructions) ? last_result : out_.instructions[earlier].result;
      } else {
        operand = static_cast<std::uint8_t>(given_[operands[which]]);
        if (operand == immediate) instruction.constant = nodes_[operands[which]].value;
      }
    }
    instruction.form = static_cast<std::uint8_t>(form_of(
        instruction.operation, source_of(instruction.operands[0]), source_of(instruction.operands[1])));
    return instruction;
  }

  const std::vector<Graph::Node>& nodes_;
  std::vector<int> given_;  // the operand that holds each node from the start, or -1
  std::vector<int> needs_;
  std::vector<double> table_starts_;
  Compiled out_;
};

}  // namespace

Compiled compile(const Graph& graph) { return Compiler(graph).compile(); }

}  // namespace ashlar::detail
