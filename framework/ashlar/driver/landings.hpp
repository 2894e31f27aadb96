// time.land_on: the times at which a step must end.
#pragma once

#include <vector>

#include "ashlar/driver/schedule.hpp"
#include "ashlar/inputs/inputs.hpp"

namespace ashlar::detail {

/// The multiples of a period, a list of times, or none. A time that misses a landing only by rounding is on
/// it.
class Landings {
 public:
  explicit Landings(InputValue value);

  /// An InputError if too many come before `time` to be told apart.
  void require_countable(double time) const { count_by(time); }

  /// The first that `time` has not reached, or infinity.
  double next(double time) const { return at(count_by(time) + 1); }

  /// The landing that `time` is on, or else `time`.
  double snapped(double time) const;

  /// The longest step, up to `dt`, of which a whole number lead from `time` to the next landing. It is the
  /// same double in each whole period.
  double step_from(double time, double dt) const;

  /// `time` for an app's formulas. A multiple of 0.05 may round to just before the edge of a pulse such as
  /// fmod(t, 0.1) < 0.05, so on a landing it is moved past whatever rounding can do.
  double past_rounding(double time) const;

  /// From a landing, goes as many whole periods on as leave one to spare before `limit`.
  Moment skip_periods(const Moment& from, double dt, const Moment& limit) const;

 private:
  std::int64_t count_by(double time) const;
  double at(std::int64_t count) const;
  bool is_on_one(double time) const;

  InputValue value_;
  double period_ = 0;
  std::vector<double> times_;
};

}  // namespace ashlar::detail
