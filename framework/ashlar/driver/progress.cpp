#include "ashlar/driver/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "ashlar/core/text.hpp"
#include "ashlar/driver/schedule.hpp"
#include "ashlar/runtime/cgroup.hpp"

namespace ashlar::detail {
namespace {

std::string output_of(int process) {
  std::error_code ignored;
  return std::filesystem::read_symlink(cat("/proc/", process, "/fd/1"), ignored);
}

std::string duration(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::ceil(seconds));
  if (whole < 60) return cat(whole, "s");
  return whole < 3600 ? cat(whole / 60, "m", whole % 60, "s") : cat(whole / 3600, "h", whole / 60 % 60, "m");
}

}  // namespace

void say(const Comm& comm, const std::string& line) {
  if (comm.rank() != 0) return;
  std::puts(line.c_str());
  std::fflush(stdout);
}

bool output_is_terminal() {
  if (isatty(STDOUT_FILENO) == 0) return false;
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return true;
  // Open MPI gives every rank a terminal, wherever mpirun's own output goes. The first ancestor with another
  // output is the launcher.
  const std::string own = output_of(getpid());
  int process = getppid();
  while (process > 1 && output_of(process) == own)
    process = static_cast<int>(number_in(cat("/proc/", process, "/status"), "PPid:").value_or(0));
  const std::string launcher = output_of(process);
  return launcher.starts_with("/dev/pts/") || launcher.starts_with("/dev/tty");
}

Progress::~Progress() {
  if (terminal_ && shown_step_ > first_step_) std::fputs("\r\033[K", out_);
}

void Progress::update(std::int64_t step, std::int64_t last, double time, double seconds,
                      const std::string& note) {
  const double since = seconds - shown_at_;
  const std::int64_t tenths = 10 * step / last;
  const bool due =
      terminal_ ? shown_step_ == first_step_ || since > 0.1 : tenths > shown_tenths_ || since > 60;
  if (step == last || !due) return;
  const double left = seconds * static_cast<double>(last - step) / static_cast<double>(step - first_step_);
  const bool has_end = last != Schedule::max_steps;
  const std::string count = has_end ? cat(step, '/', last, " (", 100 * step / last, "%)") : cat(step);
  const std::string wait =
      (note.empty() ? "" : "  " + note) + (has_end ? cat("  about ", duration(left), " left") : "");
  std::fprintf(out_, "%sstep %s  time %.6g%s%s", terminal_ ? "\r" : "", count.c_str(), time, wait.c_str(),
               terminal_ ? "\033[K" : "\n");
  std::fflush(out_);
  shown_step_ = step;
  shown_tenths_ = std::max(tenths, shown_tenths_);
  shown_at_ = seconds;
}

}  // namespace ashlar::detail
