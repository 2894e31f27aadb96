// Tells the user how far a run has come.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>

#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// Prints a line, once for all ranks.
void say(const Comm& comm, const std::string& line);

/// Whether a person is watching standard output, through mpirun or not.
bool output_is_terminal();

/// One line that is rewritten on a terminal; in a log, a line at each tenth of the run or each minute.
class Progress {
 public:
  Progress(std::FILE* out, bool terminal, std::int64_t first_step)
      : out_(out), terminal_(terminal), first_step_(first_step), shown_step_(first_step) {}
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// `seconds` have passed since the first step. Where dt varies, `last` is an estimate. It is
  /// Schedule::max_steps if the end is not known.
  void update(std::int64_t step, std::int64_t last, double time, double seconds,
              const std::string& note = "");

 private:
  std::FILE* out_;
  bool terminal_;
  std::int64_t first_step_;
  std::int64_t shown_step_;
  std::int64_t shown_tenths_ = 0;
  double shown_at_ = 0;
};

}  // namespace ashlar::detail
