// The clock on the wall: how many steps to take between looks at it, and when to stop.
#pragma once

#include <cstdint>

#include "ashlar/inputs/inputs.hpp"
#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// The fewest steps that make whole passes of 2, 3, 4, 6 or 8.
inline constexpr std::int64_t whole_passes = 24;

/// The seconds in `3600` or `1:00:00`, or infinity if it is absent.
double read_wall_time(const InputValue& value);

/// A quarter of a second's steps, in whole passes, or fewer than that if they would take long or outlast the
/// time left.
std::int64_t batch_size(double seconds_a_step, double seconds_left);

/// Seconds since the program started.
double wall_clock();

class Pace {
 public:
  /// From now on SIGUSR1 asks for a stop.
  explicit Pace(const InputValue& wall_time);

  /// Collective: before the first batch, and after each, with the steps that it had and this rank's seconds.
  void start(const Comm& comm);
  void count(const Comm& comm, std::int64_t steps, double seconds);

  /// These three are the same on every rank. The reason is null until there is one.
  std::int64_t batch() const { return batch_; }
  const char* reason_to_stop() const { return reason_; }
  double seconds_stepping() const { return stepping_; }

 private:
  double limit_;
  std::int64_t batch_ = 1;
  const char* reason_ = nullptr;
  double stepping_ = 0;
};

}  // namespace ashlar::detail
