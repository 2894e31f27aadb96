#include "ashlar/driver/time_loop.hpp"

#include <chrono>
#include <cmath>

#include "ashlar/driver/progress.hpp"
#include "ashlar/kernel/reduce_ops.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

TimeLoop::TimeLoop(const Inputs& inputs, const Geometry& geom, const Layout& layout, bool check_only)
    : layout_(layout),
      times_(inputs),
      outputs_(inputs, geom, layout),
      check_only_(check_only),
      timing_(inputs["run.timing"].boolean()) {}

void TimeLoop::begin() {
  require(!std::exchange(begun_, true), "Driver: a run has one loop, and this is a second");
  require(!outputs_.state().empty(), "Driver: call add_state before the loop");
}

void TimeLoop::run_fixed(double dt, const Driver::Advance& advance) {
  begin();
  require(dt > 0 && std::isfinite(dt), "Driver::loop: dt must be finite and above 0, and is ", dt);
  times_.require_an_end(dt);
  const Schedule schedule = times_.schedule(dt, now_);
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
  const auto replan = [&] {
    try {
      return plan();
    } catch (const InputError& error) {  // By now it is a failure of the run.
      throw Error(cat("at step ", now_.step, ": ", error.what()));
    }
  };
  run(first, replan, advance);
}

void TimeLoop::run_steady(const std::function<void()>& solve) {
  begin();
  run(Schedule(0, 1, std::nullopt, now_), nullptr, [&](const Steps&) { solve(); });
}

void TimeLoop::run(Schedule schedule, const std::function<Schedule()>& replan,
                   const Driver::Advance& advance) {
  const Comm& comm = layout_.comm();
  if (check_only_) return say(comm, "the inputs are good");

  std::optional<TimeBreakdown> breakdown;
  if (timing_) breakdown.emplace();
  const std::int64_t first_step = now_.step;
  outputs_.write(now_, now_, /*everything=*/true);

  std::optional<Progress> progress;
  if (comm.rank() == 0) progress.emplace(stdout, output_is_terminal(), first_step);
  synchronize();
  comm.barrier();
  const Clock::time_point start = Clock::now();
  double stepping = 0;
  // Steps go in batches of about a quarter second, which hold a whole number of passes of 2, 3, 4, 6 or 8.
  std::int64_t batch = replan ? 1 : 24;
  while (now_.step < schedule.steps()) {
    const Moment from = now_;
    const bool is_short = from.step == schedule.full_steps();
    const std::int64_t end =
        is_short ? from.step + 1
                 : outputs_.next(schedule, from, std::min(from.step + batch, schedule.full_steps()));
    const Clock::time_point began = Clock::now();
    advance({from.step, end - from.step, is_short ? schedule.last_dt() : schedule.dt(),
             [&](std::int64_t n) { return schedule.time_after(from.step + n); }});
    now_ = {end, schedule.time_after(end)};
    if (replan && end < schedule.steps()) schedule = replan();
    synchronize();
    const double seconds = comm.all_reduce(seconds_since(began), Max{});
    if (!replan && end - from.step == batch && seconds < 0.125) batch *= 2;
    stepping += seconds;
    outputs_.write(from, now_, /*everything=*/end == schedule.steps());
    if (progress) progress->update(end, schedule.steps(), now_.time, seconds_since(start));
  }
  progress.reset();

  const std::string table = breakdown ? breakdown->report(comm) : "";
  outputs_.require_finite(now_.step);
  const double updates =
      static_cast<double>(now_.step - first_step) * static_cast<double>(layout_.boxes().num_cells());
  std::array<char, 32> rate{};
  std::snprintf(rate.data(), rate.size(), "%.4g", updates > 0 ? updates / stepping : 0);
  say(comm, cat(table, "done steps=", now_.step, " time=", now_.time, ' ', outputs_.summary(),
                " cells_per_s=", rate.data()));
}

}  // namespace ashlar::detail
