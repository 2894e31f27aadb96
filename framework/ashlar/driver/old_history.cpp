#include "ashlar/driver/old_history.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>
#include <utility>

#include "ashlar/core/error.hpp"
#include "ashlar/driver/schedule.hpp"

namespace ashlar::detail {
namespace {

// Without what a spreadsheet adds to a line, or takes from it.
std::string bare_cells(std::string line) {
  std::erase_if(line, [](char c) { return std::string_view("\"' \r\n").find(c) != std::string_view::npos; });
  return line.substr(0, line.find_last_not_of(',') + 1);
}

std::optional<double> step_of_row(const std::string& line) {
  const std::string cells = bare_cells(line);
  const char* const last = cells.data() + cells.size();
  double step = 0;
  double time = 0;
  const auto [comma, fault] = std::from_chars(cells.data(), last, step);
  const bool is_row =
      fault == std::errc() && *comma == ',' && std::from_chars(comma + 1, last, time).ptr > comma + 1;
  return is_row ? std::optional(step) : std::nullopt;
}

// A cell that has few digits may have been rounded to them, or may be exact, so it gets at most 1%.
bool shows(const std::string& cell, const std::string& exact) {
  double shown = 0;
  double value = 0;
  if (std::from_chars(cell.data(), cell.data() + cell.size(), shown).ec != std::errc() ||
      std::from_chars(exact.data(), exact.data() + exact.size(), value).ec != std::errc() ||
      !std::isfinite(value) || !std::isfinite(shown))
    return true;
  const std::string mantissa = cell.substr(0, cell.find_first_of("eE"));
  const std::string figures = mantissa.substr(std::min(mantissa.find_first_of("123456789"), mantissa.size()));
  const auto digits = static_cast<int>(std::ssize(figures) - std::ranges::count(figures, '.'));
  return std::abs(shown - value) <= std::abs(value) * std::pow(10.0, 1 - std::clamp(digits, 3, 13));
}

}  // namespace

OldHistory::OldHistory(std::string path, const std::string& heading, int columns)
    : path_(std::move(path)), file_(path_, std::ios::binary), columns_(columns) {
  constexpr std::size_t room_for_notes = 65536;
  std::string top(room_for_notes + 2 * heading.size(), '\0');
  top.resize(file_.read(top.data(), std::ssize(top)).gcount());
  require_no_fault();

  std::size_t first = top.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  const auto line_after = [&](std::size_t at) { return std::min(top.find('\n', at), top.size() - 1) + 1; };
  for (; first < top.size(); first = line_after(first)) {
    const std::string cells = bare_cells(top.substr(first, line_after(first) - first));
    if (!cells.empty() && !cells.starts_with('#')) break;
  }
  std::size_t end = first;
  for (const char c : heading) end = c == '\n' ? line_after(end) : end;  // A name may hold line ends.
  heading_text_ = top.substr(first, end - first);
  const std::string cells = bare_cells(heading_text_);

  if (top.size() < heading.size() && heading.starts_with(top)) {
    heading_ = Heading::none;
  } else if (cells == bare_cells(heading)) {
    heading_ = Heading::same;
  } else if (cells.starts_with("step") && cells.find("time") == 5 && cells.find("_min") != cells.npos) {
    heading_ = Heading::other;
  } else if (top.find_first_not_of('\0') == top.npos) {
    heading_ = Heading::zeros;
  }
  after_heading_ = end;
}

std::optional<OldHistory::Row> OldHistory::first_row_after(std::int64_t step) {
  const auto is_earlier = [&](const Row& row) { return row.step <= static_cast<double>(step); };
  seek(after_heading_);
  last_earlier_row_.reset();
  std::optional<Row> first = next_row();
  for (; first && is_earlier(*first); first = next_row()) last_earlier_row_ = first->text;
  const std::uintmax_t after_first = offset_;
  while (const std::optional<Row> row = next_row()) {
    if (!is_earlier(*row)) continue;
    throw InputError(cat("cannot continue ", path_, ": its row of step ", row->step,
                         " follows a later or a damaged one; sort it by step, or give another history.file"));
  }
  seek(after_first);
  return first;
}

bool OldHistory::earlier_rows_end_with(const std::string& row) const {
  if (!last_earlier_row_ || step_of_row(*last_earlier_row_) != step_of_row(row)) return false;
  std::istringstream cells(bare_cells(*last_earlier_row_));
  std::istringstream exact_cells(row);
  for (std::string cell, exact; std::getline(cells, cell, ',') && std::getline(exact_cells, exact, ',');) {
    if (!shows(cell, exact)) return false;
  }
  return true;
}

std::optional<OldHistory::Row> OldHistory::next_row() {
  for (std::string line; std::getline(file_, line);) {
    const bool has_line_end = !file_.eof();
    const std::uintmax_t offset = std::exchange(offset_, offset_ + line.size() + (has_line_end ? 1 : 0));
    if (line.ends_with('\r')) line.pop_back();
    const bool is_torn = !has_line_end && line.find_first_of("0123456789") == 0 &&
                         std::count(line.begin(), line.end(), ',') + 1 < columns_;
    if (is_torn || line.find('\0') != line.npos) return Row{offset, line, Schedule::max_steps, has_line_end};
    if (const std::optional<double> step = step_of_row(line)) return Row{offset, line, *step, has_line_end};
  }
  require_no_fault();
  return std::nullopt;
}

void OldHistory::seek(std::uintmax_t offset) {
  offset_ = offset;
  file_.clear();
  file_.seekg(static_cast<std::streamoff>(offset));
}

void OldHistory::require_no_fault() const {
  require(file_.is_open() && !file_.bad(), "cannot read ", path_, ": ",
          std::generic_category().message(errno));
}

}  // namespace ashlar::detail
