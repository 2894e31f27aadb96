#include "ashlar/inputs/input_text.hpp"

#include <numeric>

#include "ashlar/core/text.hpp"

namespace ashlar::detail {
namespace {

constexpr std::size_t max_shown = 72;

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1), previous, before;
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before = previous;
    previous = row;
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row.back();
}

std::string_view section_part(std::string_view name) { return name.substr(0, name.rfind('.') + 1); }
std::string_view last_part(std::string_view name) { return name.substr(name.rfind('.') + 1); }

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::size_t name_length(std::string_view text) {
  constexpr std::string_view allowed = "0123456789.abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";
  if (text.find_first_of("0123456789.") == 0) return 0;
  return std::min(text.find_first_not_of(allowed), text.size());
}

std::string section_of(const std::string& key) {
  const std::size_t dot = key.find('.');
  return dot == key.npos ? "" : key.substr(0, dot);
}

bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; }

std::string printable(std::string_view text) {
  std::size_t size = std::min(text.size(), max_shown);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;  // Keeps UTF-8 whole.
  std::string shown(text.substr(0, size));
  std::replace_if(shown.begin(), shown.end(), is_control, '?');
  return size < text.size() ? shown + "..." : shown;
}

std::string excerpt(std::string_view text) {
  const bool ascii = std::none_of(text.begin(), text.end(), [](char c) { return (c & 0x80) != 0; });
  return cat('\'', printable(text), '\'', ascii ? "" : " (which has a character outside ASCII)");
}

std::string one_of(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i > 0) list += i + 1 < names.size() ? ", " : " or ";
    list += names[i];
  }
  return list;
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& names) {
  const std::string lower = lower_case(typed.substr(0, max_shown));
  std::size_t best = std::max<std::size_t>(last_part(lower).size() / 2, 1) + 1;
  std::string nearest;
  std::vector<std::string> siblings;
  for (const std::string& name : names) {
    const std::size_t distance = edit_distance(lower, lower_case(name));
    const std::size_t score = distance > 1 && last_part(name) == last_part(lower) ? 1 : distance;
    if (score < best) {
      best = score;
      nearest = name;
    }
    if (section_part(name) == section_part(typed)) siblings.emplace_back(last_part(name));
  }
  if (!nearest.empty()) return cat("(did you mean ", nearest, "?)");
  return names.empty() ? "(none is expected)"
                       : cat("(expected ", one_of(siblings.empty() ? names : siblings), ')');
}

std::string key_value_fault(std::string_view line) {
  line = trimmed(line);
  const std::string_view key = line.substr(0, name_length(line));
  const std::string_view rest = trimmed(line.substr(key.size()));
  if (key.empty() || rest.empty()) return "";
  if (rest[0] == ':' && rest.size() > 1 && rest[1] != ' ' && rest[1] != '\t') {
    return cat("a space must follow the colon, as in '", printable(key), ": value'",
               (rest[1] & 0x80) != 0 ? " (a character outside ASCII follows it)" : "");
  }
  if (rest[0] == '=' && !rest.starts_with("==")) {
    return cat("inputs are YAML, not 'key = value' lines: write '", printable(key), ": value'");
  }
  return "";
}

}  // namespace ashlar::detail
