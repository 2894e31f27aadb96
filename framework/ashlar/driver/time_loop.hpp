// The Driver's loop: steps in batches, with output, checkpoints and progress between them.
#pragma once

#include "ashlar/driver/checkpoints.hpp"
#include "ashlar/driver/driver.hpp"
#include "ashlar/driver/outputs.hpp"
#include "ashlar/driver/pace.hpp"
#include "ashlar/driver/stop_conditions.hpp"
#include "ashlar/driver/time_inputs.hpp"

namespace ashlar::detail {

/// An attempt that always takes all of its steps. `advance` must outlive it.
Driver::Attempt never_short(const Driver::Advance& advance);

class TimeLoop {
 public:
  TimeLoop(const Inputs& inputs, const Geometry& geom, RunState& state, const Comm& comm, bool check_only);

  const TimeInputs& times() const { return times_; }
  Outputs& outputs() { return outputs_; }
  StopConditions& stop_conditions() { return stops_; }
  bool check_only() const { return check_only_; }
  double time() const { return times_.landings().past_rounding(now_.time); }
  bool has_begun() const { return begun_; }
  double seconds_stepping() const { return pace_.seconds_stepping(); }

  void set_app(std::string name) { checkpoints_.set_app(std::move(name)); }
  void read_stop_when() { stops_.read(outputs_.columns(), /*has_fixed_steps=*/dt_ > 0); }
  void on_end_of_set_up(std::function<void()> finish) { finish_set_up_ = std::move(finish); }
  void on_start(std::function<void()> begin) { starts_.push_back(std::move(begin)); }
  void on_restart(std::function<void(std::int64_t, double)> resume) { hooks_.push_back(std::move(resume)); }
  void after_step(std::function<void(double, double)> follow) { followers_.push_back(std::move(follow)); }
  void add_particle_plots(const std::string& name, Plots::Writer write);
  void on_end(std::function<void(double)> report) { reports_.push_back(std::move(report)); }

  LoopEnd run_fixed(double dt, const Driver::Advance& advance);
  LoopEnd run_within(const std::function<double()>& limit, const Driver::Attempt& attempt);
  LoopEnd run_with_retries(const std::function<double()>& next_dt, const Driver::Attempt& attempt);
  LoopEnd run_steady(const std::function<void()>& solve);

 private:
  void begin();
  void refuse_clashes_with(const std::optional<std::string>& plot_prefix) const;
  void lock_files(bool make_folders);
  double require_a_step(const char* what, double dt) const;
  void require_an_end(double dt) const;
  Schedule schedule_with(double dt);
  Schedule next_schedule();
  bool is_over(const Schedule& schedule) const { return met_ || now_.step >= schedule.steps(); }
  std::int64_t expected_steps(const Schedule& schedule) const;

  LoopEnd run(const Schedule& schedule, const Driver::Attempt& attempt);
  bool take_steps(Schedule schedule, const Driver::Attempt& attempt);  // returns whether they reach the end
  std::int64_t end_of_batch(const Schedule& schedule) const;
  bool try_batch(Schedule& schedule, const Driver::Attempt& attempt);
  void save();

  const Inputs& inputs_;
  RunState& state_;
  Comm comm_;
  TimeInputs times_;
  Locks locks_;  // rank 0's
  KeptFiles kept_;
  Outputs outputs_;
  StopConditions stops_;
  Checkpoints checkpoints_;
  Pace pace_;
  bool check_only_;
  bool timing_;
  bool begun_ = false;
  std::function<void()> finish_set_up_ = [] {};
  std::function<double()> next_dt_;  // if each step has its own
  double dt_ = 0;                    // the longest that the next step may be; 0 for a steady solve
  std::optional<std::string> met_;   // the condition that has ended the run
  double updates_ = 0;               // of cells, by this process
  Moment now_;
  TimeBase base_;
  Start start_;
  std::vector<std::function<void()>> starts_;
  std::vector<std::function<void(std::int64_t, double)>> hooks_;
  std::vector<std::function<void(double, double)>> followers_;
  std::vector<std::function<void(double)>> reports_;
};

}  // namespace ashlar::detail
