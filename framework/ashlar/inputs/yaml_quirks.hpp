// Steers yaml-cpp around the places where it departs from YAML.
#pragma once

#include <string>

namespace ashlar::detail {

/// `text`, with the same meaning and line numbers, changed so that yaml-cpp ends lines at lone carriage
/// returns, allows tabs before a comment or on a blank line, and reports a quote that is never closed.
std::string prepared_for_yaml_cpp(std::string text);

}  // namespace ashlar::detail
