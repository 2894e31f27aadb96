// The room for fields, on a node whose free memory the test makes up.
#include <unistd.h>

#include <filesystem>
#include <fstream>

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
    detail::state().idle_scratch.clear();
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

  static std::size_t idle_blocks() { return detail::state().idle_scratch.size(); }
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

TEST_F(Room, KeepsIdleScratchOnlyWhileThereIsEnough) {
  MultiFab::scratch(of_size(30), 1, 0);
  const std::size_t idle = idle_blocks();
  ASSERT_GT(idle, 0U);
  const MultiFab small(of_size(1), 1, 0);
  MultiFab::scratch(of_size(30), 1, 0);
  EXPECT_EQ(idle_blocks(), idle);
  const MultiFab large(of_size(10), 1, 0);
  EXPECT_EQ(idle_blocks(), 0U);
}

TEST(Scratch, IsFreedBeforeAnAllocationIsRefused) {
  {
    const ScratchFab<double> brief(Box(0, 7), 1);
  }
  ASSERT_FALSE(detail::state().idle_scratch.empty());
  EXPECT_TRUE(fails_with("no room", [] { device_allocate(std::size_t{1} << 50U); }));
  EXPECT_TRUE(detail::state().idle_scratch.empty());
}

}  // namespace ashlar::test
