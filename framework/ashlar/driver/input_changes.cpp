#include "ashlar/driver/input_changes.hpp"

#include <algorithm>
#include <map>

#include "ashlar/driver/driver.hpp"
#include "ashlar/inputs/expression_text.hpp"
#include "ashlar/inputs/input_text.hpp"
#include "ashlar/inputs/yaml_tree.hpp"

namespace ashlar::detail {
namespace {

using ValuesByKey = std::map<std::string, YamlNode>;

bool is_declared(const Inputs& inputs, const std::string& key) {
  return std::ranges::count(Access::data(inputs).keys, key) > 0;
}

bool is_a_definition(const Inputs& inputs, const std::string& key) {
  return (key + '.').starts_with("define.") && std::ranges::count(Access::data(inputs).kept, "define") > 0;
}

bool is_the_drivers(const Inputs& inputs, const std::string& key) {
  const std::vector<InputKey> keys = Driver::keys();
  const auto found = std::ranges::find(keys, key, &InputKey::name);
  if (found == keys.end()) return is_a_definition(inputs, key);
  return !found->detail_gives_way || std::ranges::count(Access::data(inputs).kept, key) > 0;
}

// A restart has the same grid, and no result depends on its boxes.
bool can_change_the_answer(const Inputs& inputs, const std::string& key) {
  if (!is_the_drivers(inputs, key)) return true;
  if (key == "time.nsteps" || key.starts_with("time.stop_")) return false;
  return key == "amr" || key.starts_with("time.") || key.starts_with("boundary.");
}

// Those that can, and the definitions that they use.
std::set<std::string> keys_of_the_answer(const Inputs& inputs, const ValuesByKey& values) {
  std::set<std::string> keys;
  std::vector<const YamlNode*> pending;
  for (const auto& [key, value] : values) {
    if (can_change_the_answer(inputs, key) && keys.insert(key).second) pending.push_back(&value);
  }
  while (!pending.empty()) {
    const YamlNode* node = pending.back();
    pending.pop_back();
    for (const YamlNode& child : node->children) pending.push_back(&child);
    for (const std::string_view name : names_in(node->text)) {
      const auto used = values.find(cat("define.", name));
      if (used == values.end() || !keys.insert(used->first).second) continue;
      // The words that name a file and a dataset are no expressions.
      const YamlNode* table = used->second.find("table");
      const YamlNode& definition = table != nullptr ? *table : used->second;
      if (definition.kind != YamlNode::Kind::map) pending.push_back(&definition);
    }
  }
  return keys;
}

// Each definition counts as a key.
ValuesByKey values_in(const YamlNode& root, const Inputs& inputs) {
  ValuesByKey values;
  for (const YamlNode& entry : root.children) {
    if (entry.kind != YamlNode::Kind::map ||
        (is_declared(inputs, entry.key) && !is_a_definition(inputs, entry.key))) {
      values[entry.key] = entry;
    } else {
      for (const YamlNode& child : entry.children) values[cat(entry.key, '.', child.key)] = child;
    }
  }
  values.erase("restart");
  return values;
}

// Empty unless `saved` is a YAML map: write_checkpoint keeps any text.
ValuesByKey values_in(const std::string& saved, const Inputs& inputs) {
  try {
    const YamlNode root = parse_yaml(saved, "inputs");
    return root.kind == YamlNode::Kind::map ? values_in(root, inputs) : ValuesByKey();
  } catch (const InputError&) {
    return {};
  }
}

// Whole numbers, such as seeds, may differ by less than a double shows.
bool same_number(const std::string& a, const std::string& b) {
  const auto whole_a = parse_decimal<std::int64_t>(a);
  const auto whole_b = parse_decimal<std::int64_t>(b);
  if (whole_a && whole_b) return whole_a == whole_b;
  return parse_decimal<double>(a) && parse_decimal<double>(a) == parse_decimal<double>(b);
}

bool same_value(const YamlNode& a, const YamlNode& b) {
  if (a.kind != b.kind || a.children.size() != b.children.size()) return false;
  for (std::size_t n = 0; n < a.children.size(); ++n) {
    const YamlNode* match = a.kind == YamlNode::Kind::map ? b.find(a.children[n].key) : &b.children[n];
    if (match == nullptr || !same_value(a.children[n], *match)) return false;
  }
  return a.text == b.text || same_number(a.text, b.text);
}

}  // namespace

InputChanges compare_inputs(const std::string& saved, const Inputs& inputs,
                            const std::set<std::string>& changed_files) {
  const ValuesByKey before = values_in(saved, inputs);
  const ValuesByKey now = values_in(*Access::data(inputs).values, inputs);
  InputChanges changes;
  if (before.empty()) return changes;
  std::set<std::string> of_the_answer = keys_of_the_answer(inputs, before);
  of_the_answer.merge(keys_of_the_answer(inputs, now));
  const auto note = [&](const std::string& key, const char* how = "") {
    changes.keys += cat(' ', key, how);
    if (of_the_answer.contains(key)) changes.keys_of_the_answer += ' ' + key;
  };
  for (const auto& [key, value] : now) {
    // A default that the checkpoint lacks is that of a key which the program has gained since.
    const auto old = before.find(key);
    if (old == before.end() ? value.origin != "default" : !same_value(old->second, value)) {
      note(key);
    } else if (is_a_definition(inputs, key) && changed_files.contains(value.key)) {
      note(key, " (its file has changed)");
    }
  }
  int own_keys = 0;
  int declared_keys = 0;
  for (const auto& [key, value] : before) {
    if (!now.contains(key)) note(key);
    if (is_the_drivers(inputs, key)) continue;
    ++own_keys;
    if (is_declared(inputs, key)) ++declared_keys;
  }
  changes.are_another_apps = before.contains("run.timing") && own_keys > 0 && declared_keys == 0;
  return changes;
}

}  // namespace ashlar::detail
