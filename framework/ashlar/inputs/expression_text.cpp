#include "ashlar/inputs/expression_text.hpp"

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

}  // namespace ashlar::detail
