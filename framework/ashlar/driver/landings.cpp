#include "ashlar/driver/landings.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ashlar/core/text.hpp"
#include "ashlar/driver/time_inputs.hpp"

namespace ashlar::detail {
namespace {

// Whether it is a number such as 0.25, whose multiples are not rounded.
bool has_few_bits(double value) {
  int exponent = 0;
  const double scaled = std::ldexp(std::frexp(value, &exponent), 20);
  return scaled == std::floor(scaled);
}

}  // namespace

Landings::Landings(InputValue value) : value_(std::move(value)) {
  if (!value_.present()) return;
  if (!value_.is_list()) {
    period_ = positive_number(value_);
    if (!std::isnormal(period_)) value_.fail(cat(period_, " is too short for a step"));
    return;
  }
  for (const InputValue& item : value_.items()) {
    const double time = item.number();
    if (time < 0) item.fail(cat("must not be negative, and is ", time));
    if (!times_.empty() && time <= times_.back())
      item.fail(cat("the times must increase, and ", time, " follows ", times_.back()));
    times_.push_back(time);
  }
}

std::int64_t Landings::count_by(double time) const {
  const double reach = time * (1 + Schedule::rounding);
  if (period_ == 0) return std::ranges::upper_bound(times_, reach) - times_.begin();
  const double count = std::floor(reach / period_);
  if (count > Schedule::max_steps)
    value_.fail(cat("time ", time, " is more than ", Schedule::max_steps, " steps of ", period_, " away"));
  return static_cast<std::int64_t>(count);
}

double Landings::at(std::int64_t count) const {
  if (period_ > 0 || count == 0) return static_cast<double>(count) * period_;
  return count > std::ssize(times_) ? std::numeric_limits<double>::infinity() : times_[count - 1];
}

bool Landings::is_on_one(double time) const { return at(count_by(time)) >= time * (1 - Schedule::rounding); }

double Landings::snapped(double time) const { return is_on_one(time) ? at(count_by(time)) : time; }

double Landings::step_from(double time, double dt) const {
  const bool is_whole_period = period_ > 0 && is_on_one(time);
  const double end = is_whole_period ? period_ : next(time);
  const double length = is_whole_period ? period_ : end - time;
  const double ratio = length / dt;
  if (ratio > Schedule::max_steps) return dt;
  const double whole = std::round(ratio);
  if (whole >= 1 && std::abs(whole * dt - length) <= Schedule::rounding / 2 * end) return dt;
  return length / std::max(1.0, std::ceil(ratio));
}

double Landings::past_rounding(double time) const {
  if (period_ == 0 || has_few_bits(period_) || !is_on_one(time)) return time;
  return snapped(time) * (1 + Schedule::rounding / 2);
}

Moment Landings::skip_periods(const Moment& from, double dt, const Moment& limit) const {
  if (period_ == 0) return from;
  const double steps_a_period = std::round(period_ / step_from(0, dt));
  const double periods = std::floor(std::min(static_cast<double>(limit.step - from.step) / steps_a_period,
                                             (limit.time - from.time) / period_)) -
                         1;
  if (periods < 1) return from;
  return {from.step + static_cast<std::int64_t>(periods * steps_a_period),
          at(count_by(from.time) + static_cast<std::int64_t>(periods))};
}

}  // namespace ashlar::detail
