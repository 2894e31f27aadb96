#include "ashlar/driver/input_changes.hpp"

#include <algorithm>
#include <map>

#include "ashlar/driver/driver.hpp"
#include "ashlar/inputs/input_text.hpp"
#include "ashlar/inputs/yaml_tree.hpp"

namespace ashlar::detail {
namespace {

using ValuesByKey = std::map<std::string, YamlNode>;

bool is_declared(const Inputs& inputs, const std::string& key) {
  return std::ranges::count(Access::data(inputs).keys, key) > 0;
}

bool is_the_drivers(const std::string& key) {
  return std::ranges::count(Driver::keys(), key, &InputKey::name) > 0;
}

// A restart has the same grid, and no result depends on its boxes.
bool can_change_the_answer(const std::string& key) {
  if (key == "time.nsteps" || key == "time.stop_time") return false;
  return !is_the_drivers(key) || key.starts_with("time.") || key.starts_with("boundary.");
}

// Empty unless `saved` is a YAML map: write_checkpoint keeps any text.
ValuesByKey values_in(const std::string& saved, const Inputs& inputs) {
  YamlNode root;
  try {
    root = parse_yaml(saved, "inputs");
  } catch (const InputError&) {
    return {};
  }
  if (root.kind != YamlNode::Kind::map) return {};
  ValuesByKey values;
  for (const YamlNode& entry : root.children) {
    if (entry.kind != YamlNode::Kind::map || is_declared(inputs, entry.key)) {
      values[entry.key] = entry;
    } else {
      for (const YamlNode& child : entry.children) values[cat(entry.key, '.', child.key)] = child;
    }
  }
  return values;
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

InputChanges compare_inputs(const std::string& saved, const Inputs& inputs) {
  ValuesByKey before = values_in(saved, inputs);
  ValuesByKey now;
  for (const YamlNode& value : Access::data(inputs).values->children) now[value.key] = value;
  before.erase("restart");
  now.erase("restart");
  InputChanges changes;
  if (before.empty()) return changes;
  const auto note = [&](const std::string& key) {
    changes.keys += ' ' + key;
    if (can_change_the_answer(key)) changes.keys_of_the_answer += ' ' + key;
  };
  for (const auto& [key, value] : now) {
    // A default that the checkpoint lacks is that of a key which the program has gained since.
    const auto old = before.find(key);
    if (old == before.end() ? !inputs[key].place().starts_with("default: ") : !same_value(old->second, value))
      note(key);
  }
  int own_keys = 0;
  int declared_keys = 0;
  for (const auto& [key, value] : before) {
    if (!now.contains(key)) note(key);
    if (is_the_drivers(key)) continue;
    ++own_keys;
    if (is_declared(inputs, key)) ++declared_keys;
  }
  changes.are_another_apps = before.contains("run.timing") && own_keys > 0 && declared_keys == 0;
  return changes;
}

}  // namespace ashlar::detail
