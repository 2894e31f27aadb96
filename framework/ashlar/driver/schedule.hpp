// A stretch of steps with a fixed dt, and their times.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

namespace ashlar::detail {

struct Moment {
  std::int64_t step = 0;
  double time = 0;
};

/// It ends after `nsteps` or at `stop_time`, whichever comes first. Only the last step may be shorter than
/// dt.
class Schedule {
 public:
  static constexpr std::int64_t max_steps = 1'000'000'000'000;

  /// Times that differ by no more than this fraction are the same but for rounding.
  static constexpr double rounding = 8 * std::numeric_limits<double>::epsilon();

  /// Steps are numbered on from `start`. There are none if it is at or past a limit.
  Schedule(double dt, std::optional<std::int64_t> nsteps, std::optional<double> stop_time, Moment start = {});

  double dt() const { return dt_; }

  /// The step count at the end.
  std::int64_t steps() const { return steps_; }

  /// The steps before this one are all dt long.
  std::int64_t full_steps() const { return last_dt_ == dt_ ? steps_ : steps_ - 1; }
  double last_dt() const { return last_dt_; }

  /// A product, not a running sum, so that it does not depend on how steps are grouped.
  double time_after(std::int64_t step) const {
    return step == steps_ ? end_time_ : start_.time + static_cast<double>(step - start_.step) * dt_;
  }

 private:
  Moment start_;
  double dt_;
  double last_dt_;
  std::int64_t steps_;
  double end_time_;
};

}  // namespace ashlar::detail
