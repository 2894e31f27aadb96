#include "ashlar/inputs/yaml_tree.hpp"

#include <algorithm>
#include <utility>

namespace ashlar::detail {

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto found =
      std::find_if(children.begin(), children.end(), [name](const YamlNode& n) { return n.key == name; });
  return found == children.end() ? nullptr : &*found;
}

YamlNode* YamlNode::find(std::string_view name) {
  return const_cast<YamlNode*>(std::as_const(*this).find(name));
}

}  // namespace ashlar::detail
