// A CSV file with a row of numbers for each of some steps.
#pragma once

#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include "ashlar/driver/schedule.hpp"
#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

class History {
 public:
  History(std::string path, Comm comm) : path_(std::move(path)), comm_(std::move(comm)) {}

  /// After `step` and `time`.
  void add_column(std::string name, std::function<double(double time)> value);

  /// Collective. The first row replaces any file of that name, and each reaches the file at once.
  void write_row(const Moment& now);

 private:
  std::string path_;
  Comm comm_;
  std::vector<std::string> names_ = {"step", "time"};
  std::vector<std::function<double(double)>> values_;
  std::ofstream file_;
};

}  // namespace ashlar::detail
