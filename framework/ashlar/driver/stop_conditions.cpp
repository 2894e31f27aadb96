#include "ashlar/driver/stop_conditions.hpp"

#include <algorithm>
#include <cmath>

#include "ashlar/core/error.hpp"

namespace ashlar::detail {

StopConditions::StopConditions(const Inputs& inputs, Comm comm)
    : input_(unless_taken(inputs, "time.stop_when")), comm_(std::move(comm)) {}

void StopConditions::add(std::string name, std::function<bool(const Moment&)> holds, std::int64_t every) {
  require(every >= 1, "Driver::stop_when: every must be 1 or more, and is ", every);
  conditions_.push_back({std::move(name), std::move(holds), every});
}

void StopConditions::read(const Columns& /*columns*/) {}

std::int64_t StopConditions::next(const Moment& from, std::int64_t limit) const {
  for (const Condition& condition : conditions_)
    limit = std::min(limit, from.step - from.step % condition.every + condition.every);
  return limit;
}

std::optional<std::string> StopConditions::met_at(const Moment& now) const {
  for (const auto& [name, holds, every] : conditions_) {
    if (now.step % every != 0) continue;
    const bool is_met = holds(now);
    require_same_on_all_ranks(comm_, is_met ? 1 : 0,
                              cat("whether ", name, " holds at step ", now.step).c_str());
    if (is_met) return name;
  }
  return std::nullopt;
}

}  // namespace ashlar::detail
