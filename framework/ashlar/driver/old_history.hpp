// Reads a history that is on disk, as a killed run, an editor or a spreadsheet may have left it.
#pragma once

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>

namespace ashlar::detail {

/// It passes over notes: blank lines, comments, and any other line that does not start with two numbers.
class OldHistory {
 public:
  enum class Heading {
    none,   ///< the file is empty, or holds only the start of the expected one
    same,   ///< but for a BOM, quotes, blanks and empty columns
    other,  ///< a history of other columns, or with other separators
    zeros,  ///< as a power cut can leave a new file
    not_a_history
  };

  struct Row {
    std::uintmax_t offset;
    std::string text;  ///< without its line end
    double step;       ///< Schedule::max_steps for what a crash left of a row
    bool has_line_end;
  };

  /// `heading` is the expected one, with its line end, and has `columns` names.
  OldHistory(std::string path, const std::string& heading, int columns);

  Heading heading() const { return heading_; }
  const std::string& heading_text() const { return heading_text_; }
  std::string line_end() const { return heading_text_.ends_with("\r\n") ? "\r\n" : "\n"; }

  /// The first row that comes after `step`, if there is one. An InputError if an earlier one follows it.
  std::optional<Row> first_row_after(std::int64_t step);

  /// Whether any came before that one.
  bool has_earlier_rows() const { return last_earlier_row_.has_value(); }

  /// Whether the last of those has the numbers of `row`, to the digits that a spreadsheet has left.
  bool earlier_rows_end_with(const std::string& row) const;

  std::optional<Row> next_row();

 private:
  void seek(std::uintmax_t offset);
  void require_no_fault() const;

  std::string path_;
  std::ifstream file_;
  int columns_;
  std::uintmax_t offset_ = 0;
  Heading heading_ = Heading::not_a_history;
  std::string heading_text_;
  std::uintmax_t after_heading_ = 0;
  std::optional<std::string> last_earlier_row_;
};

}  // namespace ashlar::detail
