// Steers yaml-cpp around the places where it departs from YAML.
#pragma once

#include <string>
#include <string_view>

namespace ashlar::detail {

/// `text`, with the same meaning and line numbers, changed so that yaml-cpp ends lines at lone carriage
/// returns, allows tabs before a comment or on a blank line, and reports a quote that is never closed.
std::string prepared_for_yaml_cpp(std::string text);

/// yaml-cpp's emitter replaces bytes that are not UTF-8, as a file's name may have. The first gives each byte
/// beyond ASCII a character that it passes, and the second turns those of its output back.
std::string bytes_as_characters(std::string_view text);
std::string characters_as_bytes(std::string_view yaml);

}  // namespace ashlar::detail
