// Builds messages from values, whatever the global locale.
#pragma once

#include <locale>
#include <sstream>
#include <string>
#include <type_traits>

namespace ashlar::detail {

/// The shortest text that reads back as `value`.
std::string shortest(double value);

/// The parts as `operator<<` writes them, joined. Doubles lose no digits.
template <class... Parts>
std::string cat(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  const auto write = [&out](const auto& part) {
    if constexpr (std::is_floating_point_v<std::remove_cvref_t<decltype(part)>>) {
      out << shortest(part);
    } else {
      out << part;
    }
  };
  (write(parts), ...);
  return out.str();
}

}  // namespace ashlar::detail
