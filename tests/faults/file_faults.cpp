// Preloaded into a program, it logs the calls that change the files in a folder, and makes one go wrong.
// read_faults.cpp, in the same library, does so for those that read them.
//
//   FAULT_FOLDER  the folder
//   FAULT_LOG     if set, each rank appends a line "CALL PATH" to the file FAULT_LOG.RANK
//   FAULT         "RANK CALL WHAT NUMBER", for that rank's call of that number, counted from 0:
//                   fail ERRNO     it writes half of its bytes, and it and all later writes and syncs fail
//                   kill 0         it writes half of its bytes, and the process gets SIGKILL
//                   timer MICROS   the process gets SIGKILL that much later, whatever it is doing
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>
#include <string>

#include "preload.hpp"

namespace {

void kill_after(long microseconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  timer_t timer{};
  const itimerspec delay{{}, {0, 1000 * microseconds}};
  timer_create(CLOCK_MONOTONIC, &event, &timer);
  timer_settime(timer, 0, &delay, nullptr);
}

// `call(divisor)` makes the real call with that share of its bytes.
ssize_t intercept(const std::string& name, const std::string& path, const std::function<ssize_t(int)>& call) {
  static std::atomic<long> calls = 0;
  const std::string rank = own_rank();
  if (rank.empty() || !path.starts_with(setting("FAULT_FOLDER"))) return call(1);
  if (const std::string log = setting("FAULT_LOG"); !log.empty()) {
    std::ofstream(log + '.' + rank, std::ios::app) << name << ' ' << path << '\n';
  }
  std::string victim;
  std::string what;
  long at = 0;
  int number = 0;
  std::istringstream(setting("FAULT")) >> victim >> at >> what >> number;
  const long now = calls++;
  if (victim != rank || now < at) return call(1);
  if (what == "timer") {
    if (now == at) kill_after(number);
    return call(1);
  }
  const ssize_t written = now == at && name == "write" ? call(2) : 0;
  if (what == "kill") raise(SIGKILL);
  if (written > 0) return written;
  if (name == "remove") return call(1);
  errno = number;
  return -1;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" {

ssize_t write(int file, const void* bytes, size_t count) {
  return intercept("write", path_of(file),
                   [&](int d) { return real(write, "write")(file, bytes, count / d); });
}

ssize_t pwrite(int file, const void* bytes, size_t count, off_t at) {
  return intercept("write", path_of(file),
                   [&](int d) { return real(pwrite, "pwrite")(file, bytes, count / d, at); });
}

ssize_t pwrite64(int file, const void* bytes, size_t count, off64_t at) {
  return pwrite(file, bytes, count, at);
}

ssize_t pwritev(int file, const iovec* parts, int count, off_t at) {
  return intercept("write", path_of(file), [&](int d) {
    const iovec half{parts->iov_base, parts->iov_len / 2};
    return real(pwritev, "pwritev")(file, d == 1 ? parts : &half, d == 1 ? count : 1, at);
  });
}

int fsync(int file) {
  return static_cast<int>(intercept("sync", path_of(file), [&](int) { return real(fsync, "fsync")(file); }));
}

int rename(const char* from, const char* to) noexcept {
  const auto call = [&](int) { return real(rename, "rename")(from, to); };
  return static_cast<int>(intercept("rename", std::filesystem::absolute(to), call));
}

int remove(const char* path) noexcept {
  const auto call = [&](int) { return real(remove, "remove")(path); };
  return static_cast<int>(intercept("remove", std::filesystem::absolute(path), call));
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
