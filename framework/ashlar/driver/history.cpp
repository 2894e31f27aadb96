#include "ashlar/driver/history.hpp"

#include <algorithm>
#include <filesystem>
#include <iomanip>

#include "ashlar/core/error.hpp"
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

void History::write_row(const Moment& now) {
  const InPhase phase(Phase::output, "ashlar::write_history");
  std::string row = cat(now.step, ',', now.time);
  for (const auto& value : values_) row += cat(',', value(now.time));
  succeed_together(comm_, [&] {
    if (comm_.rank() != 0) return;
    if (!file_.is_open()) {
      std::error_code left_to_open;
      std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), left_to_open);
      file_.open(path_);
      for (const std::string& name : names_)
        file_ << csv_text(name) << (&name == &names_.back() ? '\n' : ',');
    }
    file_ << row << '\n' << std::flush;
    if (!file_) throw Error(cat("cannot write ", path_, ": ", std::generic_category().message(errno)));
  });
}

}  // namespace ashlar::detail
