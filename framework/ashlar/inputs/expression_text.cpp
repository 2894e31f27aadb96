#include "ashlar/inputs/expression_text.hpp"

#include <sstream>

#include "ashlar/inputs/input_text.hpp"

namespace ashlar::detail {
namespace {

bool among(char c, std::string_view set) { return set.find(c) != set.npos; }

// The name at `at`, if one starts there.
std::string_view name_at(std::string_view text, std::size_t at) {
  const bool is_an_exponent = at > 0 && among(text[at - 1], "0123456789.") && among(text[at], "eEdD") &&
                              at + 1 < text.size() && among(text[at + 1], "0123456789+-");
  if (is_an_exponent) return {};
  const std::string_view dotted = text.substr(at, name_length(text.substr(at)));
  return dotted.substr(0, dotted.find('.'));
}

// Whether, outside parentheses, a sign stands apart from the value before it and touches the one after.
bool has_a_signed_item(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  int depth = 0;
  char before = '(';  // the last character that is not a space
  for (std::size_t i = 0; i + 1 < text.size(); ++i) {
    const char c = text[i];
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    const bool follows_a_value = !among(before, "(+-*/^<>=&|?:,");
    if (depth == 0 && among(c, "+-") && follows_a_value && among(text[i - 1], blanks) &&
        !among(text[i + 1], blanks))
      return true;
    if (!among(c, blanks)) before = c;
  }
  return false;
}

}  // namespace

std::vector<std::string_view> names_in(std::string_view text) {
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (const std::string_view name = name_at(text, i); !name.empty())
      i += names.emplace_back(name).size() - 1;
  }
  return names;
}

std::string respelled(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const char next = i + 1 < text.size() ? text[i + 1] : ' ';
    if (const std::string_view name = name_at(text, i); !name.empty()) {
      out += name;
      i += name.size() - 1;
    } else if (c == '*' && next == '*') {
      out += '^';
      ++i;
    } else if (among(c, "dD") && i > 0 && among(text[i - 1], "0123456789.") && among(next, "0123456789+-")) {
      out += 'e';
    } else if (c == '(') {
      out.erase(out.find_last_not_of(' ') + 1);
      out += c;
    } else {
      out += among(c, "\t\r\n") ? ' ' : c;
    }
  }
  return out;
}

std::string silent_fault(std::string_view text) {
  std::vector<int> comparisons{0};  // In the current operand of each open parenthesis.
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool before_equals = text.substr(i + 1).starts_with('=');
    if (is_control(c) || c == '"') return "unexpected quote or control character";
    if (c == ',' && comparisons.size() == 1)
      return "a comma outside a function's arguments (write decimals with a point)";
    if (c == '=' && !before_equals) return "'=' would assign (compare with ==)";
    if (c == '(') comparisons.push_back(0);
    if (c == ')' && comparisons.size() > 1) comparisons.pop_back();
    if (among(c, "&|?:,")) comparisons.back() = 0;
    if (among(c, "<>") || (among(c, "=!") && before_equals)) {
      if (++comparisons.back() > 1) return "comparisons do not chain (write a < x && x < b)";
      if (before_equals) ++i;
    }
  }
  return "";
}

std::string logic_hint(std::string_view text) {
  const std::string lower = lower_case(text);
  const std::vector<std::string_view> names = names_in(lower);
  const auto has_word = [&](std::string_view word) { return std::ranges::count(names, word) > 0; };
  // Whether `pair[0]` comes anywhere but at the start of `pair`.
  const auto has_half_of = [&](std::string_view pair) {
    for (std::size_t at = text.find(pair[0]); at != text.npos; at = text.find(pair[0], at + 2)) {
      if (!text.substr(at).starts_with(pair)) return true;
    }
    return false;
  };
  if (has_word("and") || has_half_of("&&")) return "write && for 'and'";
  if (has_word("or") || has_half_of("||")) return "write || for 'or'";
  if (has_word("not") || has_half_of("!=")) return "write (a) == 0 for 'not a'";
  return "";
}

bool is_several_numbers(std::string_view text) {
  if (has_a_signed_item(text)) return true;
  std::istringstream words{std::string(text)};
  int count = 0;
  for (std::string word; words >> word; ++count) {
    if (word.ends_with(',')) word.pop_back();
    if (!parse_decimal<double>(word)) return false;
  }
  return count > 1;
}

std::string subtraction_hint(std::string_view text) {
  return has_a_signed_item(text)
             ? " (to add or subtract, put a space on both sides of the sign, or on neither)"
             : "";
}

}  // namespace ashlar::detail
