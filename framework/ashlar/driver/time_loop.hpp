// The Driver's loop: steps in batches, with output, checkpoints and progress between them.
#pragma once

#include "ashlar/driver/checkpoints.hpp"
#include "ashlar/driver/driver.hpp"
#include "ashlar/driver/outputs.hpp"
#include "ashlar/driver/pace.hpp"
#include "ashlar/driver/time_inputs.hpp"

namespace ashlar::detail {

class TimeLoop {
 public:
  TimeLoop(const Inputs& inputs, const Geometry& geom, const Layout& layout, bool check_only);

  const TimeInputs& times() const { return times_; }
  Outputs& outputs() { return outputs_; }
  bool check_only() const { return check_only_; }
  LoopEnd end() const { return {now_.step, now_.time, finished_}; }

  void run_fixed(double dt, const Driver::Advance& advance);
  void run_adaptive(const std::function<double()>& limit, const Driver::Advance& advance);
  void run_steady(const std::function<void()>& solve);

 private:
  void begin();

  // `replan`, if there is one, gives a new schedule after each step.
  void run(const Schedule& schedule, const std::function<Schedule()>& replan, const Driver::Advance& advance);
  void take_steps(Schedule schedule, const std::function<Schedule()>& replan, const Driver::Advance& advance);
  std::int64_t end_of_batch(const Schedule& schedule, std::int64_t most) const;
  void save(const TimeBase& base);

  Geometry geom_;
  Layout layout_;
  TimeInputs times_;
  Outputs outputs_;
  Checkpoints checkpoints_;
  Pace pace_;
  bool check_only_;
  bool timing_;
  bool begun_ = false;
  bool finished_ = false;
  Moment now_;
  std::optional<TimeBase> restored_;  // present after a restart
};

}  // namespace ashlar::detail
