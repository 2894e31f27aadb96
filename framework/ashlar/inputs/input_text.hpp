// Text handling that the input reader and its messages share.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ashlar::detail {

/// `text` without the white space at its ends.
std::string_view trimmed(std::string_view text);

/// ASCII letters in lower case, whatever the global locale.
std::string lower_case(std::string_view text);

/// The whole of `text` as a decimal T, whatever the global locale.
template <class T>
std::optional<T> parse_decimal(std::string_view text) {
  std::string digits = lower_case(trimmed(text));
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.erase(0, 1);
  std::replace(digits.begin(), digits.end(), 'd', 'e');
  T value{};
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (result.ec != std::errc() || result.ptr != digits.data() + digits.size()) return std::nullopt;
  return value;
}

/// The length of the name at the start of `text`: a letter or _, then also digits and dots. 0 if none.
std::size_t name_length(std::string_view text);

/// What comes before a key's first dot, or nothing for a top-level key.
std::string section_of(const std::string& key);

bool is_control(char c);

/// `text` cut to fit in a one-line message, with control characters as `?`.
std::string printable(std::string_view text);

/// printable(text) in quotes. It says so if the text is not all ASCII, since a no-break space or a
/// typographic minus cannot be seen.
std::string excerpt(std::string_view text);

/// "a, b or c".
std::string one_of(const std::vector<std::string>& names);

/// "(did you mean NAME?)" with the name nearest to `typed`, or "(expected a, b or c)" if none is near.
/// Of dotted names, one with the same last part is near, and only those in the same section are listed.
std::string suggestion(std::string_view typed, const std::vector<std::string>& names);

/// What is wrong with a line that starts `key:value` or `key = value`. Empty for any other line.
std::string key_value_fault(std::string_view line);

}  // namespace ashlar::detail
