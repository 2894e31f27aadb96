#include "ashlar/inputs/yaml_tree.hpp"

#include <algorithm>
#include <utility>

#include "ashlar/inputs/input_text.hpp"

namespace ashlar::detail {
namespace {

std::string scalar_yaml(const std::string& text) {
  const std::string lower = lower_case(text);
  const bool plain = lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.+-/") == lower.npos;
  if (plain && !lower.empty() && lower != "-" && lower != "null") return text;
  constexpr std::string_view hex = "0123456789abcdef";
  std::string out = "\"";
  for (const char c : text) {
    if (is_control(c)) {
      out += {'\\', 'x', hex[c / 16], hex[c % 16]};
    } else {
      if (c == '"' || c == '\\') out += '\\';
      out += c;
    }
  }
  return out + '"';
}

}  // namespace

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto found =
      std::find_if(children.begin(), children.end(), [name](const YamlNode& n) { return n.key == name; });
  return found == children.end() ? nullptr : &*found;
}

YamlNode* YamlNode::find(std::string_view name) {
  return const_cast<YamlNode*>(std::as_const(*this).find(name));
}

std::string flow_yaml(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::scalar) return scalar_yaml(node.text);
  const bool map = node.kind == YamlNode::Kind::map;
  std::string out = map ? "{" : "[";
  for (const YamlNode& child : node.children) {
    if (out.size() > 1) out += ", ";
    if (map) out += scalar_yaml(child.key) + ": ";
    out += flow_yaml(child);
  }
  return out + (map ? '}' : ']');
}

}  // namespace ashlar::detail
