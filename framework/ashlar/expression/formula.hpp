// A number that may vary with position and time: an initial state, a coefficient, a value on a wall.
#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ashlar/index/real_vect.hpp"

namespace ashlar {

class Formula;

namespace detail {
struct Access;
class Graph;

/// Whether one that has no variables is the constant 0.
bool is_zero(const Formula& formula);

/// `condition ? then : otherwise`, and NaN where the condition is. It is an expression if they all are.
Formula choice_of(const Formula& condition, const Formula& then, const Formula& otherwise);

/// The condition that makes such a choice, or one within it, NaN at this point. Null if there is none.
const Formula* undecided_condition(const Formula& formula, const RealVect& position, double time);
}  // namespace detail

/// A constant, an expression from the inputs, or a host function of (t), (x, y, z) or (x, y, z, t). Its
/// arguments tell Ashlar how often it must be evaluated. Each thread calls a copy of its own.
class Formula {
 public:
  using Function = std::function<double(const RealVect& position, double time)>;

  Formula(Function function, bool varies_in_space, bool varies_in_time)
      : function_(std::move(function)), in_space_(varies_in_space), in_time_(varies_in_time) {}

  Formula(double value);

  template <std::invocable<double> F>
  Formula(F f) : Formula([f](const RealVect&, double t) { return f(t); }, false, true) {}

  template <std::invocable<double, double, double> F>
  Formula(F f) : Formula([f](const RealVect& p, double) { return f(p[0], p[1], p[2]); }, true, false) {}

  template <std::invocable<double, double, double, double> F>
  Formula(F f) : Formula([f](const RealVect& p, double t) { return f(p[0], p[1], p[2], t); }, true, true) {}

  /// On the host. `variables` are the values of the names that the expression was read with, in their order.
  double operator()(const RealVect& position, double time, std::span<const double> variables = {}) const;

  bool varies_in_space() const { return in_space_; }
  bool varies_in_time() const { return in_time_; }

  /// Whether it depends on the nth of those names.
  bool uses_variable(int n) const;

  /// What messages call it, such as `inputs.yaml:9: heat.initial`.
  const std::string& name() const { return name_; }

  [[nodiscard]] Formula named(std::string name) const {
    Formula copy = *this;
    copy.name_ = std::move(name);
    return copy;
  }

  /// An expression if both are, so kernels can still evaluate it. Neither may use variables.
  friend Formula operator+(const Formula& a, const Formula& b) { return a.joined(b, /*multiplies=*/false); }
  friend Formula operator*(const Formula& a, const Formula& b) { return a.joined(b, /*multiplies=*/true); }

 private:
  friend struct detail::Access;
  friend Formula detail::choice_of(const Formula&, const Formula&, const Formula&);
  friend const Formula* detail::undecided_condition(const Formula&, const RealVect&, double);
  explicit Formula(const std::shared_ptr<const detail::Graph>& graph);

  Formula joined(const Formula& other, bool multiplies) const;

  /// Null for a host function.
  const std::shared_ptr<const detail::Graph>& data() const { return graph_; }

  Function function_;
  std::shared_ptr<const detail::Graph> graph_;
  std::shared_ptr<const std::vector<Formula>> choice_;  // the arguments of choice_of, if that made it
  bool in_space_;
  bool in_time_;
  std::string name_ = "formula";
};

namespace detail {

/// The value of `node`.
Formula formula_of(const Graph& graph, int node);

/// An Error that names the first variable of `formula` beyond the `given` ones, if it uses any.
void require_variables(const Formula& formula, std::size_t given);

}  // namespace detail
}  // namespace ashlar
