// Runs the same tests on every rank, inside one Runtime. Ranks but the first print only their failures.
// In a GPU build, ASHLAR_TEST_CPU_PERCENT puts some or all ranks on the CPU.
#include "support/fields.hpp"

namespace ashlar::test {
namespace {
Runtime* live = nullptr;
}

Runtime& test_runtime() { return *live; }
const Comm& world() { return live->comm(); }

}  // namespace ashlar::test

int main(int argc, char** argv) {
  ashlar::Runtime runtime(argc, argv);
  ashlar::test::live = &runtime;
  if (const char* percent = std::getenv("ASHLAR_TEST_CPU_PERCENT"))
    runtime.share_with_cpus(std::stod(percent));
  if (runtime.comm().rank() != 0) GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  return runtime.comm().all_reduce(RUN_ALL_TESTS(), ashlar::Max{});
}
