#include "ashlar/core/text.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace ashlar::detail {

std::string shortest(double value) {
  if (std::isnan(value)) return "nan";
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

}  // namespace ashlar::detail
