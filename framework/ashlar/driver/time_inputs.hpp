// The time section: how long a step is, and when the run ends.
#pragma once

#include "ashlar/driver/schedule.hpp"
#include "ashlar/inputs/inputs.hpp"

namespace ashlar::detail {

class TimeInputs {
 public:
  explicit TimeInputs(const Inputs& inputs);

  /// time.dt for a method that is stable up to `limit`, or an InputError.
  double step_within(double limit) const;

  /// An InputError if a run with steps of `dt` would not end.
  void require_an_end(double dt) const;

  /// Whether a run of these inputs would have ended before `now`.
  bool ends_before(const Moment& now) const {
    return (nsteps_ && *nsteps_ < now.step) || (stop_time_ && *stop_time_ * (1 + 1e-14) < now.time);
  }

  Schedule schedule(double dt, const Moment& start) const { return {dt, nsteps_, stop_time_, start}; }

 private:
  const Inputs& inputs_;
  std::optional<double> dt_;
  double cfl_;
  std::optional<std::int64_t> nsteps_;
  std::optional<double> stop_time_;
};

/// A number above 0, or an InputError.
double positive_number(const InputValue& value);

}  // namespace ashlar::detail
