// Runs a program on a CPU thread for many points at once, so that each instruction is a vectorised loop.
#pragma once

#include "ashlar/core/no_traps.hpp"
#include "ashlar/expression/formula_view.hpp"

namespace ashlar::detail {

class LaneMachine {
 public:
  static constexpr int width = 128;

  explicit LaneMachine(const Routine& routine);

  /// The caller sets these for each point: x, y and z, and from `first_variable` on, the variables.
  double* input(int place) { return registers_[place]; }

  /// The values of the first `count` points, until the next call. `in_a_row` promises one y, one z and
  /// rising x.
  const double* run(int count, bool in_a_row);

 private:
  void look_up(const ArrayView& array, int count, bool in_a_row, double* out) const;

  Routine routine_;
  NoTraps no_traps_;  // Both sides of a choice are evaluated, and the caller reports what is not finite.
  alignas(64) double registers_[num_registers][width];
  alignas(64) double result_[width] = {};
  alignas(64) double immediate_[width];
};

/// Sets `values[n]` for each of `count` points, whose x, then y, then z are in `coordinates`. All is where
/// kernels run.
void evaluate_at(const Routine& routine, const double* coordinates, std::int64_t count, double* values);

}  // namespace ashlar::detail
