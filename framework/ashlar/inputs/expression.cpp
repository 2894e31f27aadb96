#include "ashlar/inputs/expression.hpp"

#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "ashlar/core/error.hpp"
#include "ashlar/inputs/input_text.hpp"

namespace ashlar::detail {
namespace {

constexpr std::size_t max_expression_length = 10000;

/// Our own list, since muparser's changes between releases and some of its functions lose digits.
void define_functions(mu::Parser& parser) {
  const std::pair<const char*, double (*)(double)> unary[] = {
      {"sin", std::sin},     {"cos", std::cos},     {"tan", std::tan},     {"asin", std::asin},
      {"acos", std::acos},   {"atan", std::atan},   {"sinh", std::sinh},   {"cosh", std::cosh},
      {"tanh", std::tanh},   {"asinh", std::asinh}, {"acosh", std::acosh}, {"atanh", std::atanh},
      {"exp", std::exp},     {"log", std::log},     {"ln", std::log},      {"log2", std::log2},
      {"log10", std::log10}, {"sqrt", std::sqrt},   {"cbrt", std::cbrt},   {"abs", std::fabs},
      {"erf", std::erf},     {"erfc", std::erfc},   {"floor", std::floor}, {"ceil", std::ceil},
      {"round", std::round}};
  const std::pair<const char*, double (*)(double, double)> binary[] = {
      {"pow", std::pow}, {"atan2", std::atan2}, {"hypot", std::hypot}, {"fmod", std::fmod}};
  parser.ClearFun();
  for (const auto& function : unary) parser.DefineFun(function.first, function.second);
  for (const auto& function : binary) parser.DefineFun(function.first, function.second);
  parser.DefineFun("sign", +[](double v) { return v > 0 ? 1.0 : v < 0 ? -1.0 : v; });
  parser.DefineFun("min", +[](const double* v, int n) { return *std::min_element(v, v + n); });
  parser.DefineFun("max", +[](const double* v, int n) { return *std::max_element(v, v + n); });
  parser.DefineConst("pi", std::numbers::pi);
  parser.DefineConst("_pi", std::numbers::pi);
  parser.DefineConst("e", std::numbers::e);
}

/// A parser and the variables that it points to. A copy parses the text afresh, so it reads nothing that
/// evaluation writes. That needs no lock: muparser only reads its statics, a locale and a table of messages.
class Evaluator {
 public:
  explicit Evaluator(std::string text) : text_(std::move(text)) {
    define_functions(parser_);
    parser_.DefineVar("x", &position_[0]);
    parser_.DefineVar("y", &position_[1]);
    parser_.DefineVar("z", &position_[2]);
    parser_.DefineVar("t", &time_);
    // The optimiser rounds differently from what was typed, and takes 0.5 && 1 for false.
    parser_.EnableOptimizer(false);
    parser_.SetExpr(text_);
  }
  Evaluator(const Evaluator& other) : Evaluator(other.text_) {}
  Evaluator& operator=(const Evaluator&) = delete;

  double operator()(const RealVect& position, double time) {
    position_ = position;
    time_ = time;
    return parser_.Eval();
  }

  const mu::Parser& parser() const { return parser_; }

 private:
  std::string text_;
  RealVect position_;
  double time_ = 0;
  mu::Parser parser_;
};

bool among(char c, std::string_view set) { return set.find(c) != set.npos; }

/// `text` on one line, with `x**2`, `1.d-3` and `sin (x)` as muparser spells them.
std::string respelled(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const char next = i + 1 < text.size() ? text[i + 1] : ' ';
    if (c == '*' && next == '*') {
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

/// What muparser would accept and give a meaning that the user did not intend. Empty if there is nothing.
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

std::string explain(const mu::ParserError& error) {
  const std::string_view token = error.GetToken();
  const std::string name(token.substr(0, name_length(token)));
  switch (error.GetCode()) {
    case mu::ecUNASSIGNABLE_TOKEN: {
      if (name.empty()) return cat("unexpected ", excerpt(trimmed(token)));
      std::vector<std::string> names = {"x", "y", "z", "t", "pi", "e"};
      const Evaluator example("0");
      for (const auto& function : example.parser().GetFunDef()) names.push_back(function.first);
      if (std::find(names.begin(), names.end(), name) != names.end()) return cat("'(' must follow ", name);
      // Every single letter is one edit away from x.
      if (name.size() == 1) return cat("unknown variable ", excerpt(name), " (expected x, y, z, t, pi or e)");
      return cat("unknown name ", excerpt(name), ' ', suggestion(name, names));
    }
    case mu::ecUNEXPECTED_VAR:
    case mu::ecUNEXPECTED_VAL:
    case mu::ecUNEXPECTED_FUN:
      return cat("an operator, such as *, is missing before ", excerpt(token));
    case mu::ecUNEXPECTED_ARG:
    case mu::ecTOO_MANY_PARAMS:
      return "too many values between parentheses (write decimals with a point)";
    default:
      return lower_case(printable(error.GetMsg()));
  }
}

}  // namespace

Formula parse_expression(std::string_view text, const std::string& name) {
  const auto fault = [&](const std::string& why) {
    return InputError(cat(name, ": in '", printable(text), "': ", why));
  };
  if (text.size() > max_expression_length)
    throw fault(cat("is over the limit of ", max_expression_length, " characters"));
  const std::string spelled = respelled(text);
  if (const std::string why = silent_fault(spelled); !why.empty()) throw fault(why);
  try {
    Evaluator evaluator(spelled);
    const double value = evaluator(RealVect(), 0);  // muparser parses on the first evaluation.
    const mu::varmap_type& used = evaluator.parser().GetUsedVar();
    const bool in_time = used.contains("t");
    const bool in_space = used.size() > used.count("t");
    if (in_space || in_time) return Formula(evaluator, in_space, in_time).named(name);
    if (!std::isfinite(value)) throw fault(cat("the value is ", value, ", which is not finite"));
    return Formula(value).named(name);
  } catch (const mu::ParserError& error) {
    throw fault(explain(error));
  }
}

}  // namespace ashlar::detail
