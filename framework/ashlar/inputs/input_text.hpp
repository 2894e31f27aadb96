// Text handling that the input reader's messages share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ashlar::detail {

/// `text` without the white space at its ends.
std::string_view trimmed(std::string_view text);

/// ASCII letters in lower case, whatever the global locale.
std::string lower_case(std::string_view text);

/// The length of the name at the start of `text`: a letter or _, then also digits and dots. 0 if none.
std::size_t name_length(std::string_view text);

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
