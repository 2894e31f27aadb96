// An app whose fields grow at the rate demo.rate, in the kind of loop that demo.loop names.
#include "released_api.hpp"

namespace released {

void common_inputs(const Driver& driver) {
  check(driver.geometry().domain() == brick(false).domain() && driver.layout().boxes().size() == 8);
  check(driver.runtime().comm().size() == driver.layout().comm().size());
  check(driver.stencil_options().steps_per_pass == 1 && driver.stencil_options().overlap == false);
  check(driver.inputs()["time.cfl"].number() == 0.5 && driver.time_step(4) == 2);

  MultiFab u(driver.layout(), 2, 1);
  u.fill_boundary(driver.walls(2, {{"held", [](int, int comp) { return Wall::dirichlet(1 + comp); }}}), 0);
  check(peek(u, 0, {-1, 0, 0}, 0) == 2 && peek(u, 0, {-1, 0, 0}, 1) == 4);
}

void steps_and_ends() {
  const Steps named{.first = 1, .count = 2, .dt = 3, .time_at = [](std::int64_t) { return 4.0; }};
  const Steps listed{named.first, named.count, named.dt, named.time_at};
  check(listed.first == 1 && listed.count == 2 && listed.dt == 3 && listed.time_at(0) == 4);
  check(Steps{.dt = 1}.count == 0);
  const LoopEnd end{.step = 1, .time = 2, .finished = true};
  const LoopEnd same{end.step, end.time, end.finished};
  check(same.step == 1 && same.time == 2 && same.finished);
}

void simulate(Driver& driver) {
  const int kind = driver.inputs()["demo.loop"].choice({"fixed", "adaptive", "steady"});
  if (kind == 2) check(driver.walls().find(0, Side::lo, 0) != nullptr);
  if (kind != 2) common_inputs(driver);
  steps_and_ends();

  const double rate = driver.inputs()["demo.rate"].number();
  MultiFab u(driver.layout(), 1, 0);
  FabArray<int> taken(driver.layout(), 1, 0);
  driver.add_state(u, {"u"});
  driver.add_state(taken, {"taken"});
  driver.add_derived({"twice", "clock"}, [&](MultiFab& values, double time) {
    values.set(2 * u.max(), 0);
    values.set(time, 1);
  });
  driver.add_history("lag", [&](double time) { return time - u.max(); });

  const auto advance = [&](const Steps& steps) {
    const auto& [first, count, dt, time_at] = steps;
    check(first == taken.max() && rate * time_at(0) == u.max());
    u.set(rate * (time_at(count - 1) + dt));
    taken.set(static_cast<int>(first + count));
  };
  const auto [step, time, finished] = kind == 0   ? driver.loop(driver.time_step(0.5), advance)
                                      : kind == 1 ? driver.loop([&] { return 1.0 + taken.max(); }, advance)
                                                  : driver.solve_steady([&] { u.set(rate); });
  check(finished != driver.check_only());
  driver.say("ended " + std::to_string(step) + ' ' + std::to_string(time));
}

int app(int argc, char** argv) {
  const AppInfo info{.name = "demo",
                     .summary = "Grows a field.",
                     .keys = {{"demo.loop", "fixed", "fixed, adaptive or steady"},
                              {"demo.rate", "3", "du/dt"},
                              {"time.cfl", "0.5", "replaces the driver's default"}}};
  const auto& [name, summary, keys] = info;
  return run_app(argc, argv, {name, summary, keys}, simulate);
}

}  // namespace released
