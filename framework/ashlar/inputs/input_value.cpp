// Reads an InputValue as the kind of value that the program wants.
#include <algorithm>
#include <cmath>
#include <utility>

#include "ashlar/core/error.hpp"
#include "ashlar/inputs/definitions.hpp"
#include "ashlar/inputs/expression_text.hpp"
#include "ashlar/inputs/input_text.hpp"
#include "ashlar/inputs/inputs.hpp"
#include "ashlar/inputs/yaml_tree.hpp"

namespace ashlar {
namespace {

using detail::cat;
using detail::is_several_numbers;
using detail::parse_decimal;
using detail::YamlNode;
using Kind = YamlNode::Kind;

std::string mismatch(std::string_view expected, const YamlNode& node) {
  const std::string found = node.kind == Kind::scalar ? detail::excerpt(node.text)
                            : node.kind == Kind::list ? cat("a list of ", node.children.size())
                                                      : "a map";
  return cat("expected ", expected, ", but found ", found);
}

std::string comma_hint(std::string_view text) {
  return text.find(',') == text.npos ? "" : " (write decimals with a point, and thousands with no separator)";
}

}  // namespace

InputValue::InputValue(std::shared_ptr<const YamlNode> node, std::string origin, std::string key,
                       std::shared_ptr<const detail::Definitions> definitions)
    : node_(std::move(node)),
      origin_(std::move(origin)),
      key_(std::move(key)),
      definitions_(std::move(definitions)) {
  if (node_) origin_ = node_->origin;
}

std::string InputValue::place() const { return cat(origin_, ": ", key_); }

void InputValue::fail(const std::string& why) const { throw InputError(cat(place(), ": ", why)); }

const detail::Definitions& InputValue::definitions() const {
  return definitions_ ? *definitions_ : detail::Definitions::none();
}

const YamlNode& InputValue::node() const {
  if (!present()) fail("is required");
  return *node_;
}

const std::string& InputValue::scalar(std::string_view expected) const {
  if (node().kind != Kind::scalar) fail(mismatch(expected, node()));
  if (detail::trimmed(node().text).empty()) fail("has no value");
  return node().text;
}

double InputValue::constant(std::string_view expected) const {
  const std::string& typed = node().text;
  const std::string refusal = mismatch(expected, node());
  if (const auto value = parse_decimal<double>(typed)) {
    if (!std::isfinite(*value)) fail(refusal);
    return *value;
  }
  const bool has_a_decimal_comma = typed.find(',') != typed.npos && typed.find('(') == typed.npos;
  if (has_a_decimal_comma) fail(refusal + comma_hint(typed));
  if (is_several_numbers(typed)) fail(refusal + detail::subtraction_hint(typed));
  const Formula formula = definitions().formula(typed, cat(place(), ": expected ", expected), {}, "");
  if (formula.varies_in_space() || formula.varies_in_time())
    fail(cat(refusal, ", which varies in ", formula.varies_in_space() ? "space" : "time"));
  return formula({}, 0);
}

double InputValue::number() const {
  scalar("a number");
  return constant("a finite number");
}

std::int64_t InputValue::integer(std::int64_t min, std::int64_t max) const {
  const std::string& typed = scalar("a whole number");
  auto value = parse_decimal<std::int64_t>(typed);
  if (!value) {
    const double real = constant("a whole number");
    const bool is_expression = !parse_decimal<double>(typed);
    const double rounding = is_expression ? 16 * std::numeric_limits<double>::epsilon() * std::abs(real) : 0;
    if (std::abs(real - std::round(real)) > rounding)
      fail(cat(mismatch("a whole number", node()), is_expression ? cat(", which is ", real) : ""));
    if (std::abs(real) < 0x1p63) value = static_cast<std::int64_t>(std::round(real));
  }
  if (!value || *value < min || *value > max)
    fail(mismatch(cat("a whole number from ", min, " to ", max), node()));
  return *value;
}

bool InputValue::boolean() const {
  if (is("true") || is("yes") || is("on") || is("1")) return true;
  if (is("false") || is("no") || is("off") || is("0")) return false;
  fail(mismatch("true or false", node()));
}

std::string InputValue::text() const {
  const std::string& typed = scalar("text");
  if (std::any_of(typed.begin(), typed.end(), detail::is_control)) {
    fail(cat(detail::excerpt(typed),
             " has a line break or a control character (use single quotes around a backslash)"));
  }
  return typed;
}

bool InputValue::is(std::string_view keyword) const {
  return present() && node_->kind == Kind::scalar &&
         detail::lower_case(detail::trimmed(node_->text)) == detail::lower_case(keyword);
}

int InputValue::choice(std::initializer_list<std::string_view> keywords) const {
  const auto found = std::ranges::find_if(keywords, [this](std::string_view k) { return is(k); });
  if (found == keywords.end()) fail(mismatch(detail::one_of({keywords.begin(), keywords.end()}), node()));
  return static_cast<int>(found - keywords.begin());
}

std::vector<InputValue> InputValue::per_axis() const {
  if (is_list() && node().children.size() == 3) return items();
  const std::string& typed = node().text;
  const bool has_a_comma = typed.find(',') != typed.npos && typed.find('(') == typed.npos;
  const bool one = node().kind == Kind::scalar && !has_a_comma && !is_several_numbers(typed);
  if (!one) {
    const bool commas =
        is_list() ? node().children.size() > 3 : node().text.find(' ') == std::string::npos && !is_map();
    fail(mismatch("one number or a list of three, as in [1, 2, 3]", node()) + comma_hint(commas ? "," : "") +
         detail::subtraction_hint(typed));
  }
  return {*this, *this, *this};
}

IntVect InputValue::int_vect(int min, int max) const {
  const std::vector<InputValue> axes = per_axis();
  IntVect values;
  for (int axis = 0; axis < 3; ++axis) values[axis] = static_cast<int>(axes[axis].integer(min, max));
  return values;
}

RealVect InputValue::real_vect() const {
  const std::vector<InputValue> axes = per_axis();
  return {axes[0].number(), axes[1].number(), axes[2].number()};
}

Formula InputValue::formula(const std::vector<std::string>& variables) const {
  Formula result = expression(variables, "xyz");
  if (result.varies_in_time()) {
    const std::string others = variables.empty() ? "" : ", and on " + detail::one_of(variables);
    fail("may depend on x, y and z" + others + ", but not on the time t");
  }
  return result;
}

Formula InputValue::formula_in_time(const std::vector<std::string>& variables) const {
  return expression(variables, "xyzt");
}

Formula InputValue::expression(const std::vector<std::string>& variables,
                               std::string_view coordinates) const {
  const std::string& typed = scalar("a number or an expression");
  definitions().note_variables(variables);
  if (parse_decimal<double>(typed)) return Formula(number()).named(place());
  return definitions().formula(typed, place(), variables, coordinates);
}

bool InputValue::is_list() const { return present() && node_->kind == Kind::list; }
bool InputValue::is_map() const { return present() && node_->kind == Kind::map; }

std::vector<InputValue> InputValue::items() const {
  if (!is_list()) fail(mismatch("a list", node()));
  std::vector<InputValue> values;
  for (const YamlNode& item : node().children) {
    values.push_back(InputValue({node_, &item}, origin_, cat(key_, '[', values.size(), ']'), definitions_));
  }
  return values;
}

InputValue InputValue::operator[](std::string_view name) const {
  if (present() && !is_map()) fail(mismatch("a map", node()));
  const YamlNode* entry = present() ? node_->find(name) : nullptr;
  return InputValue({node_, entry}, origin_, cat(key_, '.', detail::printable(name)), definitions_);
}

void InputValue::allow_only(std::initializer_list<std::string_view> names) const {
  allow_only(std::vector<std::string>(names.begin(), names.end()));
}

void InputValue::allow_only(const std::vector<std::string>& names) const {
  if (!is_map()) fail(mismatch(cat("a map with ", detail::one_of(names)), node()));
  for (const YamlNode& entry : node().children) {
    if (std::find(names.begin(), names.end(), entry.key) == names.end()) {
      (*this)[entry.key].fail(cat("unknown key ", detail::suggestion(entry.key, names)));
    }
  }
}

}  // namespace ashlar
