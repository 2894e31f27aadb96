#include "ashlar/driver/time_loop.hpp"

#include <cmath>

#include "ashlar/driver/name_clashes.hpp"
#include "ashlar/driver/progress.hpp"
#include "ashlar/io/draft.hpp"
#include "ashlar/io/numbered_files.hpp"
#include "ashlar/io/real_path.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {
namespace {

constexpr Cadence finite_checks{.every = 100};

}  // namespace

TimeLoop::TimeLoop(const Inputs& inputs, const Geometry& geom, const Layout& layout, bool check_only)
    : geom_(geom),
      layout_(layout),
      times_(inputs),
      outputs_(inputs, geom, layout, kept_),
      checkpoints_(inputs, geom, layout.comm(), locks_, kept_),
      pace_(inputs["run.wall_time"]),
      check_only_(check_only),
      timing_(inputs["run.timing"].boolean()) {
  on_first_rank(layout.comm(), [&] {
    refuse_name_clashes(inputs, checkpoints_.prefix(), outputs_.plot_prefix(), outputs_.history_path());
  });
}

void TimeLoop::begin() {
  require(!std::exchange(begun_, true), "Driver: a run has one loop, and this is a second");
  require(!outputs_.state().empty(), "Driver: call add_state before the loop");
  require_storable(outputs_.state(), geom_);
  lock_files(/*make_folders=*/false);
  refill_.emplace(outputs_.state(), geom_);
  const std::optional<CheckpointHeader> saved = checkpoints_.restore(outputs_.state());
  if (!saved) {
    if (checkpoints_.seeks_the_latest()) start_.kind = Start::Kind::afresh;
    return;
  }
  now_ = {saved->step, saved->time};
  base_ = saved->base;
  const CheckpointNotes& notes = checkpoints_.old_notes();
  start_ = {Start::Kind::restart, now_.step, notes.last_row, notes.last_plot};
  refill_->fill(notes.changed_ghosts, now_.time);
  for (const auto& resume : hooks_) resume(now_.step, now_.time);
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
  on_first_rank(layout_.comm(), [&] {
    if (checkpoints_.are_planned()) lock_prefix(checkpoints_.prefix(), "checkpoint.prefix");
    if (const auto prefix = outputs_.plot_prefix()) lock_prefix(*prefix, "plot.prefix");
    if (const auto path = outputs_.history_path(); path && !is_stream(*path))
      lock(*path, lock_for_file(*path), *path, "history.file");
  });
}

// While dt stays the same, times are products from one base. A running sum would gather rounding, and miss
// the stop time and the multiples of an interval.
Schedule TimeLoop::schedule_with(double dt) {
  if (dt != base_.dt) base_ = {dt, now_.time, now_.step};
  return times_.schedule(dt, {base_.step, base_.time});
}

void TimeLoop::run_fixed(double dt, const Driver::Advance& advance) {
  require(dt > 0 && std::isfinite(dt), "Driver::loop: dt must be finite and above 0, and is ", dt);
  times_.require_an_end(dt);
  begin();
  const Schedule schedule = schedule_with(dt);
  say(layout_.comm(),
      cat("dt=", dt, " steps=", schedule.steps(), " end_time=", schedule.time_after(schedule.steps())));
  run(schedule, nullptr, advance);
}

void TimeLoop::run_adaptive(const std::function<double()>& limit, const Driver::Advance& advance) {
  begin();
  const auto plan = [&] {
    const double longest = limit();
    if (!(now_.time + longest > now_.time)) {
      outputs_.require_finite(now_.step);
      throw Error(cat("the stability limit is ", longest, " at step ", now_.step, ", time ", now_.time));
    }
    return schedule_with(times_.step_within(longest));
  };
  const Schedule first = plan();
  times_.require_an_end(first.dt());
  say(layout_.comm(), cat("dt=", first.dt(), " at first"));
  run(first, plan, advance);
}

void TimeLoop::run_steady(const std::function<void()>& solve) {
  begin();
  if (now_.step > 1 || now_.time != 0) {
    throw InputError(cat("restart: a steady result is step 1 at time 0, so it cannot follow step ", now_.step,
                         " at time ", now_.time));
  }
  base_ = {};
  run(Schedule(0, 1, std::nullopt, now_), nullptr, [&](const Steps&) { solve(); });
}

void TimeLoop::run(const Schedule& schedule, const std::function<Schedule()>& replan,
                   const Driver::Advance& advance) {
  const Comm& comm = layout_.comm();
  const std::int64_t first_step = now_.step;
  const bool is_finished = start_.kind == Start::Kind::restart && first_step >= schedule.steps();
  finished_ = is_finished && !check_only_;
  if (is_finished) {
    say(comm, "the run has already finished");
    if (schedule.dt() > 0 && times_.ends_before(now_))
      warn(comm, cat("this is not the result of these inputs, which end before step ", now_.step, ", time ",
                     now_.time));
  } else {
    checkpoints_.check(first_step);
    outputs_.check(start_, replan ? Schedule::max_steps : schedule.steps());
  }
  if (check_only_) {
    if (outputs_.have_later_entries())
      say(comm, "there are later rows or plots; those that the run does not repeat will be kept in kept_N/");
    return say(comm, "the inputs are good");
  }

  std::optional<TimeBreakdown> breakdown;
  if (timing_) breakdown.emplace();
  if (!is_finished) {
    lock_files(/*make_folders=*/true);
    checkpoints_.start();
    if (outputs_.start(now_) || first_step == schedule.steps()) outputs_.require_finite(first_step);
    take_steps(schedule, replan, advance);
  }
  locks_.release();
  const std::string table = breakdown ? breakdown->report(comm) : "";
  const double updates =
      static_cast<double>(now_.step - first_step) * static_cast<double>(layout_.boxes().num_cells());
  std::array<char, 32> rate{};
  std::snprintf(rate.data(), rate.size(), "%.4g", updates > 0 ? updates / pace_.seconds_stepping() : 0);
  say(comm, cat(table, "done steps=", now_.step, " time=", now_.time, ' ', outputs_.summary(),
                " cells_per_s=", rate.data()));
}

std::int64_t TimeLoop::end_of_batch(const Schedule& schedule, std::int64_t most) const {
  if (now_.step == schedule.full_steps()) return now_.step + 1;
  std::int64_t end = outputs_.next(schedule, now_, std::min(now_.step + most, schedule.full_steps()));
  for (const Cadence& cadence : {finite_checks, checkpoints_.cadence()})
    end = cadence.next(schedule, now_, end);
  return end;
}

void TimeLoop::take_steps(Schedule schedule, const std::function<Schedule()>& replan,
                          const Driver::Advance& advance) {
  const Comm& comm = layout_.comm();
  std::optional<Progress> progress;
  if (comm.rank() == 0) progress.emplace(stdout, output_is_terminal(), now_.step);
  synchronize();
  pace_.start(comm);
  const double start = wall_clock();
  if (now_.step == schedule.steps()) {
    outputs_.set_aside();
    if (checkpoints_.saves_the_end()) save();
  }
  while (now_.step < schedule.steps() && pace_.reason_to_stop() == nullptr) {
    const Moment from = now_;
    const bool is_short = from.step == schedule.full_steps();
    const std::int64_t end = end_of_batch(schedule, replan ? 1 : pace_.batch());
    const double began = wall_clock();
    try {
      advance({from.step, end - from.step, is_short ? schedule.last_dt() : schedule.dt(),
               [&](std::int64_t n) { return schedule.time_after(from.step + n); }});
      now_ = {end, schedule.time_after(end)};
      if (is_short) base_ = {};
      if (replan && end < schedule.steps()) schedule = replan();
    } catch (const InputError& error) {
      if (schedule.dt() == 0) throw;  // A steady solve is the first to evaluate its walls.
      throw Error(cat("after step ", now_.step, ": ", error.what()));  // By now it is a failure of the run.
    }
    synchronize();
    const double seconds = wall_clock() - began;

    // A plot comes before the check, so that it shows what went wrong.
    const bool is_last = end == schedule.steps();
    const bool plotted = outputs_.write(from, now_, /*everything=*/is_last);
    const double checking = wall_clock();
    if (plotted || is_last || finite_checks.due(from, now_)) outputs_.require_finite(end);
    pace_.count(comm, end - from.step, seconds + wall_clock() - checking);
    if (is_last) outputs_.set_aside();
    if (pace_.reason_to_stop() != nullptr || checkpoints_.cadence().due(from, now_) ||
        (is_last && checkpoints_.saves_the_end()))
      save();
    if (progress) progress->update(end, schedule.steps(), now_.time, wall_clock() - start);
  }
  progress.reset();
  finished_ = now_.step >= schedule.steps();
  if (!finished_) {
    say(comm, cat("stopped by ", pace_.reason_to_stop(), "; ", checkpoints_.restart_hint(now_.step)));
  }
}

void TimeLoop::save() {
  outputs_.require_finite(now_.step);
  // A restart trusts what came before its checkpoint, and goes on to repeat the rest, if that is of its
  // inputs.
  outputs_.set_aside(checkpoints_.answer_has_changed() ? Schedule::max_steps : now_.step);
  outputs_.sync();
  CheckpointNotes notes;
  notes.changed_ghosts = refill_->changed_ghosts();
  notes.last_row = outputs_.last_row().value_or(start_.last_row);
  notes.last_plot = outputs_.last_plot().value_or(start_.last_plot);
  checkpoints_.write(outputs_.state(), now_, base_, std::move(notes));
}

}  // namespace ashlar::detail
