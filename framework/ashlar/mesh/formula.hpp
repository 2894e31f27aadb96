// A number that may vary with position and time: an initial state, a coefficient, a value on a wall.
#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <utility>

#include "ashlar/index/real_vect.hpp"

namespace ashlar {

/// A constant, or a host function of (t), (x, y, z) or (x, y, z, t). Its arguments tell Ashlar how often it
/// must be evaluated. Each thread calls a copy of its own.
class Formula {
 public:
  using Function = std::function<double(const RealVect& position, double time)>;

  Formula(Function function, bool varies_in_space, bool varies_in_time)
      : function_(std::move(function)), in_space_(varies_in_space), in_time_(varies_in_time) {}

  Formula(double value) : Formula([value](const RealVect&, double) { return value; }, false, false) {}

  template <std::invocable<double> F>
  Formula(F f) : Formula([f](const RealVect&, double t) { return f(t); }, false, true) {}

  template <std::invocable<double, double, double> F>
  Formula(F f) : Formula([f](const RealVect& p, double) { return f(p[0], p[1], p[2]); }, true, false) {}

  template <std::invocable<double, double, double, double> F>
  Formula(F f) : Formula([f](const RealVect& p, double t) { return f(p[0], p[1], p[2], t); }, true, true) {}

  double operator()(const RealVect& position, double time) const { return function_(position, time); }

  bool varies_in_space() const { return in_space_; }
  bool varies_in_time() const { return in_time_; }

  /// What messages call it, such as `inputs.yaml:9: heat.initial`.
  const std::string& name() const { return name_; }

  [[nodiscard]] Formula named(std::string name) const {
    Formula copy = *this;
    copy.name_ = std::move(name);
    return copy;
  }

 private:
  Function function_;
  bool in_space_;
  bool in_time_;
  std::string name_ = "formula";
};

}  // namespace ashlar
