// Which steps have output.
#pragma once

#include "ashlar/driver/schedule.hpp"
#include "ashlar/inputs/inputs.hpp"

namespace ashlar::detail {

/// Every nth step, and the first step to reach each multiple of an interval of time. Either may be 0, for
/// never. It never changes a step's length, so output does not change a run's results.
struct Cadence {
  std::int64_t every = 0;
  double interval = 0;

  /// Whether a step after `from`, up to and including `to`, is due.
  bool due(const Moment& from, const Moment& to) const;

  /// The first step after `from` that is due, or `limit` if that comes sooner.
  std::int64_t next(const Schedule& schedule, const Moment& from, std::int64_t limit) const;
};

/// SECTION.every and SECTION.interval, or nothing if the section is left out or turned off. `alone` serves
/// where it gives only `name`, that of its file.
std::optional<Cadence> read_cadence(const Inputs& inputs, const std::string& section, const InputValue& name,
                                    const Cadence& alone);

}  // namespace ashlar::detail
