#include "ashlar/driver/cadence.hpp"

#include <cmath>

#include "ashlar/core/text.hpp"

namespace ashlar::detail {

bool Cadence::due(const Moment& from, const Moment& to) const {
  if (every > 0 && to.step / every > from.step / every) return true;
  // A time that falls short of a multiple only by rounding has reached it.
  const auto multiples = [&](double time) { return std::floor(time / interval * (1 + 1e-14)); };
  return interval > 0 && (to.time - from.time >= interval || multiples(to.time) > multiples(from.time));
}

std::int64_t Cadence::next(const Schedule& schedule, const Moment& from, std::int64_t limit) const {
  for (std::int64_t first = from.step + 1; first < limit;) {
    const std::int64_t middle = first + (limit - first) / 2;
    if (due(from, {middle, schedule.time_after(middle)})) {
      limit = middle;
    } else {
      first = middle + 1;
    }
  }
  return limit;
}

std::optional<Cadence> read_cadence(const Inputs& inputs, const std::string& section, const InputValue& name,
                                    const Cadence& alone) {
  const InputValue every = inputs[section + ".every"];
  const InputValue interval = inputs[section + ".interval"];
  if (!every.present() && !interval.present()) return name.present() ? std::optional(alone) : std::nullopt;
  const Cadence cadence{every.present() ? every.integer(0, Schedule::max_steps) : 0,
                        interval.present() ? interval.number() : 0};
  if (cadence.interval < 0) interval.fail(cat("must not be negative, and is ", cadence.interval));
  return cadence.every == 0 && cadence.interval == 0 ? std::nullopt : std::optional(cadence);
}

}  // namespace ashlar::detail
