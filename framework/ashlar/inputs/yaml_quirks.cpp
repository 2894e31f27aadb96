#include "ashlar/inputs/yaml_quirks.hpp"

#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>
#include <utility>

namespace ashlar::detail {
namespace {

bool reports_open_quote(const std::string& text) {
  std::istringstream in(text);
  std::ostringstream tokens;
  try {
    YAML::Parser(in).PrintTokens(tokens);
  } catch (const YAML::Exception& error) {
    return error.msg == YAML::ErrorMsg::EOF_IN_SCALAR;
  }
  return false;
}

}  // namespace

std::string prepared_for_yaml_cpp(std::string text) {
  if (text.find('\n') == text.npos) std::replace(text.begin(), text.end(), '\r', '\n');

  for (std::size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1)) {
    const std::size_t end = std::min(text.find_first_not_of(" \t", at + 1), text.size());
    if (end == text.size() || text[end] == '#' || text[end] == '\r' || text[end] == '\n') {
      std::fill(text.data() + at + 1, text.data() + end, ' ');
    }
  }

  // The end of the text passes for a closing quote if it comes just after a line break. These bytes are
  // whole characters in every encoding, and neither a break nor a quote.
  std::string padded = text + "####";
  return reports_open_quote(padded) ? std::move(padded) : std::move(text);
}

// Byte b becomes U+0100 + b, whose UTF-8 is a lead of C6 or C7 and the low six bits of b.
std::string bytes_as_characters(std::string_view text) {
  std::string characters;
  for (const unsigned char byte : text) {
    if (byte >= 0x80) characters += byte < 0xc0 ? '\xc6' : '\xc7';
    characters += static_cast<char>(byte >= 0x80 ? byte & 0xbf : byte);
  }
  return characters;
}

std::string characters_as_bytes(std::string_view yaml) {
  std::string bytes;
  for (std::size_t at = 0; at < yaml.size(); ++at) {
    const char lead = yaml[at];
    if (lead == '\xc6' || lead == '\xc7') ++at;
    const char byte = static_cast<char>(lead == '\xc7' ? yaml[at] | 0x40 : yaml[at]);
    bytes += byte == '\x7f' ? "\\x7f" : std::string(1, byte);  // which YAML forbids, and the emitter lets by
  }
  return bytes;
}

}  // namespace ashlar::detail
