// A CSV file with a row of numbers for each of some steps.
#pragma once

#include "ashlar/driver/columns.hpp"
#include "ashlar/driver/kept_files.hpp"
#include "ashlar/driver/old_history.hpp"
#include "ashlar/driver/schedule.hpp"
#include "ashlar/driver/start.hpp"
#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// Unless the run is a new one, later rows stay in the file for as long as the run repeats them. At the first
/// that it does not, the file is kept and then cut back. All members but the getters are
/// collective.
class History {
 public:
  History(std::string path, std::string input_file, const Columns& columns, Comm comm, KeptFiles& kept)
      : path_(std::move(path)),
        input_file_(std::move(input_file)),
        columns_(columns),
        comm_(std::move(comm)),
        kept_(kept) {}

  const std::string& path() const { return path_; }

  const std::optional<std::string>& last_row() const { return last_row_; }

  /// An Error unless the file can be written, is a history if it is there, and after a restart has these
  /// columns. It changes nothing.
  void check(const Start& start);

  /// On rank 0.
  bool has_later_rows() const { return later_ || is_of_other_columns_; }

  /// Returns whether the file has earlier rows.
  bool start();

  /// Each row reaches the file at once, and the disk at the next `sync`.
  void write_row(const Moment& now);
  void sync() const;

  /// Keeps the file and cuts it back, if it has a row up to `step` that the run has not repeated.
  void set_aside(std::int64_t step);

 private:
  std::string heading() const;
  void check_old_file(const std::string& file, const Start& start);
  void keep(const std::string& why);
  void cut_back(const std::string& new_row);
  void print(const std::string& text);
  void append(const std::string& row);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string input_file_;
  const Columns& columns_;
  Comm comm_;
  KeptFiles& kept_;
  std::optional<std::string> last_row_;

  // These are rank 0's.
  std::optional<OldHistory> old_;         // a file that is continued
  std::optional<OldHistory::Row> later_;  // its first row that the run has yet to repeat
  bool is_of_other_columns_ = false;
  bool is_another_runs_ = false;
  std::ofstream file_;
  std::FILE* stream_ = nullptr;  // in its place: a second handle would write over what the run prints
};

}  // namespace ashlar::detail
