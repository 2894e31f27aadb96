// The Driver's time loop.
#include <chrono>
#include <cmath>
#include <cstdio>

#include "ashlar/driver/driver.hpp"
#include "ashlar/driver/progress.hpp"
#include "ashlar/driver/schedule.hpp"
#include "ashlar/field/reductions.hpp"
#include "ashlar/kernel/reduce_ops.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar {
namespace {

using detail::cat;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void require_finite(const MultiFab& state, const std::vector<std::string>& names, std::int64_t step) {
  for (int comp = 0; comp < state.ncomp(); ++comp) {
    if (std::isfinite(norm_inf(state, comp))) continue;
    const auto [value, cell] =
        std::isfinite(state.max(comp)) ? min_location(state, comp) : max_location(state, comp);
    throw Error(cat(names.at(comp), " is ", value, " at cell ", cell, ", found at step ", step));
  }
}

}  // namespace

void Driver::say(const std::string& line) const {
  if (runtime_.comm().rank() != 0) return;
  std::puts(line.c_str());
  std::fflush(stdout);
}

void Driver::loop(const MultiFab& state, const std::vector<std::string>& names, double dt,
                  const std::function<void(const Steps&)>& advance) {
  const Comm& comm = runtime_.comm();
  const detail::Schedule schedule(dt, nsteps_, stop_time_);
  const std::int64_t last = schedule.steps();
  say(cat("dt=", dt, " steps=", last, " end_time=", schedule.time_after(last)));
  if (check_only_) return say("the inputs are good");

  std::optional<TimeBreakdown> breakdown;
  if (timing_) breakdown.emplace();
  const auto plot = [&](std::int64_t step) {
    if (!plots_ || (step % plot_every_ != 0 && step != last)) return;
    plots_->write(state, names, geom_, schedule.time_after(step), step);
    if (step != last) require_finite(state, names, step);
  };
  plot(0);

  std::optional<detail::Progress> progress;
  if (comm.rank() == 0) progress.emplace(stdout, detail::output_is_terminal(), last);
  synchronize();
  comm.barrier();
  const Clock::time_point start = Clock::now();
  double stepping = 0;
  // Steps go in batches of about a quarter second, which hold a whole number of passes of 2, 3, 4, 6 or 8.
  std::int64_t batch = 24;
  for (std::int64_t step = 0; step < last;) {
    const bool is_short = step == schedule.full_steps();
    std::int64_t end = is_short ? last : std::min(step + batch, schedule.full_steps());
    if (plots_) end = std::min(end, (step / plot_every_ + 1) * plot_every_);
    const Clock::time_point began = Clock::now();
    advance({end - step, is_short ? schedule.last_dt() : dt,
             [&](std::int64_t n) { return schedule.time_after(step + n); }});
    synchronize();
    const double seconds = comm.all_reduce(seconds_since(began), Max{});
    if (end - step == batch && seconds < 0.125) batch *= 2;
    stepping += seconds;
    step = end;
    plot(step);
    if (progress) progress->update(step, schedule.time_after(step), seconds_since(start));
  }
  progress.reset();

  const std::string table = breakdown ? breakdown->report(comm) : "";
  require_finite(state, names, last);
  const double least = state.min();
  const double most = state.max();
  const double sum = state.sum();
  const double updates = static_cast<double>(last) * static_cast<double>(layout_.boxes().num_cells());
  if (comm.rank() != 0) return;
  std::printf("%sdone %s min=%.17g max=%.17g sum=%.17g cells_per_s=%.4g\n", table.c_str(),
              cat("steps=", last, " time=", schedule.time_after(last)).c_str(), least, most, sum,
              last > 0 ? updates / stepping : 0);
  std::fflush(stdout);
}

}  // namespace ashlar
