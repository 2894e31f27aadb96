#include "ashlar/driver/history.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iomanip>

#include "ashlar/core/error.hpp"
#include "ashlar/inputs/input_text.hpp"
#include "ashlar/io/draft.hpp"
#include "ashlar/io/real_path.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {
namespace {

namespace fs = std::filesystem;

// A spreadsheet would run a cell that starts as a formula does, even in quotes.
std::string csv_text(const std::string& name) {
  const std::string text = name.find_first_of("=+-@\t\r") == 0 ? '\'' + name : name;
  return text.find_first_of(",\"\r\n") == text.npos ? text : cat(std::quoted(text, '"', '"'));
}

}  // namespace

std::string History::heading() const {
  std::string text = "step,time";
  for (const std::string& name : columns_.names()) text += ',' + csv_text(name);
  return text + '\n';
}

void History::check(const Start& start) {
  on_first_rank(comm_, [&] {
    std::error_code absent;
    const std::string file = fs::exists(path_, absent) ? path_ : real_path(path_).string();
    const fs::path name = fs::path(path_).filename();
    require(!name.empty() && name != "." && name != ".." && !fs::is_directory(file, absent), "cannot write ",
            path_, ": it is a folder");
    if (!fs::exists(file, absent)) {
      require_writable(path_);
      return require_writable(file);
    }
    if (!is_stream(file)) check_old_file(file, start);
    if (access(file.c_str(), W_OK) != 0) fail();
    if (has_later_rows()) KeptFiles::check(path_);
  });
}

void History::check_old_file(const std::string& file, const Start& start) {
  using Heading = OldHistory::Heading;
  const std::string expected = heading();
  const Heading found = old_.emplace(file, expected, 2 + static_cast<int>(columns_.names().size())).heading();
  const auto refuse = [&](const std::string& what, const char* advice) {
    throw InputError(
        cat(what, ": its columns are not ", expected.substr(0, expected.size() - 1), "; ", advice));
  };
  if (!input_file_.empty() && same_file(file, input_file_))
    throw InputError(path_ + " is the input file; give another history.file");
  const char* const move_it = "move it, or give another history.file";
  if (found == Heading::not_a_history || (found == Heading::zeros && start.kind == Start::Kind::new_run))
    refuse(path_ + " is not a history", move_it);
  if (found == Heading::other && start.kind == Start::Kind::restart)
    refuse(cat("cannot continue ", path_, ", which starts ", excerpt(trimmed(old_->heading_text()))),
           move_it);

  if (start.kind != Start::Kind::new_run && found == Heading::same) {
    later_ = old_->first_row_after(start.step_of(start.last_row));
    is_another_runs_ =
        !start.last_row.empty() && old_->has_earlier_rows() && !old_->earlier_rows_end_with(start.last_row);
    if (is_another_runs_) later_ = old_->first_row_after(-1);
  } else {
    is_of_other_columns_ = found != Heading::same && found != Heading::none;
    old_.reset();
  }
}

bool History::start() {
  on_first_rank(comm_, [&] {
    if (old_) return;
    stream_ = standard_stream(path_);
    if (stream_ != nullptr) return print(heading());
    if (std::exchange(is_of_other_columns_, false)) keep("has other columns");
    if (!fs::exists(path_)) make_folders_for(real_path(path_));
    file_.open(path_);
    if (!(file_ << heading())) fail();
  });
  return comm_.all_reduce(old_ && old_->has_earlier_rows(), std::logical_or());
}

void History::write_row(const Moment& now) {
  const InPhase phase(Phase::output, "ashlar::write_history");
  std::string row = cat(now.step, ',', now.time);
  for (const double value : columns_.values(now.time)) row += cat(',', value);
  last_row_ = row;
  on_first_rank(comm_, [&] {
    if (later_ && later_->text == row) {
      later_ = old_->next_row();
    } else {
      cut_back(row);
      append(row);
    }
  });
}

void History::set_aside(std::int64_t step) {
  on_first_rank(comm_, [&] {
    if (later_ && later_->step <= static_cast<double>(step)) cut_back("");
  });
}

void History::keep(const std::string& why) {
  warn(comm_, cat(path_, ' ', why, ", so the old file is kept as ", kept_.copy(path_)));
}

// The start of `new_row`, where a run was killed in writing it, is not worth keeping.
void History::cut_back(const std::string& new_row) {
  if (!later_) return;
  if (later_->has_line_end || !new_row.starts_with(later_->text))
    keep(is_another_runs_ ? "does not lead up to the checkpoint, and may be another run's"
                          : "has rows that this run does not repeat");
  fs::resize_file(path_, later_->offset);
  later_.reset();
}

void History::print(const std::string& text) {
  if (std::fputs(text.c_str(), stream_) < 0 || std::fflush(stream_) != 0) fail();
}

void History::append(const std::string& row) {
  if (stream_ != nullptr) return print(row + '\n');
  const std::string line_end = old_ ? old_->line_end() : "\n";
  if (!file_.is_open()) {
    file_.open(path_, std::ios::app);
    if (std::ifstream(path_).seekg(-1, std::ios::end).get() != '\n') file_ << line_end;
  }
  if (!(file_ << row << line_end << std::flush)) fail();
}

void History::sync() const {
  on_first_rank(comm_, [&] {
    if (stream_ == nullptr && fs::is_regular_file(path_)) sync_file(path_);
  });
}

void History::fail() const {
  throw Error(cat("cannot write ", path_, ": ", std::generic_category().message(errno)));
}

}  // namespace ashlar::detail
