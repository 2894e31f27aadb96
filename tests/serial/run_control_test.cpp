// The choice of threads, the memory that a node has, the schedule and pace of steps, and progress lines.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "ashlar/core/error.hpp"
#include "ashlar/driver/cadence.hpp"
#include "ashlar/driver/pace.hpp"
#include "ashlar/driver/progress.hpp"
#include "ashlar/driver/schedule.hpp"
#include "ashlar/runtime/cores.hpp"
#include "ashlar/runtime/host_memory.hpp"

namespace ashlar::detail {
namespace {

void put_file(const std::filesystem::path& path, const char* text) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path) << text;
}

std::string progress_text(bool terminal) {
  char* text = nullptr;
  std::size_t size = 0;
  std::FILE* out = open_memstream(&text, &size);
  {
    Progress progress(out, terminal, 0);
    for (int step = 1; step <= 1000; ++step) progress.update(step, 1000, 0.5 * step, 0.2 * step);
  }
  std::fclose(out);
  const std::unique_ptr<char, decltype(&std::free)> owned(text, std::free);
  return {text, size};
}

}  // namespace

TEST(Cores, AreDividedAmongTheRanksBoundToThem) {
  const CoreSet all(0xffff);
  const CoreSet low(0x00ff);
  const CoreSet high(0xff00);
  EXPECT_EQ(fair_threads(all, {all}), 16);
  EXPECT_EQ(fair_threads(all, {all, all, all}), 5);
  EXPECT_EQ(fair_threads(low, {low, high, low}), 4);
  EXPECT_EQ(fair_threads(high, {low, high, low}), 8);
  EXPECT_EQ(fair_threads(all, std::vector(40, all)), 1);
}

TEST(Cores, AreRationedByTheTightestCgroup) {
  std::string root = testing::TempDir() + "ashlar_XXXXXX";
  ASSERT_NE(mkdtemp(root.data()), nullptr);
  const auto cores_with = [&](const std::string& path, const char* text) {
    put_file(root + path, text);
    return rationed_cores(root);
  };
  EXPECT_EQ(cores_with("/proc/self/cgroup", "6:cpuset:/b\n5:cpu,cpuacct:/a\n0::/job/step\n"), 1024);
  EXPECT_EQ(cores_with("/sys/fs/cgroup/job/step/cpu.max", "max 100000\n"), 1024);
  EXPECT_EQ(cores_with("/sys/fs/cgroup/cpu.max", "750000 100000\n"), 8);
  EXPECT_EQ(cores_with("/sys/fs/cgroup/job/cpu.max", "250000 50000\n"), 5);
  EXPECT_EQ(cores_with("/sys/fs/cgroup/cpu/a/cpu.cfs_period_us", "1000\n"), 5);
  EXPECT_EQ(cores_with("/sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", "-1\n"), 5);
  EXPECT_EQ(cores_with("/sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", "2000\n"), 2);
  std::filesystem::remove_all(root);
}

TEST(HostMemory, IsTheLeastThatTheNodeAndItsCgroupsAllow) {
  std::string root = testing::TempDir() + "ashlar_XXXXXX";
  ASSERT_NE(mkdtemp(root.data()), nullptr);
  const auto room_with = [&](const std::string& path, const char* text) {
    put_file(root + path, text);
    return memory_room(root).bytes;
  };
  EXPECT_EQ(room_with("/proc/self/cgroup", "5:cpu:/a\n4:memory:/docker/unseen\n0::/job/step\n"), INFINITY);
  EXPECT_EQ(room_with("/proc/meminfo", "MemTotal: 99 kB\nMemAvailable: 8 kB\nSwapFree: 2 kB\n"), 10240);
  EXPECT_EQ(room_with("/sys/fs/cgroup/job/step/memory.max", "max\n"), 10240);
  EXPECT_EQ(room_with("/sys/fs/cgroup/job/memory.max", "9000\n"), 9000);
  EXPECT_EQ(room_with("/sys/fs/cgroup/job/memory.current", "4000\n"), 5000);
  EXPECT_EQ(room_with("/sys/fs/cgroup/job/memory.stat", "anon 1\ninactive_file 700\nactive_file 30\n"), 5730);
  EXPECT_EQ(memory_room(root).limit, root + "/sys/fs/cgroup/job/memory.max");
  EXPECT_EQ(room_with("/sys/fs/cgroup/memory/memory.limit_in_bytes", "3000\n"), 3000);
  EXPECT_EQ(room_with("/sys/fs/cgroup/memory/memory.usage_in_bytes", "3500\n"), 0);
  EXPECT_EQ(room_with("/sys/fs/cgroup/memory/memory.stat", "active_file 1\ntotal_active_file 600\n"), 100);
  std::filesystem::remove_all(root);
}

TEST(Pace, ReadsSecondsOrHoursMinutesAndSeconds) {
  const auto seconds = [](const std::string& text) {
    return read_wall_time(Inputs({{"limit", "", ""}}, "in.yaml", "limit: " + text, {})["limit"]);
  };
  EXPECT_EQ(seconds("1.5e3"), 1500);
  EXPECT_EQ(seconds("100:08:09"), 360489);
  for (const char* text :
       {"0", "-5", "1:30", "1:60:00", "0:00:00", "1:00:00:00", "1:-1:00", "2h", "1:00:001"}) {
    EXPECT_THROW(seconds(text), InputError) << text;
  }
}

TEST(Pace, TakesWholePassesUnlessTheyWouldDelayAStop) {
  constexpr double promised_wait = 5;  // in docs/checkpoints.md
  for (const double left : {0.0, 0.01, 1.0, 1e9}) {
    for (int n = 0; n < 70; ++n) {
      const double step = 1e-6 * std::pow(1.3, n);
      SCOPED_TRACE(cat(step, " s a step, and ", left, " s left"));
      const std::int64_t batch = batch_size(step, left);
      const double allowed = std::min(promised_wait, left);
      const double seconds = step * static_cast<double>(batch);
      ASSERT_GE(batch, 1);
      EXPECT_TRUE(batch == 1 || seconds <= allowed);
      EXPECT_GE(seconds, std::min(0.1, allowed / 2)) << "it looks at the clock too often";
      if (step * 2 * 3 * 4 > allowed) continue;
      for (const int pass : {2, 3, 4, 6, 8}) EXPECT_EQ(batch % pass, 0);
    }
  }
  EXPECT_EQ(batch_size(0, 0), 1);
  EXPECT_GT(batch_size(0, 1), 100);
}

TEST(Schedule, LandsOnTheStopTime) {
  const Schedule cut(0.25, {}, 1.125);
  EXPECT_EQ(cut.steps(), 5);
  EXPECT_EQ(cut.full_steps(), 4);
  EXPECT_EQ(cut.last_dt(), 0.125);
  EXPECT_EQ(cut.time_after(4), 1);
  EXPECT_EQ(cut.time_after(5), 1.125);
  EXPECT_EQ(Schedule(0.25, {}, 0).steps(), 0);
  EXPECT_EQ(Schedule(0.25, {}, 1e-30).steps(), 1);
}

TEST(Schedule, TakesNoSliverOfAStep) {
  for (int n = 1; n < 3000; ++n) {
    const Schedule schedule(1e-5, {}, n / 1e5);
    ASSERT_EQ(schedule.steps(), n);
    ASSERT_EQ(schedule.full_steps(), n);
    ASSERT_EQ(schedule.time_after(n), n / 1e5);
  }
}

TEST(Schedule, EndsAtWhicheverLimitComesFirst) {
  EXPECT_EQ(Schedule(0.25, 4, 1.125).time_after(4), 1);
  EXPECT_EQ(Schedule(0.25, 4, 1.125).full_steps(), 4);
  EXPECT_EQ(Schedule(0.25, 9, 1.125).steps(), 5);
}

TEST(Schedule, GoesOnFromALaterStart) {
  const Schedule later(0.25, 100, 2.125, {7, 1.5});
  EXPECT_EQ(later.steps(), 10);
  EXPECT_EQ(later.time_after(8), 1.75);
  EXPECT_EQ(later.last_dt(), 0.125);
  EXPECT_EQ(Schedule(0.25, 5, {}, {7, 1.5}).steps(), 7);
  EXPECT_EQ(Schedule(0.25, {}, 1, {7, 1.5}).time_after(7), 1.5);
}

TEST(Cadence, FindsEachDueStepWhateverTheRounding) {
  for (int steps = 1; steps < 40; ++steps) {
    const Schedule schedule(1e-3, 5000, {});
    const Cadence cadence{.every = 100, .interval = steps / 1e3};
    for (std::int64_t step = 0; step < 5000;) {
      const std::int64_t expected =
          std::min<std::int64_t>({step / steps * steps + steps, step / 100 * 100 + 100, 5000});
      step = cadence.next(schedule, {step, schedule.time_after(step)}, 5000);
      ASSERT_EQ(step, expected);
    }
  }
  EXPECT_TRUE((Cadence{.interval = 1e-320}.due({5, 1}, {6, 2})));
}

TEST(Progress, WritesOccasionalLinesToALog) {
  const std::string text = progress_text(false);
  EXPECT_EQ(std::count(text.begin(), text.end(), '\n'), 9);
  EXPECT_TRUE(text.starts_with("step 100/1000 (10%)  time 50  about 3m0s left\n")) << text;
  EXPECT_EQ(text.find_first_of("\r\033"), std::string::npos);
}

TEST(Progress, RewritesOneLineOnATerminal) {
  const std::string text = progress_text(true);
  EXPECT_EQ(text.find('\n'), std::string::npos);
  EXPECT_NE(text.find("\rstep 500/1000 (50%)"), std::string::npos);
  EXPECT_TRUE(text.ends_with("\r\033[K"));
}

}  // namespace ashlar::detail
