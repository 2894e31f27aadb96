// The time section: how long a step is, and when the run ends.
#pragma once

#include "ashlar/driver/landings.hpp"
#include "ashlar/inputs/inputs.hpp"

namespace ashlar::detail {

class TimeInputs {
 public:
  explicit TimeInputs(const Inputs& inputs);

  /// time.dt for a method that is stable up to `limit`, or an InputError.
  double step_within(double limit) const;

  const Landings& landings() const { return landings_; }

  /// Whether they give a last step or a last time.
  bool have_an_end() const { return nsteps_ || stop_time_; }

  /// An InputError if a run with steps of `dt` would not end.
  void require_an_end(double dt) const;

  bool ends_by(const Moment& now) const { return now.step >= limit().step || now.time >= limit().time; }

  /// Whether a run of these inputs would have ended before `now`.
  bool ends_before(const Moment& now) const {
    return (nsteps_ && *nsteps_ < now.step) || (stop_time_ && *stop_time_ * (1 + 1e-14) < now.time);
  }

  /// Steps of `dt` from `start` to the next landing or the end of the run.
  Schedule schedule(double dt, const Moment& start) const;

  /// Where the run ends, if steps of at most `dt` follow those of `first`.
  Moment end_after(Schedule first, double dt) const;

 private:
  Moment limit() const {
    return {nsteps_.value_or(Schedule::max_steps),
            stop_time_.value_or(std::numeric_limits<double>::infinity())};
  }

  const Inputs& inputs_;
  std::optional<double> dt_;
  double cfl_;
  std::optional<std::int64_t> nsteps_;
  std::optional<double> stop_time_;
  Landings landings_;
};

/// A number above 0, or an InputError.
double positive_number(const InputValue& value);

}  // namespace ashlar::detail
