// Writes a program's inputs back out as YAML.
#include <yaml-cpp/emitter.h>

#include <set>

#include "ashlar/inputs/input_text.hpp"
#include "ashlar/inputs/inputs.hpp"
#include "ashlar/inputs/yaml_quirks.hpp"
#include "ashlar/inputs/yaml_tree.hpp"

namespace ashlar {
namespace detail {
namespace {

// All but words, numbers and simple paths is quoted, so that any reader of YAML takes it for text.
void emit(YAML::Emitter& out, const std::string& text) {
  if (lower_case(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.+-/") != text.npos)
    out << YAML::DoubleQuoted;
  out << bytes_as_characters(text);
}

void emit(YAML::Emitter& out, const YamlNode& node) {
  if (node.kind == YamlNode::Kind::scalar) return emit(out, node.text);
  const bool is_map = node.kind == YamlNode::Kind::map;
  out << YAML::Flow << (is_map ? YAML::BeginMap : YAML::BeginSeq);
  for (const YamlNode& child : node.children) {
    if (is_map) emit(out, child.key);
    emit(out, child);
  }
  out << (is_map ? YAML::EndMap : YAML::EndSeq);
}

// The keys of one section, which need not have been declared together.
void emit_section(YAML::Emitter& out, const std::string& section, const std::vector<YamlNode>& values) {
  emit(out, section);
  out << YAML::BeginMap;
  for (const YamlNode& value : values) {
    if (section_of(value.key) != section) continue;
    emit(out, value.key.substr(section.size() + 1));
    emit(out, value);
  }
  out << YAML::EndMap;
}

}  // namespace
}  // namespace detail

std::string Inputs::resolved() const {
  using namespace detail;
  const std::vector<YamlNode>& values = source_.values->children;
  if (values.empty()) return {};
  YAML::Emitter out;
  out << YAML::BeginMap;
  std::set<std::string> sections;
  for (const YamlNode& value : values) {
    if (const std::string section = section_of(value.key); section.empty()) {
      emit(out, value.key);
      emit(out, value);
    } else if (sections.insert(section).second) {
      emit_section(out, section, values);
    }
  }
  out << YAML::EndMap;
  return characters_as_bytes({out.c_str(), out.size()}) + '\n';
}

}  // namespace ashlar
