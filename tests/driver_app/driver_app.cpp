// An app with little physics, for the parts of the Driver that the real ones leave out.
#include <ashlar/ashlar.hpp>

using namespace ashlar;

namespace {

void count_steps(Driver& driver) {
  FabArray<int> count(driver.layout(), 1, 0);
  FabArray<float> clock(driver.layout(), 1, 1, IndexType::face(0));
  driver.add_state(count, {"count"});
  driver.add_state(clock, {"clock"});
  driver.add_derived({"twice"}, [](MultiFab& twice, double time) { twice.set(2 * time); });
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

void simulate(Driver& driver) {
  const InputValue mode = driver.inputs()["mode"];
  if (mode.is("count")) return count_steps(driver);
  if (mode.is("deposit") || mode.is("fill_and_deposit")) return deposit(driver, !mode.is("deposit"));
  fill_after_each_update(driver, mode.is("ghosts_and_hook"));
}

}  // namespace

int main(int argc, char** argv) {
  const AppInfo app{"driver_app",
                    "A test.",
                    {{"mode", "count", "count, ghosts, ghosts_and_hook, deposit or fill_and_deposit"}}};
  return run_app(argc, argv, app, simulate);
}
