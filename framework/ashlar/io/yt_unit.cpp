#include "ashlar/io/yt_unit.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "ashlar/core/no_traps.hpp"
#include "ashlar/core/text.hpp"

namespace ashlar::detail {
namespace {

bool is_word_of(std::string_view list, std::string_view word) {
  return !word.empty() && cat(' ', list, ' ').find(cat(' ', word, ' ')) != std::string::npos;
}

// The symbol that yt knows `word` by, without any prefix, and with it.
std::optional<std::pair<std::string, std::string>> yt_symbol(const std::string& word) {
  constexpr std::string_view with_prefixes = "m g s K A mol J W N Pa bar Hz V C T eV erg dyn cal pc yr";
  constexpr std::string_view without =
      "inch ft yd mile AU ly Rsun angstrom min hr day lb slug amu Msun degC degF R lbf psi atm BTU G rad "
      "degree rpm percent";
  // To yt, h is Hubble's constant.
  const std::map<std::string, std::string> others = {
      {"in", "inch"},    {"mi", "mile"},   {"au", "AU"},      {"micron", "um"},    {"microns", "um"},
      {"meter", "m"},    {"meters", "m"},  {"metre", "m"},    {"metres", "m"},     {"sec", "s"},
      {"second", "s"},   {"seconds", "s"}, {"minute", "min"}, {"minutes", "min"},  {"h", "hr"},
      {"hour", "hr"},    {"hours", "hr"},  {"d", "day"},      {"days", "day"},     {"year", "yr"},
      {"years", "yr"},   {"kelvin", "K"},  {"Kelvin", "K"},   {"celsius", "degC"}, {"Celsius", "degC"},
      {"deg", "degree"}, {"gauss", "G"},   {"Btu", "BTU"}};
  const std::string name = others.contains(word) ? others.at(word) : word;
  if (is_word_of(with_prefixes, name) || is_word_of(without, name)) return std::pair(name, name);
  if (is_word_of("f p n u m c d h k M G T", name.substr(0, 1)) && is_word_of(with_prefixes, name.substr(1)))
    return std::pair(name.substr(1), name);
  return std::nullopt;
}

std::string in_ascii(std::string_view typed) {
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {
      {"**", "^"},       {"µ", "u"}, {"μ", "u"}, {"°", "deg"}, {"℃", "degC"}, {"deg C", "degC"},
      {"deg F", "degF"}, {"·", " "}, {"⋅", " "}, {"−", "-"},   {"⁻", "-"},    {"Å", "angstrom"},
      {"%", "percent"},  {"¹", "1"}, {"²", "2"}, {"³", "3"},   {"⁴", "4"}};
  std::string text(typed);
  for (const auto& [from, to] : spellings) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
      text.replace(at, from.size(), to);
  }
  return text;
}

struct UnitProduct {
  double factor = 1;
  std::map<std::string, int> powers{};
};

// quotient = group {("*" | "/") group};  group = power {["."] power};
// power = (symbol | number | "(" quotient ")") [["^"] exponent]
class UnitParser {
 public:
  explicit UnitParser(std::string_view text) : rest_(text) {}

  std::optional<UnitProduct> parse() {
    UnitProduct unit = quotient();
    return is_valid_ && rest_.empty() ? std::optional(unit) : std::nullopt;
  }

 private:
  static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

  char peek() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    return rest_.empty() ? '\0' : rest_[0];
  }

  bool take(char c) {
    if (peek() != c) return false;
    rest_.remove_prefix(1);
    return true;
  }

  template <class T>
  bool take_number(T& value) {
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) return false;
    rest_.remove_prefix(end - rest_.data());
    return true;
  }

  void multiply(UnitProduct& unit, const UnitProduct& by, int exponent) {
    constexpr int highest_power = 9;
    is_valid_ = is_valid_ && exponent >= -highest_power && exponent <= highest_power;
    if (!is_valid_) return;
    unit.factor *= std::pow(by.factor, exponent);
    for (const auto& [symbol, power] : by.powers)
      is_valid_ = is_valid_ && std::abs(unit.powers[symbol] += power * exponent) <= highest_power;
    is_valid_ = is_valid_ && unit.factor > 1e-100 && unit.factor < 1e100;
  }

  UnitProduct quotient() {
    UnitProduct unit = group();
    while (peek() == '*' || peek() == '/') {
      const bool divides = !take('*') && take('/');
      multiply(unit, group(), divides ? -1 : 1);
    }
    return unit;
  }

  UnitProduct group() {
    UnitProduct unit = power();
    while (is_valid_ && (is_letter(peek()) || peek() == '(' || take('.'))) multiply(unit, power(), 1);
    return unit;
  }

  UnitProduct power() {
    UnitProduct base;
    int exponent = 1;
    if (take('(')) {
      base = quotient();
      is_valid_ = is_valid_ && take(')');
    } else if (is_letter(peek())) {
      const std::string word(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
      rest_.remove_prefix(word.size());
      const auto symbol = yt_symbol(word);
      is_valid_ = is_valid_ && symbol.has_value();
      if (symbol) base.powers[symbol->second] = 1;
      take_number(exponent);  // as in m2 or s-1
    } else {
      is_valid_ = is_valid_ && take_number(base.factor) && base.factor > 0;
    }
    if (take('^')) {
      const bool is_bracketed = take('(');
      peek();
      is_valid_ = is_valid_ && take_number(exponent) && (!is_bracketed || take(')'));
    }
    UnitProduct unit;
    multiply(unit, base, exponent);
    return unit;
  }

  std::string_view rest_;
  bool is_valid_ = true;
};

std::string base_of(const std::string& symbol) {
  const std::string root = yt_symbol(symbol)->first;
  if (is_word_of("m pc inch ft yd mile AU ly Rsun angstrom", root)) return "length";
  if (is_word_of("s yr min hr day", root)) return "time";
  return is_word_of("g lb slug amu Msun", root) ? "mass" : "";
}

}  // namespace

std::optional<YtUnit> yt_unit(std::string_view text) {
  if (text.size() > 200) return std::nullopt;  // It bounds the parser's depth.
  const NoTraps no_traps;
  std::optional<UnitProduct> product = UnitParser(in_ascii(text)).parse();
  if (!product) return std::nullopt;
  auto& powers = product->powers;
  std::erase_if(powers, [](const auto& entry) { return entry.second == 0; });
  const bool is_single = powers.size() == 1 && powers.begin()->second == 1;
  YtUnit unit{product->factor, "", is_single ? base_of(powers.begin()->first) : ""};
  for (const auto& [symbol, power] : powers) {
    // yt multiplies no scale that has an offset. In a product, a degree is a difference.
    const bool is_difference = !is_single || unit.factor != 1;
    const std::string name = is_difference && symbol == "degC"   ? "K"
                             : is_difference && symbol == "degF" ? "R"
                                                                 : symbol;
    unit.symbols += cat(unit.symbols.empty() ? "" : "*", name, power == 1 ? "" : cat("**", power));
  }
  return unit;
}

}  // namespace ashlar::detail
