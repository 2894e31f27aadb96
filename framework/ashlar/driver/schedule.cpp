#include "ashlar/driver/schedule.hpp"

#include <cmath>
#include <limits>

namespace ashlar::detail {

Schedule::Schedule(double dt, std::optional<std::int64_t> nsteps, std::optional<double> stop_time)
    : dt_(dt), last_dt_(dt), steps_(nsteps.value_or(max_steps)), end_time_(static_cast<double>(steps_) * dt) {
  if (!stop_time) return;
  // A stop time that is a whole number of steps but for rounding needs no sliver of a step.
  const double ratio = *stop_time / dt;
  const bool whole =
      std::abs(ratio - std::round(ratio)) <= 8 * std::numeric_limits<double>::epsilon() * ratio;
  const double needed = whole ? std::round(ratio) : std::ceil(ratio);
  if (needed > static_cast<double>(steps_)) return;
  steps_ = static_cast<std::int64_t>(needed);
  end_time_ = *stop_time;
  if (!whole) last_dt_ = *stop_time - (needed - 1) * dt;
}

}  // namespace ashlar::detail
