// Inputs whose keys are the user's own words.
#pragma once

#include <utility>

#include "ashlar/core/access.hpp"
#include "ashlar/inputs/inputs.hpp"
#include "ashlar/inputs/yaml_tree.hpp"

namespace ashlar::detail {

/// The value of a key as it was typed, or null.
inline const YamlNode* as_typed(const Inputs& inputs, const std::string& key) {
  return Access::data(inputs).values->find(key);
}

/// The entries of a key that gives way, in the order typed. An InputError unless it is absent or a map.
inline std::vector<std::pair<std::string, InputValue>> entries_of(const Inputs& inputs,
                                                                  const std::string& key,
                                                                  const std::string& example) {
  const InputValue map = unless_taken(inputs, key);
  if (!map.present()) return {};
  if (!map.is_map()) map.fail("expected a map, such as " + example);
  std::vector<std::pair<std::string, InputValue>> entries;
  for (const YamlNode& entry : as_typed(inputs, key)->children)
    entries.emplace_back(entry.key, map[entry.key]);
  return entries;
}

}  // namespace ashlar::detail
