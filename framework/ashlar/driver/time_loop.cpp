#include "ashlar/driver/time_loop.hpp"

#include <cmath>
#include <filesystem>

#include "ashlar/driver/progress.hpp"
#include "ashlar/io/numbered_files.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {
namespace {

constexpr Cadence finite_checks{.every = 100};

std::filesystem::path first_file(const std::string& prefix) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(numbered_path(prefix, 0)), ignored);
}

}  // namespace

TimeLoop::TimeLoop(const Inputs& inputs, const Geometry& geom, const Layout& layout, bool check_only)
    : geom_(geom),
      layout_(layout),
      times_(inputs),
      outputs_(inputs, geom, layout),
      checkpoints_(inputs, geom, layout.comm()),
      pace_(inputs["run.wall_time"]),
      check_only_(check_only),
      timing_(inputs["run.timing"].boolean()) {
  const std::optional<std::string> plots = outputs_.plot_prefix();
  if (plots && !first_file(*plots).empty() && first_file(*plots) == first_file(checkpoints_.prefix())) {
    const InputValue prefix = inputs["checkpoint.prefix"];
    (prefix.present() ? prefix : inputs["plot.prefix"])
        .fail(cat("plots and checkpoints would both be ", *plots, "_*.hdf; give them different prefixes"));
  }
}

void TimeLoop::begin() {
  require(!std::exchange(begun_, true), "Driver: a run has one loop, and this is a second");
  require(!outputs_.state().empty(), "Driver: call add_state before the loop");
  require_storable(outputs_.state(), geom_);
  if (const auto saved = checkpoints_.restore(outputs_.state())) {
    now_ = {saved->step, saved->time};
    restored_ = saved->base;
  }
}

void TimeLoop::run_fixed(double dt, const Driver::Advance& advance) {
  require(dt > 0 && std::isfinite(dt), "Driver::loop: dt must be finite and above 0, and is ", dt);
  times_.require_an_end(dt);
  begin();
  const bool same_dt = restored_ && restored_->dt == dt;
  const Schedule schedule = times_.schedule(dt, same_dt ? Moment{restored_->step, restored_->time} : now_);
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
    return times_.schedule(times_.step_within(longest), now_);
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
  run(Schedule(0, 1, std::nullopt, now_), nullptr, [&](const Steps&) { solve(); });
}

void TimeLoop::run(const Schedule& schedule, const std::function<Schedule()>& replan,
                   const Driver::Advance& advance) {
  const Comm& comm = layout_.comm();
  const std::int64_t first_step = now_.step;
  const bool is_finished = restored_ && first_step >= schedule.steps();
  finished_ = is_finished && !check_only_;
  if (is_finished) {
    say(comm, "the run has already finished");
  } else {
    checkpoints_.check(first_step, pace_.has_limit());
    outputs_.check(restored_ ? std::optional(first_step) : std::nullopt);
  }
  if (check_only_) return say(comm, "the inputs are good");

  std::optional<TimeBreakdown> breakdown;
  if (timing_) breakdown.emplace();
  if (!is_finished) {
    checkpoints_.start();
    if (outputs_.start(now_, restored_.has_value()) || first_step == schedule.steps())
      outputs_.require_finite(first_step);
    take_steps(schedule, replan, advance);
  }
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
  if (now_.step == schedule.steps() && checkpoints_.saves_the_end()) save({});
  while (now_.step < schedule.steps() && pace_.reason_to_stop() == nullptr) {
    const Moment from = now_;
    const bool is_short = from.step == schedule.full_steps();
    const std::int64_t end = end_of_batch(schedule, replan ? 1 : pace_.batch());
    const double began = wall_clock();
    try {
      advance({from.step, end - from.step, is_short ? schedule.last_dt() : schedule.dt(),
               [&](std::int64_t n) { return schedule.time_after(from.step + n); }});
      now_ = {end, schedule.time_after(end)};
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
    if (pace_.reason_to_stop() != nullptr || checkpoints_.cadence().due(from, now_) ||
        (is_last && checkpoints_.saves_the_end())) {
      const Moment base = schedule.start();
      save(replan || is_short ? TimeBase{} : TimeBase{schedule.dt(), base.time, base.step});
    }
    if (progress) progress->update(end, schedule.steps(), now_.time, wall_clock() - start);
  }
  progress.reset();
  finished_ = now_.step >= schedule.steps();
  if (!finished_) {
    say(comm, cat("stopped by ", pace_.reason_to_stop(), "; ", checkpoints_.restart_hint(now_.step)));
  }
}

void TimeLoop::save(const TimeBase& base) {
  outputs_.require_finite(now_.step);
  outputs_.sync();  // A restart does not write again what came before its checkpoint.
  checkpoints_.write(outputs_.state(), now_, base);
}

}  // namespace ashlar::detail
