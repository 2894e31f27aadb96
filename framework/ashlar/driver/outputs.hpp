// What a run reports of its state: plots and the history.
#pragma once

#include <optional>

#include "ashlar/driver/cadence.hpp"
#include "ashlar/driver/history.hpp"
#include "ashlar/driver/plots.hpp"
#include "ashlar/inputs/inputs.hpp"

namespace ashlar::detail {

/// Each is there if the inputs ask for it. All functions but `next` are collective.
class Outputs {
 public:
  Outputs(const Inputs& inputs, RunState& state, const Comm& comm, KeptFiles& kept);

  std::optional<Plots> plots;
  std::optional<History> history;

  /// The first step after `from` that has output, or `limit` if that comes sooner.
  std::int64_t next(const Schedule& schedule, const Moment& from, std::int64_t limit) const;

  /// Begins with `now` each output that has no earlier entry. Returns whether it plotted.
  bool start(const Moment& now);

  /// An output with an old entry up to `step` that the run has not repeated loses it, and all later ones.
  /// They are kept.
  void set_aside(std::int64_t step = Schedule::max_steps);

  /// Writes what has come due since `from`, or, at the run's last step, everything. Returns whether it
  /// plotted.
  bool write(const Moment& from, const Moment& now, bool everything);

 private:
  Cadence plot_cadence_;
  Cadence history_cadence_;
};

}  // namespace ashlar::detail
