#include "ashlar/inputs/inputs.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "ashlar/core/access.hpp"
#include "ashlar/core/error.hpp"
#include "ashlar/inputs/input_text.hpp"
#include "ashlar/inputs/yaml_tree.hpp"

namespace ashlar {
namespace {

using detail::cat;
using detail::section_of;
using detail::YamlNode;
using Kind = YamlNode::Kind;

[[noreturn]] void refuse(const std::string& origin, const std::string& path, const std::string& why) {
  throw InputError(cat(origin, ": ", detail::printable(path), ": ", why));
}

bool has(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::count(names, name) > 0;
}

/// Sorts what the user gave into the declared keys.
class KeyTable {
 public:
  enum class Repeat { refuse, replace };

  explicit KeyTable(const std::vector<InputKey>& keys) {
    for (const InputKey& key : keys) {
      detail::require(!has(keys_, key.name), "the input key ", key.name, " is declared twice");
      keys_.push_back(key.name);
      if ((key.name == "define" || key.name == "amr") && key.detail_gives_way) merged_.push_back(key.name);
      const std::string section = section_of(key.name);
      if (!section.empty() && !has(sections_, section)) sections_.push_back(section);
    }
  }

  /// `path` names a section, a declared key, or something inside a declared key.
  void set(const std::string& path, YamlNode node, Repeat repeat) {
    if (has(sections_, path)) {
      if (node.kind != Kind::map) {
        const auto example = std::ranges::find(keys_, path, section_of);
        refuse(node.origin, path, cat("is a section, and takes keys such as ", *example, ", not a value"));
      }
      for (const YamlNode& child : node.children) set(cat(path, '.', child.key), child, repeat);
      return;
    }
    if (has(merged_, path) && node.kind == Kind::map && values_.find(path) != nullptr) {
      for (const YamlNode& child : node.children) set(cat(path, '.', child.key), child, repeat);
      return;
    }
    const auto key = std::ranges::find_if(
        keys_, [&](const std::string& name) { return (path + '.').starts_with(name + '.'); });
    const bool well_formed = detail::name_length(path) == path.size() && (path + '.').find("..") == path.npos;
    if (key == keys_.end() || !well_formed) {
      std::vector<std::string> names = sections_;
      names.insert(names.end(), keys_.begin(), keys_.end());
      refuse(node.origin, path, cat("unknown key ", detail::suggestion(path, names)));
    }
    YamlNode& target = locate(*key, path, node.origin, repeat);
    node.key = target.key;
    target = std::move(node);
  }

  /// The value of a declared key, or null.
  YamlNode* find(const std::string& key) { return values_.find(key); }

 private:
  /// The node at `path`, which starts with `key`. Missing maps are made, in place of any scalar in the way.
  YamlNode& locate(const std::string& key, const std::string& path, const std::string& origin,
                   Repeat repeat) {
    if (static_cast<std::size_t>(std::count(path.begin(), path.end(), '.')) >= detail::max_input_depth) {
      refuse(origin, path, cat("is nested more than ", detail::max_input_depth, " deep"));
    }
    YamlNode* node = &values_;
    for (std::size_t begin = 0, end = key.size();;
         begin = end + 1, end = std::min(path.find('.', begin), path.size())) {
      const std::string name = path.substr(begin, end - begin);
      const bool last = end == path.size();
      YamlNode* child = node->find(name);
      if (child == nullptr) {
        child = &node->children.emplace_back(YamlNode{Kind::map, origin, name, "", {}});
      } else if (repeat == Repeat::refuse && (last || child->kind != Kind::map)) {
        refuse(origin, path, cat("duplicate key (first given at ", child->origin, ')'));
      }
      if (last) return *child;
      if (child->kind == Kind::list)
        refuse(origin, path, cat(path.substr(0, end), " is a list, and must be given whole"));
      if (child->kind == Kind::scalar) *child = YamlNode{Kind::map, origin, name, "", {}};
      node = child;
    }
  }

  std::vector<std::string> keys_, sections_;
  std::vector<std::string> merged_;  // The keys that users take for sections, so an override adds to them.
  YamlNode values_;                  // A map from each whole dotted name.
};

// Only a default can be.
bool is_excluded(const InputKey& key, KeyTable& table) {
  const auto given = std::ranges::find_if(
      key.excludes, [&](const std::string& other) { return table.find(other) != nullptr; });
  if (given == key.excludes.end()) return false;
  if (const std::string& origin = table.find(key.name)->origin; origin != "default")
    refuse(origin, key.name,
           cat("cannot be given beside ", *given, " (", table.find(*given)->origin, "); leave one out"));
  return true;
}

void apply_override(KeyTable& table, std::string_view argument) {
  const std::string origin = "command line";
  const std::size_t equals = argument.find('=');
  const std::string path(detail::trimmed(argument.substr(0, equals)));
  if (equals == argument.npos || path.empty()) {
    throw InputError(cat(origin, ": ", detail::excerpt(argument),
                         " is not of the form key=value (quote an override that has spaces)"));
  }
  const std::string value(detail::trimmed(argument.substr(equals + 1)));
  if (value.empty()) refuse(origin, path, "has no value");
  // Anything else is taken as typed: YAML would cut an expression or a path at its ": " or " #".
  const bool yaml = value.find_first_of("[{\"'") == 0;
  table.set(path,
            yaml ? detail::parse_yaml(value, origin, path) : YamlNode{Kind::scalar, origin, "", value, {}},
            KeyTable::Repeat::replace);
}

}  // namespace

Inputs::Inputs(std::vector<InputKey> keys, const std::string& file_name, const std::string& file_bytes,
               const std::vector<std::string>& overrides)
    : source_{file_name, {}, {}, nullptr} {
  keys = detail::keys_in_force(std::move(keys));
  KeyTable table(keys);
  const YamlNode file = detail::parse_yaml(file_bytes, file_name);
  if (file.kind != Kind::map) {
    throw InputError(cat(file.origin, ": expected 'key: value' lines, but found ",
                         file.kind == Kind::list ? "a list" : detail::excerpt(file.text)));
  }
  for (const YamlNode& entry : file.children) table.set(entry.key, entry, KeyTable::Repeat::refuse);
  for (const InputKey& key : keys) {
    if (key.fallback.empty() || table.find(key.name) != nullptr) continue;
    table.set(key.name, detail::parse_yaml(key.fallback, "default", key.name), KeyTable::Repeat::refuse);
  }
  if (const YamlNode* section = table.find("define")) {
    for (const YamlNode& entry : section->children) source_.defined_in_file.push_back(entry.key);
  }
  for (const std::string& argument : overrides) apply_override(table, argument);

  YamlNode values;
  for (InputKey& key : keys) {
    if (const YamlNode* node = table.find(key.name); node != nullptr && !is_excluded(key, table))
      values.children.push_back(*node);
    if (key.detail_gives_way) source_.kept.push_back(key.name);
    source_.keys.push_back(std::move(key.name));
  }
  source_.values = std::make_shared<const YamlNode>(std::move(values));
}

InputValue Inputs::operator[](std::string_view key) const {
  detail::require(has(source_.keys, key), "the input key ", key, " is read but was not declared");
  return InputValue({source_.values, source_.values->find(key)}, source_.file_name, std::string(key),
                    source_.definitions);
}

std::vector<InputKey> detail::keys_in_force(std::vector<InputKey> keys) {
  std::vector<std::string> firm;
  for (const InputKey& key : keys) {
    if (!key.detail_gives_way) firm.push_back(key.name + '.');
  }
  std::erase_if(keys, [&](const InputKey& key) {
    return key.detail_gives_way && std::ranges::any_of(firm, [&](const std::string& name) {
             return name.starts_with(key.name + '.');
           });
  });
  return keys;
}

InputValue detail::unless_taken(const Inputs& inputs, const std::string& key) {
  const auto& source = Access::data(inputs);
  if (has(source.kept, key)) return inputs[key];
  return Access::make<InputValue>(nullptr, source.file_name, key);
}

std::string detail::read_input_file(const std::string& path) {
  std::string bytes(max_input_bytes + 1, '\0');
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (file != nullptr) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  const int cause = file == nullptr || std::ferror(file) != 0 ? errno : 0;
  if (file != nullptr) std::fclose(file);
  if (cause == EISDIR) throw InputError(cat(path, ": is a folder, not an input file"));
  if (cause != 0) throw InputError(cat(path, ": cannot be read: ", std::generic_category().message(cause)));
  if (bytes.size() > max_input_bytes) {
    throw InputError(cat(path, ": is over the size limit of ", max_input_bytes / 1024, " KiB"));
  }
  return bytes;
}

}  // namespace ashlar
