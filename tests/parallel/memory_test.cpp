// The room for fields, on a node whose free memory the test makes up.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "support/allocation_log.hpp"
#include "support/fields.hpp"

namespace ashlar::test {

// Each rank is a node of its own.
struct Room : testing::Test {
  std::filesystem::path root = std::filesystem::temp_directory_path() / detail::cat("ashlar_room_", getpid());
  Comm alone{MPI_COMM_SELF};
  std::optional<detail::HostMemory> real;

  void SetUp() override {
    if (detail::on_gpu()) GTEST_SKIP() << "a GPU counts its own memory";
    std::filesystem::create_directories(root / "proc");
    set_free(40);
    free_unused_memory();
    real = std::exchange(detail::state().host_memory, detail::HostMemory(alone, root));
  }

  void TearDown() override {
    if (real) detail::state().host_memory = real;
    std::filesystem::remove_all(root);
  }

  void set_free(int mebibytes) const {
    std::ofstream(root / "proc/meminfo") << "MemAvailable: " << 1024 * mebibytes << " kB\n";
  }

  Layout of_size(int mebibytes) const { return {BoxArray(Box(0, {511, 255, mebibytes - 1}), 512), alone}; }
};

TEST_F(Room, GrowsWhenMemoryIsFreed) {
  const MultiFab first(of_size(8), 1, 0);
  set_free(32);
  EXPECT_TRUE(fails_with("need at least 41 MiB", [&] { MultiFab::scratch(of_size(33), 1, 0); }));
  set_free(34);
  EXPECT_EQ(MultiFab::scratch(of_size(33), 1, 0).ncomp(), 1);
  EXPECT_TRUE(fails_with("there is room for 42 MiB", [&] { MultiFab::scratch(of_size(35), 1, 0); }));
}

TEST_F(Room, ShrinksWhenMemoryIsTaken) {
  set_free(20);
  EXPECT_TRUE(fails_with("no room for 36 MiB of ashlar::field", [&] { MultiFab(of_size(36), 1, 0); }));
}

TEST_F(Room, KeepsIdleMemoryOnlyWhileThereIsEnough) {
  const MultiFab small(of_size(1), 1, 0);
  const AllocationLog log;
  for (int n = 0; n < 2; ++n) MultiFab::scratch(of_size(30), 1, 0);
  const ScratchFab<double> brief(Box(0, {511, 255, 2}));
  EXPECT_GE(log.mebibytes(), 33);
  EXPECT_LT(log.mebibytes(), 60);
  const MultiFab most(of_size(36), 1, 0);
  EXPECT_LT(log.mebibytes(), 60);
}

TEST_F(Room, CountsIdleMemoryThatANewBlockCannotUse) {
  const AllocationLog log;
  {
    const detail::Buffer<char> dropped(std::size_t{38} << 20U, "idle");
  }
  const MultiFab small = MultiFab::scratch(of_size(3), 1, 0);
  EXPECT_LT(log.mebibytes(), 38);
}

TEST_F(Room, FreesIdleMemoryBeforeAFieldIsRefused) {
  const AllocationLog log;
  MultiFab::scratch(of_size(30), 1, 0);
  EXPECT_TRUE(fails_with("need at least 41 MiB", [&] { MultiFab(of_size(41), 1, 0); }));
  EXPECT_EQ(log.mebibytes(), 0);
}

}  // namespace ashlar::test
