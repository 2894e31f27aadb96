#include "ashlar/expression/program.hpp"

#include "ashlar/core/access.hpp"
#include "ashlar/core/error.hpp"
#include "ashlar/expression/compiler.hpp"

namespace ashlar::detail {

Program::Program(Formula formula) : formula_(std::move(formula)) {
  const auto& graph = Access::data(formula_);
  require(graph || !formula_.varies_in_space(), formula_.name(),
          " is a host function of x, y and z, which kernels cannot call; set a field to it, or write it in "
          "the kernel");
  Graph one_hoisted_value;
  one_hoisted_value.time();
  Compiled compiled = compile(graph ? *graph : one_hoisted_value);
  hoisted_ = std::move(compiled.hoisted);
  variables_ = compiled.variables;
  registers_ = compiled.registers;
  axes_ = compiled.axes;
  instructions_ = {compiled.instructions, "ashlar::instructions"};
  tables_ = {compiled.tables, "ashlar::tables"};
}

bool Program::has_arrays() const {
  return Access::data(formula_) && !Access::data(formula_)->arrays().empty();
}

void Program::load_arrays(const std::vector<Extent>& extents, Memory memory) {
  if (!has_arrays()) return;
  windows_.clear();
  std::vector<ArrayView> views;
  for (const auto& array : Access::data(formula_)->arrays())
    views.push_back(windows_.emplace_back(*array, extents, memory).view());
  arrays_ = {views, "ashlar::arrays"};
}

Routine Program::at(double time) const {
  Routine routine{Address<const Instruction>(instructions_.data()),
                  Address<const double>(tables_.data()),
                  Address<const ArrayView>(arrays_.data()),
                  static_cast<int>(instructions_.size()),
                  variables_,
                  registers_,
                  axes_,
                  static_cast<int>(hoisted_.size())};
  const auto& graph = Access::data(formula_);
  if (hoisted_.empty()) return routine;
  const std::vector<double> values =
      graph ? graph->values(Graph::on_time, {}, time, {}) : std::vector{formula_({}, time)};
  for (std::size_t n = 0; n < hoisted_.size(); ++n) routine.hoisted[n] = values[hoisted_[n]];
  return routine;
}

}  // namespace ashlar::detail
