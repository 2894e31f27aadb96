// An app with little physics, for the parts of the Driver that the real ones leave out.
#include <ashlar/ashlar.hpp>
#include <cstdlib>

using namespace ashlar;

namespace {

void count_steps(Driver& driver) {
  FabArray<int> count(driver.layout(), 1, 0);
  FabArray<float> clock(driver.layout(), 1, 1, IndexType::face(0));
  driver.add_state(count, {"count"});
  driver.add_state(clock, {"clock"});
  // Like what std::bind makes, it would take a level too.
  driver.add_derived({"twice"}, [](MultiFab& twice, auto... time) { twice.set(2 * (time + ...)); });
  driver.add_history("a, \"b\"", [](double time) { return time; });
  driver.add_history("=1+1", [](double) { return 2; });
  const LoopEnd end = driver.loop(driver.time_step(1), [&](const Steps& steps) {
    for (int n = 0; n < steps.count; ++n) count.set(count.max() + static_cast<int>(steps.first) + n);
    clock.set(clock.max() + static_cast<float>(static_cast<double>(steps.count) * steps.dt));
  });
  std::fprintf(stderr, "%s: step %d, time %g, %s\n", driver.check_only() ? "checked" : "ran",
               static_cast<int>(end.step), end.time, end.finished ? "finished" : "not finished");
}

void smooth(MultiFab& next, const MultiFab& phi) {
  ParallelFor(
      std::tie(next, phi), KOKKOS_LAMBDA(int i, int j, int k, Array4<double> to, Array4<const double> u) {
        to(i, j, k) = (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k)) / 5;
      });
}

// Its steps read the ghosts first, and fill them last. With `has_hook`, its set-up leaves the loop no Walls.
void fill_after_each_update(Driver& driver, bool has_hook) {
  const Walls walls = driver.walls();
  MultiFab phi(driver.layout(), 1, 1);
  MultiFab next(driver.layout(), 1, 1);
  phi.set([](double x, double y, double) { return x * x + y; }, driver.geometry());
  phi.fill_boundary(has_hook ? driver.walls() : walls, 0);
  driver.add_state(phi, {"phi"});
  if (has_hook) {
    driver.on_restart([&](std::int64_t step, double time) {
      driver.say("resumed at step " + std::to_string(step));
      phi.fill_boundary(walls, time);
    });
  }
  driver.loop(driver.time_step(1), [&](const Steps& steps) {
    for (std::int64_t n = 0; n < steps.count; ++n) {
      smooth(next, phi);
      std::swap(phi, next);
      phi.fill_boundary(walls, steps.time_at(n + 1));
    }
  });
}

void add_one_and_sum(MultiFab& rho, const Geometry& geom) {
  for (const MFIter& box : rho.mfiter()) {
    const Array4<double> a = rho.array(box);
    ParallelFor(grow(box.validbox(), 1), KOKKOS_LAMBDA(int i, int j, int k) { a(i, j, k) += 1; });
  }
  rho.sum_boundary(geom);
  for (const MFIter& box : rho.mfiter()) {
    const Array4<double> a = rho.array(box);
    const Box valid = box.validbox();
    ParallelFor(
        grow(valid, 1), KOKKOS_LAMBDA(int i, int j, int k) {
          if (!valid.contains(IntVect(i, j, k))) a(i, j, k) = 0;
        });
  }
}

// A step needs the ghosts clear, and leaves them so.
void deposit(Driver& driver, bool fills_in_set_up) {
  MultiFab rho(driver.layout(), 1, 1);
  if (fills_in_set_up) rho.fill_boundary(driver.geometry());
  rho.set(0);
  driver.add_state(rho, {"rho"});
  driver.loop(driver.time_step(1), [&](const Steps& steps) {
    for (std::int64_t n = 0; n < steps.count; ++n) add_one_and_sum(rho, driver.geometry());
  });
}

void add_box_sizes(MultiFab& phi, double factor) {
  for (const MFIter& box : phi.mfiter()) {
    const Array4<double> a = phi.array(box);
    const double gain = factor * static_cast<double>(box.validbox().num_points());
    ParallelFor(box.validbox(), KOKKOS_LAMBDA(int i, int j, int k) { a(i, j, k) += gain; });
  }
}

// Every third step ends on new boxes, which may leave out the domain's last cells in x. The values depend on
// the boxes, and the boxes on a number that only the state remembers.
void regrid(Driver& driver) {
  const Geometry& geom = driver.geometry();
  const Walls walls = driver.walls();
  driver.say(driver.make_layout(driver.layout().boxes()) == driver.layout() ? "same owners" : "other owners");
  MultiFab phi(driver.make_layout(BoxArray(geom.domain(), 4)), 1, 1);
  FabArray<int> age(phi.layout(), 1, 0);
  phi.fill_boundary(walls, 0);
  const auto move_to = [&](const Layout& layout) {
    MultiFab moved(layout, 1, 1);
    moved.set(0);  // for the ghosts that lie over no box
    moved.copy_from(phi);
    phi = std::move(moved);
    age = FabArray<int>(layout, 1, 0);
  };
  std::int64_t seed = (std::int64_t{1} << 60) + 1;  // A double could not hold it.
  double factor = 0.1;
  driver.add_state(phi, {"phi"});
  driver.add_state(age, {"age"});
  driver.add_state(seed, "seed");
  driver.add_state(factor, "factor");
  if (!driver.inputs()["forgets"].boolean())
    driver.on_restart_layouts([&](const std::vector<Layout>& saved) { move_to(saved[1]); });
  driver.add_derived({"twice"}, [&](MultiFab& twice, double) { twice.linear_combination(1, phi, 1, phi); });
  driver.add_history("boxes", [&](double) { return phi.layout().boxes().size(); });
  driver.loop(driver.time_step(1), [&](const Steps& steps) {
    for (std::int64_t n = 0; n < steps.count; ++n) {
      MultiFab next(phi.layout(), 1, 1);
      next.set(0);
      smooth(next, phi);
      add_box_sizes(next, factor);
      phi = std::move(next);
      phi.fill_boundary(walls, steps.time_at(n + 1));
      age.set(age.max() + 1);
      factor /= 1.1;
      if ((steps.first + n) % 3 != 2) continue;
      seed += 7;
      const Box region(geom.domain().lo(), geom.domain().hi() - IntVect(static_cast<int>(seed % 3), 0, 0));
      move_to(driver.make_layout(BoxArray(region, 2 + static_cast<int>(seed % 5))));
      phi.fill_boundary(walls, steps.time_at(n + 1));
    }
  });
}

// It rejects a step above 0.3, takes `fraction` of every fourth, and lengthens the one after any that it
// takes.
void retry(Driver& driver) {
  const double fraction =
      driver.inputs()["fraction"].formula()({1.0 * driver.runtime().comm().rank(), 0, 0}, 0);
  MultiFab elapsed(driver.layout(), 1, 0);
  double dt = 0.1;
  std::int64_t rejected = 0;
  driver.add_state(elapsed, {"elapsed"});
  driver.add_state(dt, "dt");
  if (!driver.inputs()["forgets"].boolean()) driver.add_state(rejected, "rejected");
  driver.add_history("rejected", [&](double) { return static_cast<double>(rejected); });
  const auto attempt = [&](const Steps& step) {
    if (step.dt > 0.3) {
      ++rejected;
      dt = 0.7 * step.dt;
      return 0.0;
    }
    const double taken = step.first % 4 == 1 ? fraction * step.dt : step.dt;
    elapsed.set(step.time_at(0) + taken);
    if (taken > 0) dt = 1.9 * taken;
    return taken;
  };
  driver.loop_with_retries([&] { return dt; }, attempt);
}

// It has walls of its own. `phi` is x, and `steps` counts them; `memory`, on other boxes, is hidden. Only a
// plot of `costly` or a use of its column prints a line.
void stop_early(Driver& driver) {
  const Inputs& inputs = driver.inputs();
  const Geometry& geom = driver.geometry();
  MultiFab memory(driver.make_layout(BoxArray(geom.domain(), 2)), 1, 0);
  MultiFab steps(driver.layout(), 1, 0);
  MultiFab phi(inputs["forgets"].boolean() ? memory.layout() : driver.layout(), 1, 0, IndexType::face(1));
  memory.set(0);
  steps.set(0);
  phi.set([](double x, double, double) { return x; }, geom);
  driver.add_state(memory, {"memory"}, {.hidden = true});
  driver.add_state(steps, {"steps"});
  Walls walls(geom);
  if (!geom.is_periodic(0)) walls.set(0, Side::hi, Wall::dirichlet(7));
  driver.add_state(phi, {"phi"}, {.walls = walls});
  driver.add_derived({"costly"}, [&](MultiFab&, double) { driver.say("derived"); });
  driver.add_history("costly", [&](double) {
    driver.say("column");
    return 1;
  });
  const double bound = inputs["bound"].formula()({1.0 * driver.runtime().comm().rank(), 0, 0}, 0);
  if (bound >= 0) driver.stop_when([&](double) { return steps.max() >= bound; }, 3);
  const double gain = inputs["fraction"].formula()({}, 0);
  const LoopEnd end = driver.loop(driver.time_step(1), [&](const Steps& batch) {
    driver.say("batch of " + std::to_string(batch.count));
    steps.set(steps.max() + static_cast<double>(batch.count));
    for (std::int64_t n = 0; n < batch.count; ++n) memory.set(memory.max() + gain);
  });
  std::fprintf(stderr, "memory %g, %s\n", memory.max(), end.finished ? "finished" : "not finished");
}

// It names no walls, as apps could not at first.
void hold_walls(Driver& driver) {
  const Walls walls = driver.walls();
  MultiFab phi(driver.layout(), 1, 0);
  phi.set([](double x, double, double) { return x; }, driver.geometry());
  driver.add_state(phi, {"phi"});
  driver.loop(driver.time_step(1), [](const Steps&) {});
}

// phi = x + 100 t on every level, so a ghost from an earlier step spoils its slope.
void read_neighbours_on_levels(Driver& driver) {
  MultiFab phi(driver.layout(), 1, driver.geometry().reach(1));
  driver.add_state(phi, {"phi"});
  driver.add_derived({"slope"}, [](MultiFab& slope, const FieldLevel& state, double /*time*/) {
    const double dx = state.geom.cell_size()[0];
    ParallelFor(
        std::tie(slope, state.field),
        KOKKOS_LAMBDA(int i, int j, int k, Array4<double> to, Array4<const double> u) {
          to(i, j, k) = (u(i + 1, j, k) - u(i - 1, j, k)) / (2 * dx);
        });
  });
  const auto slope = KOKKOS_LAMBDA(const LevelCell& cell) { return cell.gradient() / cell.cell_size()[0]; };
  driver.add_history("variation",
                     [&](double /*time*/) { return composite_integral(driver.levels(phi), slope); });
  const auto initial = [](MultiFab& level, const Geometry& geom) {
    level.set([](double x, double, double) { return x; }, geom);
  };
  driver.loop(phi, {.walls = driver.walls(), .source = 100}, {initial}, {DiffusionMethod::forward_euler});
}

// Keys that an app may have declared before the Driver had them.
constexpr std::array own_keys = {"define.flag",     "time.land_on",   "time.stop_when",
                                 "time.stop_every", "plot.fields",    "plot.units",
                                 "plot.staggered",  "history.probes", "amr.max_level"};

bool has_own_keys() { return std::getenv("OWN_KEYS") != nullptr; }

void simulate(Driver& driver) {
  if (has_own_keys()) {
    for (const std::string key : own_keys) driver.say(key + " is " + driver.inputs()[key].text());
  }
  const InputValue mode = driver.inputs()["mode"];
  if (mode.is("count")) return count_steps(driver);
  if (mode.is("stop")) return stop_early(driver);
  if (mode.is("hold")) return hold_walls(driver);
  if (mode.is("regrid")) return regrid(driver);
  if (mode.is("levels")) return read_neighbours_on_levels(driver);
  if (mode.is("retry")) return retry(driver);
  if (mode.is("deposit") || mode.is("fill_and_deposit")) return deposit(driver, !mode.is("deposit"));
  fill_after_each_update(driver, mode.is("ghosts_and_hook"));
}

}  // namespace

int main(int argc, char** argv) {
  AppInfo app{
      "driver_app",
      "A test.",
      {{"mode", "count",
        "count, ghosts, ghosts_and_hook, deposit, fill_and_deposit, regrid, retry, levels, stop or hold"},
       {"fraction", "0.6", "of the offer that retry takes at times, or what stop adds; x is the rank"},
       {"bound", "-1", "the steps after which stop does, unless it is negative; x is the rank"},
       {"forgets", "false",
        "whether retry leaves a number out of its state, regrid its boxes, and stop its one layout"}}};
  if (has_own_keys()) {
    for (const char* key : own_keys) app.keys.push_back({key, "mine", "the app's own"});
  }
  AppOptions options;
  if (std::getenv("WALLED_IN_X_AND_PERIODIC_IN_Y") != nullptr) options.periodic = {false, true};
  return run_app(argc, argv, app, simulate, options);
}
