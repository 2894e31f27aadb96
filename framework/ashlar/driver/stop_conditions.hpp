// stop_when: conditions that end a run before its last step.
#pragma once

#include <functional>
#include <vector>

#include "ashlar/driver/cadence.hpp"
#include "ashlar/driver/columns.hpp"
#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// Each is tested at the multiples of its own number of steps, 0 among them, and nothing is remembered. So a
/// restart finds out that a run has ended just as that run did.
class StopConditions {
 public:
  struct Condition {
    std::string name;  ///< for messages
    std::function<bool(const Moment&)> holds;
    std::int64_t every = 1;
    bool reads_the_state = true;  ///< If not, it is tested ahead, and the steps need not pause for it.
  };

  StopConditions(const Inputs& inputs, const Landings& landings, Comm comm);

  void add(Condition condition);

  /// Adds time.stop_when, once all of the columns are known. They must outlive this.
  void read(const Columns& columns, bool has_fixed_steps);

  bool empty() const { return conditions_.empty(); }

  /// The first step after `from` at which one may end the run, or `limit` if that comes sooner.
  std::int64_t next(const Schedule& schedule, const Moment& from, std::int64_t limit) const;

  /// Collective. The name of one that ends the run at `now`, if any does. An Error if the ranks disagree.
  std::optional<std::string> met_at(const Moment& now) const;

 private:
  Moment past_rounding(const Moment& now) const { return {now.step, landings_.past_rounding(now.time)}; }

  InputValue input_;
  const Landings& landings_;
  std::optional<std::int64_t> every_;
  bool is_explicit_;
  Comm comm_;
  std::vector<Condition> conditions_;
};

}  // namespace ashlar::detail
