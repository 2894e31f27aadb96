#include "ashlar/driver/history.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <iomanip>

#include "ashlar/core/error.hpp"
#include "ashlar/io/draft.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {
namespace {

// A spreadsheet would run a cell that starts as a formula does, even in quotes.
std::string csv_text(const std::string& name) {
  const std::string text = name.find_first_of("=+-@\t\r") == 0 ? '\'' + name : name;
  return text.find_first_of(",\"\r\n") == text.npos ? text : cat(std::quoted(text, '"', '"'));
}

}  // namespace

void History::add_column(std::string name, std::function<double(double)> value) {
  require(!name.empty(), "a column of the history has no name");
  require(std::find(names_.begin(), names_.end(), name) == names_.end(),
          "two columns of the history are named '", name, "'");
  names_.push_back(std::move(name));
  values_.push_back(std::move(value));
}

std::string History::heading() const {
  std::string text;
  for (const std::string& name : names_) text += csv_text(name) + (&name == &names_.back() ? '\n' : ',');
  return text;
}

void History::check(std::optional<std::int64_t> restart_step) {
  on_first_rank(comm_, [&] {
    if (!std::filesystem::exists(path_)) return require_writable(path_);
    if (std::filesystem::is_directory(path_)) throw Error(cat("cannot write ", path_, ": it is a folder"));
    if (access(path_.c_str(), W_OK) != 0) fail();
    if (restart_step && std::filesystem::is_regular_file(path_)) kept_bytes_ = bytes_up_to(*restart_step);
  });
}

// A killed run may have left later rows, and part of a row or of the heading.
std::uintmax_t History::bytes_up_to(std::int64_t step) const {
  std::ifstream old(path_, std::ios::binary);
  if (!old) fail();
  const std::string expected = heading();
  std::string found(expected.size(), '\0');
  found.resize(old.read(found.data(), std::ssize(found)).gcount());
  if (!expected.starts_with(found)) {
    throw InputError(cat("cannot continue ", path_, ": its columns are not ",
                         expected.substr(0, expected.size() - 1), "; move it, or give another history.file"));
  }
  std::uintmax_t rows = 0;
  for (std::string row; std::getline(old, row) && !old.eof(); rows += row.size() + 1) {
    std::int64_t number = 0;
    if (std::from_chars(row.data(), row.data() + row.size(), number).ec != std::errc() || number > step)
      break;
  }
  if (old.bad()) fail();
  return rows == 0 ? 0 : expected.size() + rows;
}

bool History::start() {
  on_first_rank(comm_, [&] {
    make_folders_for(path_);
    if (kept_bytes_ > 0) std::filesystem::resize_file(path_, kept_bytes_);
    file_.open(path_, kept_bytes_ > 0 ? std::ios::app : std::ios::trunc);
    if (!file_) fail();
    if (kept_bytes_ == 0) file_ << heading();
  });
  return comm_.all_reduce(kept_bytes_ > 0, std::logical_or());
}

void History::write_row(const Moment& now) {
  const InPhase phase(Phase::output, "ashlar::write_history");
  std::string row = cat(now.step, ',', now.time);
  for (const auto& value : values_) row += cat(',', value(now.time));
  on_first_rank(comm_, [&] {
    if (!(file_ << row << '\n' << std::flush)) fail();
  });
}

void History::sync() const {
  on_first_rank(comm_, [&] {
    if (std::filesystem::is_regular_file(path_)) sync_file(path_);
  });
}

void History::fail() const {
  throw Error(cat("cannot write ", path_, ": ", std::generic_category().message(errno)));
}

}  // namespace ashlar::detail
