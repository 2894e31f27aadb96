// Runs a program on a CPU thread for many points at once, so that each instruction is a vectorised loop.
#pragma once

#include <memory>

#include "ashlar/core/no_traps.hpp"
#include "ashlar/expression/formula_view.hpp"

namespace ashlar::detail {

/// Along rows, it works out once what depends on x alone, and once a row what does not depend on x.
class LaneMachine {
 public:
  static constexpr int width = 512;

  explicit LaneMachine(const Routine& routine);

  /// The caller sets these for each point: x, y and z, and from `first_variable` on, the variables.
  double* input(int place) { return buffers_[place].lanes; }

  /// The values of the first `count` points, until the next call.
  const double* run(int count);

  /// The same for points at one `y` and `z`, whose x rises. Unless it is the `first_row`, the count and x
  /// are those of the last call.
  const double* run_row(int count, double y, double z, bool first_row);

  /// What a register holds.
  struct Value {
    const double* lanes = nullptr;  ///< or null, if every lane would hold `scalar`
    double scalar = 0;
    bool differs_by_row = false;
  };

 private:
  // The padding keeps a lane's places in the buffers out of one set of the cache.
  struct alignas(64) LaneBuffer {
    double lanes[width + 24];
  };

  // After the registers come three for scalar operands, one for the last result, and those for values in x
  // alone.
  static constexpr int first_kept = 4;
  static constexpr int max_kept = 32;
  static constexpr int num_spare = first_kept + max_kept;
  double* spare(int n) { return buffers_[routine_.registers + n].lanes; }

  const double* execute(int count, bool first_row);
  double scalar_result(const Instruction& instruction, const Value (&in)[3]) const;
  void lane_results(const Instruction& instruction, const Value (&in)[3], int count, double* out);
  const double* as_lanes(const Value& value, int which, int count);
  void look_up(const ArrayView& array, int count, double* out) const;

  Routine routine_;
  NoTraps no_traps_;  // Both sides of a choice are evaluated, and the caller reports what is not finite.
  std::unique_ptr<LaneBuffer[]> buffers_;
  Value registers_[num_registers];
};

/// Sets `values[n]` for each of `count` points, whose x, then y, then z are in `coordinates`. All is where
/// kernels run.
void evaluate_at(const Routine& routine, const double* coordinates, std::int64_t count, double* values);

}  // namespace ashlar::detail
