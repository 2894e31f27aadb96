// Tells the user how far a run has come.
#pragma once

#include <cstdint>
#include <cstdio>

namespace ashlar::detail {

/// Whether a person is watching standard output, through mpirun or not.
bool output_is_terminal();

/// One line that is rewritten on a terminal; in a log, a line at each tenth of the run or each minute.
class Progress {
 public:
  Progress(std::FILE* out, bool terminal, std::int64_t steps)
      : out_(out), terminal_(terminal), steps_(steps) {}
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// `seconds` have passed since step 0.
  void update(std::int64_t step, double time, double seconds);

 private:
  std::FILE* out_;
  bool terminal_;
  std::int64_t steps_;
  std::int64_t shown_step_ = 0;
  double shown_at_ = 0;
};

}  // namespace ashlar::detail
