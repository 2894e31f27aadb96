#include "ashlar/driver/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace ashlar::detail {

Schedule::Schedule(double dt, std::optional<std::int64_t> nsteps, std::optional<double> stop_time,
                   Moment start)
    : start_(start),
      dt_(dt),
      last_dt_(dt),
      steps_(std::max(start.step, nsteps.value_or(max_steps))),
      end_time_(start.time + static_cast<double>(steps_ - start.step) * dt) {
  if (!stop_time) return;
  const double stop = std::max(start.time, *stop_time);
  // A stop time that is a whole number of steps but for rounding needs no sliver of a step.
  const double ratio = (stop - start.time) / dt;
  const bool whole = std::abs(ratio - std::round(ratio)) <= rounding * stop / dt;
  const double needed = whole ? std::round(ratio) : std::ceil(ratio);
  if (needed > static_cast<double>(steps_ - start.step)) return;
  steps_ = start.step + static_cast<std::int64_t>(needed);
  end_time_ = stop;
  if (!whole) last_dt_ = stop - (start.time + (needed - 1) * dt);
}

}  // namespace ashlar::detail
