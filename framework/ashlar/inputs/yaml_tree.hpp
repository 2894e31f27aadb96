// YAML text as a small tree whose nodes know the line that they came from.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ashlar::detail {

/// Limits on one input. What an alias stands for counts each time that it is used.
inline constexpr std::size_t max_input_bytes = 256 * 1024;
inline constexpr std::size_t max_input_nodes = 10000;
inline constexpr std::size_t max_input_depth = 32;

/// A plain value: aliases are copies, and merge keys are already merged. There is no null.
struct YamlNode {
  enum class Kind { scalar, list, map };

  Kind kind = Kind::map;
  std::string origin;              ///< "inputs.yaml:12". For an entry of a map, the line is its key's.
  std::string key;                 ///< Its name in the map that holds it.
  std::string text;                ///< Of a scalar.
  std::vector<YamlNode> children;  ///< Of a list or a map, in the order typed.

  /// The entry of a map that has this key, or null.
  const YamlNode* find(std::string_view name) const {
    const auto found = std::ranges::find(children, name, &YamlNode::key);
    return found == children.end() ? nullptr : &*found;
  }
  YamlNode* find(std::string_view name) { return const_cast<YamlNode*>(std::as_const(*this).find(name)); }
};

/// Parses one document; an empty one is an empty map. `source` names it in origins and messages.
/// If `key` is given, the text is that key's value and not a file, and no lines are named.
/// Throws an InputError for whatever would be lost or is over a limit: duplicate keys, empty values,
/// unclosed quotes, unknown tags and further documents.
YamlNode parse_yaml(std::string text, const std::string& source, const std::string& key = "");

}  // namespace ashlar::detail
