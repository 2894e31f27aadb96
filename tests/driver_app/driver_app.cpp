// An app with no physics, for the parts of the Driver that the real ones leave out.
#include <ashlar/ashlar.hpp>

using namespace ashlar;

namespace {

void simulate(Driver& driver) {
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

}  // namespace

int main(int argc, char** argv) { return run_app(argc, argv, {"driver_app", "A test.", {}}, simulate); }
