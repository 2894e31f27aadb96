#include "ashlar/driver/time_loop.hpp"

#include <cmath>
#include <limits>

#include "ashlar/driver/defined_files.hpp"
#include "ashlar/driver/name_clashes.hpp"
#include "ashlar/driver/progress.hpp"
#include "ashlar/io/draft.hpp"
#include "ashlar/io/numbered_files.hpp"
#include "ashlar/io/real_path.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {
namespace {

constexpr Cadence finite_checks{.every = 100};
constexpr int max_rejections = 1000;

}  // namespace

Driver::Attempt never_short(const Driver::Advance& advance) {
  return [&advance](const Steps& steps) {
    advance(steps);
    return steps.dt;
  };
}

TimeLoop::TimeLoop(const Inputs& inputs, const Geometry& geom, RunState& state, const Comm& comm,
                   bool check_only)
    : inputs_(inputs),
      state_(state),
      comm_(comm),
      times_(inputs),
      outputs_(inputs, times_.landings(), state, comm, kept_),
      stops_(inputs, times_.landings(), comm),
      checkpoints_(inputs, geom, comm, locks_, kept_),
      pace_(inputs["run.wall_time"]),
      check_only_(check_only),
      timing_(inputs["run.timing"].boolean()) {
  refuse_clashes_with(outputs_.plot_prefix());
}

void TimeLoop::refuse_clashes_with(const std::optional<std::string>& plot_prefix) const {
  on_first_rank(comm_, [&] {
    refuse_name_clashes(inputs_, checkpoints_.prefix(), plot_prefix, outputs_.history_path());
  });
}

void TimeLoop::add_particle_plots(const std::string& name, Plots::Writer write) {
  if (!outputs_.plot_prefix()) return;
  const std::string prefix = cat(*outputs_.plot_prefix(), '_', name);
  refuse_clashes_with(prefix);
  outputs_.add_particle_plots(name, prefix, std::move(write));
}

void TimeLoop::begin() {
  require(!std::exchange(begun_, true), "Driver: a run has one loop, and this is a second");
  state_.end_set_up();
  finish_set_up_();
  lock_files(/*make_folders=*/false);
  const std::optional<CheckpointHeader> saved = checkpoints_.restore(state_);
  if (!saved) {
    if (checkpoints_.seeks_the_latest()) start_.kind = Start::Kind::afresh;
    state_.start();
    for (const auto& begin : starts_) begin();
    return;
  }
  now_ = {saved->step, saved->time};
  base_ = saved->base;
  const CheckpointNotes& notes = checkpoints_.old_notes();
  start_ = {Start::Kind::restart, now_.step, notes.last_row, notes.last_plot, notes.last_particle_plots};
  const double time = times_.landings().past_rounding(now_.time);
  state_.resume(notes, time);
  for (const auto& resume : hooks_) resume(now_.step, time);
}

// A lock needs its folder, and a run that is refused makes none, so this is called before and after the
// checks.
void TimeLoop::lock_files(bool make_folders) {
  const auto lock = [&](const std::string& file, const std::string& lock_file, const std::string& files,
                        const char* key) {
    if (make_folders) make_folders_for(file);
    if (check_only_ ? Locks::is_free(lock_file) : locks_.take(lock_file)) return;
    throw InputError(cat("another job is writing ", files, "; wait for it to end, or give another ", key));
  };
  const auto lock_prefix = [&](const std::string& prefix, const char* key) {
    lock(numbered_path(prefix, 0), lock_for_prefix(prefix), prefix + "_*.hdf", key);
  };
  on_first_rank(comm_, [&] {
    if (checkpoints_.are_planned()) lock_prefix(checkpoints_.prefix(), "checkpoint.prefix");
    for (const Plots& plots : outputs_.plots()) lock_prefix(plots.prefix(), "plot.prefix");
    if (const auto path = outputs_.history_path(); path && !is_stream(*path))
      lock(*path, lock_for_file(*path), *path, "history.file");
  });
}

// A state that is not finite is the likely cause of such a dt, and the more useful message.
double TimeLoop::require_a_step(const char* what, double dt) const {
  if (now_.time + dt > now_.time) return dt;
  state_.require_finite(now_.step);
  throw Error(cat(what, " is ", dt, " at step ", now_.step, ", time ", now_.time));
}

void TimeLoop::require_an_end(double dt) const {
  if (times_.have_an_end() || stops_.empty()) times_.require_an_end(dt);
}

// While dt stays the same, times are products from one base. A running sum would gather rounding, and miss
// the stop time and the multiples of an interval.
Schedule TimeLoop::schedule_with(double dt) {
  if (dt != base_.dt) base_ = {dt, now_.time, now_.step};
  return times_.schedule(dt, {base_.step, base_.time});
}

// The base serves until a landing, for as long as it leads to steps of the same length. So a restart between
// two landings goes on with the steps of the unbroken run.
Schedule TimeLoop::next_schedule() {
  if (next_dt_) dt_ = require_a_step("the next dt", next_dt_());
  require(std::isfinite(dt_), "Driver: dt must be finite, and is ", dt_);
  const Landings& landings = times_.landings();
  if (landings.next(base_.time) != landings.next(now_.time) ||
      landings.step_from(base_.time, dt_) != base_.dt)
    base_ = {landings.step_from(now_.time, dt_), landings.snapped(now_.time), now_.step};
  return schedule_with(base_.dt);
}

std::int64_t TimeLoop::expected_steps(const Schedule& schedule) const {
  if (dt_ == 0) return schedule.steps();
  return times_.have_an_end() ? times_.end_after(schedule, dt_).step : Schedule::max_steps;
}

LoopEnd TimeLoop::run_fixed(double dt, const Driver::Advance& advance) {
  require(dt > 0 && std::isfinite(dt), "Driver::loop: dt must be finite and above 0, and is ", dt);
  dt_ = dt;
  begin();
  require_an_end(dt);
  const Schedule schedule = next_schedule();
  if (times_.have_an_end()) {
    const Moment end = times_.end_after(schedule, dt);
    say(comm_, cat("dt=", dt, " steps=", end.step, " end_time=", end.time));
  } else {
    say(comm_, cat("dt=", dt, " until stop_when holds"));
  }
  if (schedule.dt() != dt) say(comm_, cat("time.land_on shortens the steps, at first to ", schedule.dt()));
  return run(schedule, never_short(advance));
}

LoopEnd TimeLoop::run_within(const std::function<double()>& limit, const Driver::Attempt& attempt) {
  const auto next_dt = [&] {
    const double dt = times_.step_within(require_a_step("the stability limit", limit()));
    if (now_.step == 0) require_an_end(dt);
    return dt;
  };
  return run_with_retries(next_dt, attempt);
}

LoopEnd TimeLoop::run_with_retries(const std::function<double()>& next_dt, const Driver::Attempt& attempt) {
  begin();
  next_dt_ = next_dt;
  const Schedule first = next_schedule();
  require_an_end(std::numeric_limits<double>::infinity());  // Later steps may be of any length.
  say(comm_, cat("dt=", first.dt(), " at first"));
  return run(first, attempt);
}

LoopEnd TimeLoop::run_steady(const std::function<void()>& solve) {
  begin();
  if (now_.step > 1 || now_.time != 0) {
    throw InputError(cat("restart: a steady result is step 1 at time 0, so it cannot follow step ", now_.step,
                         " at time ", now_.time));
  }
  base_ = {};
  return run(Schedule(0, 1, std::nullopt, now_), never_short([&](const Steps&) { solve(); }));
}

LoopEnd TimeLoop::run(const Schedule& schedule, const Driver::Attempt& attempt) {
  const std::int64_t first_step = now_.step;
  if (const std::string cells = state_.progress_note(); !cells.empty()) say(comm_, "first mesh: " + cells);
  if (dt_ > 0) met_ = stops_.met_at(now_);
  const bool is_finished = start_.kind == Start::Kind::restart && is_over(schedule);
  if (is_finished) {
    say(comm_, "the run has already finished");
    if (schedule.dt() > 0 && times_.ends_before(now_))
      warn(comm_, cat("this is not the result of these inputs, which end before step ", now_.step, ", time ",
                      now_.time));
  } else {
    checkpoints_.check(first_step);
    require_finite_arrays(inputs_, comm_);  // after any checksums, which read them too
    outputs_.check(start_, next_dt_ ? Schedule::max_steps : expected_steps(schedule));
  }
  if (check_only_) {
    if (outputs_.have_later_entries())
      say(comm_, "there are later rows or plots; those that the run does not repeat will be kept in kept_N/");
    say(comm_, "the inputs are good");
    return {now_.step, now_.time, false};
  }

  // Once steps have begun, a bad input is a failure of the run. A steady solve is the first to evaluate its
  // walls.
  const bool takes_steps = schedule.dt() > 0 && !is_over(schedule);
  const auto in_mid_run = [&](const auto& work) {
    try {
      work();
    } catch (const InputError& error) {
      if (!takes_steps) throw;
      throw Error(cat("after step ", now_.step, ": ", error.what()));
    }
  };
  std::optional<TimeBreakdown> breakdown;
  if (timing_) breakdown.emplace();
  bool finished = is_finished;
  if (!is_finished) {
    lock_files(/*make_folders=*/true);
    checkpoints_.start();
    if (outputs_.start(now_) || is_over(schedule)) state_.require_finite(first_step);
    in_mid_run([&] { finished = take_steps(schedule, attempt); });
  }
  locks_.release();
  if (met_) say(comm_, cat(*met_, " holds at step ", now_.step));
  const std::string table = breakdown ? breakdown->report(comm_) : "";
  for (const auto& report : reports_) in_mid_run([&] { report(times_.landings().past_rounding(now_.time)); });
  std::array<char, 32> rate{};
  std::snprintf(rate.data(), rate.size(), "%.4g", updates_ > 0 ? updates_ / pace_.seconds_stepping() : 0);
  say(comm_, cat(table, "done steps=", now_.step, " time=", now_.time, ' ', state_.summary(),
                 " cells_per_s=", rate.data()));
  return {now_.step, now_.time, finished};
}

std::int64_t TimeLoop::end_of_batch(const Schedule& schedule) const {
  if (next_dt_ || !followers_.empty() || now_.step == schedule.full_steps()) return now_.step + 1;
  std::int64_t end =
      outputs_.next(schedule, now_, std::min(now_.step + pace_.batch(), schedule.full_steps()));
  for (const Cadence& cadence : {finite_checks, checkpoints_.cadence()})
    end = cadence.next(schedule, now_, end);
  return stops_.next(schedule, now_, end);
}

// Returns false if the app rejects the step. Either way `schedule` becomes that of the steps to come.
bool TimeLoop::try_batch(Schedule& schedule, const Driver::Attempt& attempt) {
  const std::int64_t first = now_.step;
  const std::int64_t end = end_of_batch(schedule);
  const bool lands_on_the_stop = first == schedule.full_steps();
  const double offered = lands_on_the_stop ? schedule.last_dt() : schedule.dt();
  const auto time_at = [&](std::int64_t n) {
    return times_.landings().past_rounding(schedule.time_after(first + n));
  };
  state_.begin_steps();
  const double taken = attempt({first, end - first, offered, time_at});
  require(taken >= 0 && taken <= offered, "Driver::loop_with_retries: step ", end, " was offered a dt of ",
          offered, ", and took ", taken, "; that must be from 0 to the offer");
  const bool is_rejected = taken == 0 && offered > 0;
  if (!is_rejected) {
    if (taken < offered) {
      schedule = schedule_with(require_a_step("the dt that was taken", taken));
    } else if (lands_on_the_stop) {
      base_ = {};
    }
    now_ = {end, schedule.time_after(end)};
    state_.end_steps();
    for (const auto& follow : followers_) follow(time(), taken);
  }
  const bool has_landed = dt_ > 0 && now_.step >= schedule.steps() && !times_.ends_by(now_);
  if (has_landed || (next_dt_ && now_.step < schedule.steps())) schedule = next_schedule();
  return !is_rejected;
}

bool TimeLoop::take_steps(Schedule schedule, const Driver::Attempt& attempt) {
  std::optional<Progress> progress;
  if (comm_.rank() == 0) progress.emplace(stdout, output_is_terminal(), now_.step);
  synchronize();
  pace_.start(comm_);
  const double start = wall_clock();
  std::int64_t last_step = expected_steps(schedule);
  if (is_over(schedule)) {
    outputs_.set_aside();
    if (checkpoints_.saves_the_end()) save();
  }
  while (!is_over(schedule) && pace_.reason_to_stop() == nullptr) {
    const Moment from = now_;
    const double began = wall_clock();
    for (int tries = 1; !try_batch(schedule, attempt); ++tries) {
      require(tries < max_rejections, "step ", from.step + 1, " was rejected ", tries, " times, at time ",
              from.time, "; the next dt would be ", schedule.dt());
    }
    synchronize();
    const double seconds = wall_clock() - began;
    const std::int64_t end = now_.step;
    updates_ += state_.count_updates(end - from.step);

    if (dt_ > 0) met_ = stops_.met_at(now_);

    // A plot comes before the check, so that it shows what went wrong.
    const bool is_last = is_over(schedule);
    const bool plotted = outputs_.write(from, now_, /*everything=*/is_last);
    const double checking = wall_clock();
    if (plotted || is_last || finite_checks.due(from, now_)) state_.require_finite(end);
    pace_.count(comm_, end - from.step, seconds + wall_clock() - checking);
    if (is_last) outputs_.set_aside();
    if (pace_.reason_to_stop() != nullptr || checkpoints_.cadence().due(from, now_) ||
        (is_last && checkpoints_.saves_the_end()))
      save();
    if (!progress || is_last) continue;
    if (next_dt_) last_step = expected_steps(schedule);
    progress->update(end, last_step, now_.time, wall_clock() - start, state_.progress_note());
  }
  progress.reset();
  if (is_over(schedule)) return true;
  say(comm_, cat("stopped by ", pace_.reason_to_stop(), "; ", checkpoints_.restart_hint(now_.step)));
  return false;
}

void TimeLoop::save() {
  state_.require_finite(now_.step);
  // A restart trusts what came before its checkpoint, and goes on to repeat the rest, if that is of its
  // inputs.
  outputs_.set_aside(checkpoints_.answer_has_changed() ? Schedule::max_steps : now_.step);
  outputs_.sync();
  CheckpointNotes notes;
  notes.last_row = outputs_.last_row().value_or(start_.last_row);
  notes.last_plot = outputs_.last_plot().value_or(start_.last_plot);
  notes.last_particle_plots = outputs_.last_particle_plots(start_);
  checkpoints_.write(state_, now_, base_, std::move(notes));
}

}  // namespace ashlar::detail
