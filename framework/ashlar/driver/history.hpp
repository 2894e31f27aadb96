// A CSV file with a row of numbers for each of some steps.
#pragma once

#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ashlar/driver/schedule.hpp"
#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// All members but `add_column` are collective.
class History {
 public:
  History(std::string path, Comm comm) : path_(std::move(path)), comm_(std::move(comm)) {}

  /// After `step` and `time`.
  void add_column(std::string name, std::function<double(double time)> value);

  /// An Error unless the file can be written and, after a restart, has these columns. It changes nothing.
  void check(std::optional<std::int64_t> restart_step);

  /// Replaces the file, or after a restart cuts it back to that step. Returns whether any rows remain.
  bool start();

  /// Each row reaches the file at once, and the disk at the next `sync`.
  void write_row(const Moment& now);
  void sync() const;

 private:
  std::string heading() const;
  std::uintmax_t bytes_up_to(std::int64_t step) const;
  [[noreturn]] void fail() const;

  std::string path_;
  Comm comm_;
  std::vector<std::string> names_ = {"step", "time"};
  std::vector<std::function<double(double)>> values_;
  std::uintmax_t kept_bytes_ = 0;
  std::ofstream file_;
};

}  // namespace ashlar::detail
