#include "ashlar/driver/stop_conditions.hpp"

#include <algorithm>
#include <cmath>

#include "ashlar/core/error.hpp"
#include "ashlar/driver/pace.hpp"
#include "ashlar/driver/progress.hpp"

namespace ashlar::detail {

StopConditions::StopConditions(const Inputs& inputs, const Landings& landings, Comm comm)
    : input_(unless_taken(inputs, "time.stop_when")),
      landings_(landings),
      is_explicit_(inputs["time.method"].is("explicit")),
      comm_(std::move(comm)) {
  const InputValue every = unless_taken(inputs, "time.stop_every");
  if (!every.present()) return;
  if (!input_.present()) every.fail("is the steps between tests of time.stop_when, which is not given");
  if (!every.is("auto")) every_ = every.integer(1, Schedule::max_steps);
}

void StopConditions::add(Condition condition) {
  require(condition.every >= 1, "Driver::stop_when: every must be 1 or more, and is ", condition.every);
  conditions_.push_back(std::move(condition));
}

void StopConditions::read(const Columns& columns, bool has_fixed_steps) {
  if (!input_.present()) return;
  std::vector<std::string> variables = {"step", "time"};
  const auto first_column = static_cast<int>(variables.size());
  variables.insert(variables.end(), columns.names().begin(), columns.names().end());
  const Formula formula = input_.formula_in_time(variables);
  if (formula.varies_in_space())
    input_.fail("may not vary in space; for the value at a point, use a column of history.probes");

  std::vector<bool> used(columns.names().size());
  for (int n = 0; n < std::ssize(used); ++n) used[n] = formula.uses_variable(first_column + n);
  const bool reads_the_state = std::ranges::count(used, true) > 0;
  const bool is_constant =
      !reads_the_state && !formula.varies_in_time() && !formula.uses_variable(0) && !formula.uses_variable(1);
  if (is_constant && formula({}, 0) == 0) return;

  // Fixed explicit steps may be taken several to a pass through memory, and then cost less than a test.
  const std::int64_t every =
      every_.value_or(reads_the_state && has_fixed_steps && is_explicit_ ? whole_passes : 1);
  if (every > 1) say(comm_, cat("time.stop_when is tested every ", every, " steps; see time.stop_every"));
  const auto holds = [formula, used, &columns](const Moment& now) {
    std::vector<double> values = columns.values(now.time, used);
    values.insert(values.begin(), {static_cast<double>(now.step), now.time});
    return std::abs(formula({}, now.time, values)) > 0;  // A NaN does not hold.
  };
  add({"time.stop_when", holds, every, reads_the_state});
}

std::int64_t StopConditions::next(const Schedule& schedule, const Moment& from, std::int64_t limit) const {
  for (const auto& [name, holds, every, reads_the_state] : conditions_) {
    for (std::int64_t step = from.step - from.step % every + every; step < limit; step += every) {
      if (reads_the_state || holds(past_rounding({step, schedule.time_after(step)}))) limit = step;
    }
  }
  return limit;
}

std::optional<std::string> StopConditions::met_at(const Moment& now) const {
  for (const Condition& condition : conditions_) {
    if (now.step % condition.every != 0) continue;
    const bool is_met = condition.holds(past_rounding(now));
    require_same_on_all_ranks(comm_, is_met ? 1 : 0,
                              cat("whether ", condition.name, " holds at step ", now.step).c_str());
    if (is_met) return condition.name;
  }
  return std::nullopt;
}

}  // namespace ashlar::detail
