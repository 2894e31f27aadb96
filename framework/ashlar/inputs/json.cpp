#include "ashlar/inputs/json.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <iomanip>

#include "ashlar/core/error.hpp"

namespace ashlar::detail {
namespace {

// The length of the UTF-8 character at the start of `text`, or 0 if there is none.
std::size_t utf8_length(std::string_view text) {
  const auto byte = [&](std::size_t n) { return n < text.size() ? static_cast<unsigned char>(text[n]) : 0; };
  const int lead = byte(0);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  const int least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const int most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  bool is_valid = lead >= 0xc2 && lead <= 0xf4 && byte(1) >= least && byte(1) <= most;
  for (std::size_t n = 2; n < length; ++n) is_valid = is_valid && (byte(n) & 0xc0) == 0x80;
  return is_valid ? length : 0;
}

// yaml-cpp refuses \udcXX, and passes the byte itself.
std::string with_raw_bytes(const std::string& json) {
  std::string raw;
  for (std::size_t at = 0; at < json.size(); ++at) {
    unsigned char byte = json[at];
    if (json.compare(at, 4, "\\udc") == 0 && at + 6 <= json.size()) {
      std::from_chars(json.data() + at + 4, json.data() + at + 6, byte, 16);
      at += 5;
    }
    raw += static_cast<char>(byte);
  }
  return raw;
}

}  // namespace

std::string json_string(std::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    const int c = static_cast<unsigned char>(text[0]);
    const std::size_t length = utf8_length(text);
    if (length == 0 || c < ' ' || c == '"' || c == '\\') {
      json += cat("\\u", std::hex, std::setfill('0'), std::setw(4), length == 0 ? 0xdc00 + c : c);
    } else {
      json += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return json + '"';
}

// JSON is YAML.
std::vector<std::vector<std::string>> json_rows(const std::string& json, const char* list,
                                                std::initializer_list<const char*> members) {
  std::vector<std::vector<std::string>> rows;
  try {
    const YAML::Node root = YAML::Load(with_raw_bytes(json));
    if (!root.IsMap() || !root[list] || !root[list].IsSequence()) throw InputError(cat("it lists no ", list));
    for (const YAML::Node& object : root[list]) {
      rows.emplace_back();
      for (const char* member : members) rows.back().push_back(object[member].as<std::string>());
    }
  } catch (const YAML::Exception& error) {
    throw InputError(error.what());
  }
  return rows;
}

}  // namespace ashlar::detail
