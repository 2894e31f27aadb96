// The Driver's loop: steps in batches, with output, checkpoints and progress between them.
#pragma once

#include "ashlar/driver/checkpoints.hpp"
#include "ashlar/driver/driver.hpp"
#include "ashlar/driver/outputs.hpp"
#include "ashlar/driver/pace.hpp"
#include "ashlar/driver/refill.hpp"
#include "ashlar/driver/time_inputs.hpp"

namespace ashlar::detail {

class TimeLoop {
 public:
  TimeLoop(const Inputs& inputs, const Geometry& geom, const Layout& layout, bool check_only);

  const TimeInputs& times() const { return times_; }
  Outputs& outputs() { return outputs_; }
  bool check_only() const { return check_only_; }
  LoopEnd end() const { return {now_.step, now_.time, finished_}; }

  void set_app(std::string name) { checkpoints_.set_app(std::move(name)); }
  void on_restart(std::function<void(std::int64_t, double)> resume) { hooks_.push_back(std::move(resume)); }

  void run_fixed(double dt, const Driver::Advance& advance);
  void run_adaptive(const std::function<double()>& limit, const Driver::Advance& advance);
  void run_steady(const std::function<void()>& solve);

 private:
  void begin();
  void lock_files(bool make_folders);
  Schedule schedule_with(double dt);

  // `replan`, if there is one, gives a new schedule after each step.
  void run(const Schedule& schedule, const std::function<Schedule()>& replan, const Driver::Advance& advance);
  void take_steps(Schedule schedule, const std::function<Schedule()>& replan, const Driver::Advance& advance);
  std::int64_t end_of_batch(const Schedule& schedule, std::int64_t most) const;
  void save();

  Geometry geom_;
  Layout layout_;
  TimeInputs times_;
  Locks locks_;  // rank 0's
  KeptFiles kept_;
  Outputs outputs_;
  Checkpoints checkpoints_;
  std::optional<Refill> refill_;
  Pace pace_;
  bool check_only_;
  bool timing_;
  bool begun_ = false;
  bool finished_ = false;
  Moment now_;
  TimeBase base_;
  Start start_;
  std::vector<std::function<void(std::int64_t, double)>> hooks_;
};

}  // namespace ashlar::detail
