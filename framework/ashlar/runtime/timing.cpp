#include "ashlar/runtime/timing.hpp"

#include <algorithm>
#include <cstdio>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/backend.hpp"

namespace ashlar {
namespace detail {
namespace {

void enter(State& state, Phase phase) {
  if (state.clock) {
    Gpu().fence();
    const auto now = std::chrono::steady_clock::now();
    state.clock->seconds[static_cast<int>(state.phase)] +=
        std::chrono::duration<double>(now - state.clock->since).count();
    state.clock->since = now;
  }
  state.phase = phase;
}

}  // namespace

InPhase::InPhase(Phase phase, const char* name) : state_(state()), outer_(state_.phase) {
  // Whatever writing a file involves counts as output.
  enter(state_, outer_ == Phase::output ? outer_ : phase);
  if (Kokkos::Tools::profileLibraryLoaded()) Kokkos::Profiling::pushRegion(name);
}

InPhase::~InPhase() {
  if (Kokkos::Tools::profileLibraryLoaded()) Kokkos::Profiling::popRegion();
  enter(state_, outer_);
}

}  // namespace detail

TimeBreakdown::TimeBreakdown() {
  detail::require(!detail::state().clock, "TimeBreakdown: another one is already running");
  synchronize();
  detail::state().clock.emplace();
}

TimeBreakdown::~TimeBreakdown() {
  if (detail::State* state = detail::state_if_running()) state->clock.reset();
}

std::string TimeBreakdown::report(const Comm& comm) const {
  detail::State& state = detail::state();
  detail::enter(state, state.phase);
  const auto seconds = state.clock.value_or(detail::PhaseClock{}).seconds;
  constexpr std::array names = {"kernels", "exchange", "waiting", "output"};
  const auto larger = [](double a, double b) { return std::max(a, b); };
  std::string table = "seconds        min        max\n";
  for (std::size_t phase = 0; phase < names.size(); ++phase) {
    const double least = -comm.all_reduce(-seconds[phase], larger);
    const double most = comm.all_reduce(seconds[phase], larger);
    std::array<char, 80> line{};
    std::snprintf(line.data(), line.size(), "%-8s %9.4f  %9.4f\n", names[phase], least, most);
    table += line.data();
  }
  return table;
}

}  // namespace ashlar
