// A program's inputs: a YAML file and command-line overrides, checked against the keys that it declares.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ashlar/core/first_members.hpp"
#include "ashlar/expression/formula.hpp"
#include "ashlar/index/int_vect.hpp"
#include "ashlar/index/real_vect.hpp"

namespace ashlar {

namespace detail {
struct Access;
class Definitions;
struct YamlNode;
}  // namespace detail

/// A key that a program accepts.
struct InputKey {
  std::string name;      ///< "section.key", or a top-level "key".
  std::string fallback;  ///< The default, as YAML text. Empty means that there is none.
  std::string help;      ///< One line.

  bool detail_gives_way = false;  // to a key or section of the same name that the program declares

  /// Keys that stand in its place. Giving it beside one is an InputError, and with one it has no default.
  std::vector<std::string> excludes{};
};

/// One value, with the place that it came from. It is cheap to copy and may outlive its Inputs.
/// Each reader throws an InputError that names the place if the value is absent or of another kind.
class InputValue {
 public:
  /// Whether it was given, or has a default.
  bool present() const { return node_ != nullptr; }

  /// A finite decimal number, or a constant expression. Quotes and Fortran's exponents (1.d-3) are accepted.
  double number() const;

  /// A whole number from `min` to `max`. 1e3 and 64.0 are whole, and 010 is ten. An expression need only be
  /// whole to rounding.
  std::int64_t integer(std::int64_t min, std::int64_t max) const;

  /// true, yes, on or 1; false, no, off or 0.
  bool boolean() const;

  /// A scalar, as it was typed. It is never empty.
  std::string text() const;

  /// Whether it is a scalar equal to `keyword` in any case. It never throws.
  bool is(std::string_view keyword) const;

  /// The position of the keyword that it is.
  int choice(std::initializer_list<std::string_view> keywords) const;

  /// One number, which stands for all three, or a list of three.
  IntVect int_vect(int min, int max) const;
  RealVect real_vect() const;

  /// A number or an expression in x, y, z and `variables`, named by place(). Whoever evaluates it gives the
  /// variables' values, in this order.
  Formula formula(const std::vector<std::string>& variables = {}) const;

  /// The same, and it may depend on the time t.
  Formula formula_in_time(const std::vector<std::string>& variables = {}) const;

  bool is_list() const;
  bool is_map() const;

  /// The items of a list.
  std::vector<InputValue> items() const;

  /// An entry of a map. It is absent if the map lacks it, or is absent itself.
  InputValue operator[](std::string_view name) const;

  /// Refuses anything but a map whose keys are all among `names`.
  void allow_only(std::initializer_list<std::string_view> names) const;
  void allow_only(const std::vector<std::string>& names) const;

  /// Such as `inputs.yaml:12: time.dt` or `command line: time.dt`.
  std::string place() const;

  /// Throws InputError(place() + ": " + why).
  [[noreturn]] void fail(const std::string& why) const;

 private:
  friend class Inputs;
  friend class detail::Definitions;
  friend struct detail::Access;
  InputValue(std::shared_ptr<const detail::YamlNode> node, std::string origin, std::string key,
             std::shared_ptr<const detail::Definitions> definitions = nullptr);

  const detail::YamlNode& node() const;
  const detail::Definitions& definitions() const;
  const std::string& scalar(std::string_view expected) const;
  std::vector<InputValue> per_axis() const;
  double constant(std::string_view expected) const;
  Formula expression(const std::vector<std::string>& variables, std::string_view coordinates) const;

  std::shared_ptr<const detail::YamlNode> node_;
  std::string origin_;
  std::string key_;
  std::shared_ptr<const detail::Definitions> definitions_;
};

/// The values of a program's keys. It does no I/O, so the same arguments give the same values and the same
/// errors on every rank.
class Inputs {
 public:
  /// `file_name` is for messages, and a Driver never writes there. Each override is `path=value`; later ones
  /// win. Throws an InputError for malformed YAML and for any key that is not among `keys`. The insides of a
  /// key that holds a map or a list are the caller's to check, with `allow_only` and `items`.
  Inputs(std::vector<InputKey> keys, const std::string& file_name, const std::string& file_bytes,
         const std::vector<std::string>& overrides);

  /// The value of a declared key. Any other key is an Error.
  InputValue operator[](std::string_view key) const;

  /// YAML of every present key, defaults and overrides included, that reads back as the same values.
  std::string resolved() const;

 private:
  friend struct detail::Access;
  friend class detail::Definitions;

  struct Source {
    std::string file_name;
    std::vector<std::string> keys;
    std::vector<std::string> kept;                   // Those that would have given way, and did not have to.
    std::shared_ptr<const detail::YamlNode> values;  // A map from each present key, in the order declared.
    std::shared_ptr<const detail::Definitions> definitions{};  // A Driver's, if it has read them.
    std::vector<std::string> defined_in_file{};  // The names in its `define` section, before any override.
  };
  const Source& data() const { return source_; }

  Source source_;
};

namespace detail {

/// `keys`, less those that give way to another.
std::vector<InputKey> keys_in_force(std::vector<InputKey> keys);

/// The value of a key that gives way. It is absent if the program has taken the name, or left the key out.
InputValue unless_taken(const Inputs& inputs, const std::string& key);

/// The bytes of a file. Throws an InputError if it is missing, unreadable, a folder or over the size limit.
std::string read_input_file(const std::string& path);

}  // namespace detail
}  // namespace ashlar

ASHLAR_DETAIL_BIND_FIRST_MEMBERS(InputKey, self.name, self.fallback, self.help);
