#include "ashlar/inputs/idle_overrides.hpp"

#include "ashlar/core/access.hpp"
#include "ashlar/core/text.hpp"
#include "ashlar/inputs/expression_text.hpp"
#include "ashlar/inputs/input_text.hpp"
#include "ashlar/inputs/yaml_tree.hpp"

namespace ashlar::detail {
namespace {

bool mentions(const YamlNode& node, std::string_view name) {
  for (const char* no_expression :
       {"file", "dataset", "plot.units", "plot.prefix", "checkpoint.prefix", "history.file", "restart"}) {
    if (node.key == no_expression) return false;
  }
  return std::ranges::count(names_in(node.text), name) > 0 ||
         std::ranges::any_of(node.children, [&](const YamlNode& child) { return mentions(child, name); });
}

}  // namespace

std::vector<std::string> idle_overrides(const Inputs& inputs) {
  const InputValue section = unless_taken(inputs, "define");
  if (!section.present()) return {};
  const auto& source = Access::data(inputs);
  const std::vector<std::string>& known = source.defined_in_file;
  std::vector<std::string> warnings;
  for (const YamlNode& entry : source.values->find("define")->children) {
    if (std::ranges::count(known, entry.key) > 0 || mentions(*source.values, entry.key)) continue;
    warnings.push_back(cat(section[entry.key].place(),
                           ": has no effect, since the file does not define it and nothing uses it",
                           known.empty() ? "" : ' ' + suggestion(entry.key, known)));
  }
  return warnings;
}

}  // namespace ashlar::detail
