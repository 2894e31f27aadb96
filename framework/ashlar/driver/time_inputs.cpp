#include "ashlar/driver/time_inputs.hpp"

#include <cmath>

namespace ashlar::detail {

double positive_number(const InputValue& value) {
  if (value.number() <= 0) value.fail(cat("must be above 0, and is ", value.number()));
  return value.number();
}

TimeInputs::TimeInputs(const Inputs& inputs)
    : inputs_(inputs),
      cfl_(positive_number(inputs["time.cfl"])),
      landings_(unless_taken(inputs, "time.land_on")) {
  if (cfl_ > 1)
    inputs["time.cfl"].fail(cat("is a fraction of the stability limit, at most 1, and is ", cfl_));
  if (!inputs["time.dt"].is("auto")) dt_ = positive_number(inputs["time.dt"]);
  if (const InputValue tolerance = inputs["time.tolerance"];
      tolerance.number() < 0 || tolerance.number() >= 1) {
    tolerance.fail(cat("must be 0 or more and below 1, and is ", tolerance.number()));
  }
  if (const InputValue nsteps = inputs["time.nsteps"]; nsteps.present()) {
    nsteps_ = nsteps.integer(0, Schedule::max_steps);
  }
  if (const InputValue stop = inputs["time.stop_time"]; stop.present()) {
    if (stop.number() < 0) stop.fail(cat("must not be negative, and is ", stop.number()));
    stop_time_ = stop.number();
  }
}

double TimeInputs::step_within(double limit) const {
  require(limit >= 0, "the stability limit is ", limit);
  if (!dt_ && !std::isnormal(limit)) {
    inputs_["time.dt"].fail(
        cat("auto is ", cfl_, " of the stability limit, which here is ", limit, "; give a number"));
  }
  const double dt = dt_.value_or(cfl_ * limit);
  // The limit itself passes, however the user rounded on the way to it.
  if (dt > limit * (1 + 1e-14)) {
    inputs_["time.dt"].fail(cat(dt, " is above the stability limit of ", limit, "; lower it, or use auto"));
  }
  return dt;
}

void TimeInputs::require_an_end(double dt) const {
  if (nsteps_) return;
  if (!stop_time_)
    inputs_["time.nsteps"].fail("is required, unless time.stop_time is given, or time.stop_when");
  if (*stop_time_ / dt > Schedule::max_steps) {
    inputs_["time.stop_time"].fail(cat("is more than ", Schedule::max_steps, " steps of ", dt, " away"));
  }
  landings_.require_countable(*stop_time_);
}

Schedule TimeInputs::schedule(double dt, const Moment& start) const {
  const double landing = landings_.next(start.time);
  const bool lands_first = landing * (1 + Schedule::rounding / 2) < limit().time;
  return {dt, nsteps_, lands_first ? landing : stop_time_, start};
}

Moment TimeInputs::end_after(Schedule first, double dt) const {
  for (std::int64_t reached = -1;;) {
    const Moment end{first.steps(), first.time_after(first.steps())};
    if (ends_by(end) || end.step == reached) return end;
    const Moment start = landings_.skip_periods(end, dt, limit());
    first = schedule(landings_.step_from(start.time, dt), start);
    reached = start.step;
  }
}

}  // namespace ashlar::detail
