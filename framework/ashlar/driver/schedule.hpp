// The steps of a run with a fixed dt, and their times.
#pragma once

#include <cstdint>
#include <optional>

namespace ashlar::detail {

/// A run ends after `nsteps` or at `stop_time`, whichever comes first. Only the last step may be shorter than
/// dt.
class Schedule {
 public:
  static constexpr std::int64_t max_steps = 1'000'000'000'000;

  /// At least one of the limits is given, and it comes within `max_steps`.
  Schedule(double dt, std::optional<std::int64_t> nsteps, std::optional<double> stop_time);

  std::int64_t steps() const { return steps_; }

  /// The steps before this one are all dt long.
  std::int64_t full_steps() const { return last_dt_ == dt_ ? steps_ : steps_ - 1; }
  double last_dt() const { return last_dt_; }

  /// A product, not a running sum, so that it does not depend on how steps are grouped.
  double time_after(std::int64_t step) const {
    return step == steps_ ? end_time_ : static_cast<double>(step) * dt_;
  }

 private:
  double dt_;
  double last_dt_;
  std::int64_t steps_;
  double end_time_;
};

}  // namespace ashlar::detail
