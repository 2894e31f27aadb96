#include "ashlar/driver/pace.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <limits>

#include "ashlar/driver/time_inputs.hpp"
#include "ashlar/runtime/signals.hpp"

namespace ashlar::detail {
namespace {

const std::chrono::steady_clock::time_point program_start = std::chrono::steady_clock::now();

}  // namespace

double read_wall_time(const InputValue& value) {
  if (!value.present()) return std::numeric_limits<double>::infinity();
  const std::string text = value.text();
  if (text.find(':') == text.npos || text.find('?') != text.npos) return positive_number(value);
  int hours = 0;
  int minutes = 0;
  int seconds = 0;
  char extra = 0;
  const bool well_formed =
      text.find_first_not_of("0123456789:") == text.npos &&
      std::sscanf(text.c_str(), "%5d:%2d:%2d%c", &hours, &minutes, &seconds, &extra) == 3;
  if (!well_formed || minutes >= 60 || seconds >= 60 || hours + minutes + seconds == 0) {
    value.fail(
        cat("expected seconds above 0, or hours:minutes:seconds as in 47:30:00, but found '", text, "'"));
  }
  return 3600.0 * hours + 60 * minutes + seconds;
}

std::int64_t batch_size(double seconds_a_step, double seconds_left) {
  constexpr double longest_wait = 5;
  const double most = std::min(longest_wait, seconds_left) / seconds_a_step;
  if (!(most >= whole_passes)) return static_cast<std::int64_t>(std::max(1.0, most));
  const double wanted = std::min(most, 0.25 / seconds_a_step);
  return whole_passes * static_cast<std::int64_t>(std::clamp(wanted / whole_passes, 1.0, 1e6));
}

double wall_clock() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - program_start).count();
}

Pace::Pace(const InputValue& wall_time) : limit_(read_wall_time(wall_time)) { catch_stop_signal(); }

void Pace::start(const Comm& comm) {
  // Nothing says yet how long a step takes. A run takes one at least, so that each restart gets further.
  batch_ = comm.all_reduce(std::isfinite(limit_) || stop_signalled(), std::logical_or()) ? 1 : whole_passes;
}

void Pace::count(const Comm& comm, std::int64_t steps, double seconds) {
  struct Reading {
    double seconds, clock;
    bool signalled;
  };
  const Reading worst = comm.all_reduce(
      Reading{seconds, wall_clock(), stop_signalled()}, [](const Reading& a, const Reading& b) {
        return Reading{std::max(a.seconds, b.seconds), std::max(a.clock, b.clock),
                       a.signalled || b.signalled};
      });
  stepping_ += worst.seconds;
  batch_ = batch_size(worst.seconds / static_cast<double>(steps), limit_ - worst.clock);
  if (worst.clock >= limit_) reason_ = "run.wall_time";
  if (worst.signalled) reason_ = "SIGUSR1";
}

}  // namespace ashlar::detail
