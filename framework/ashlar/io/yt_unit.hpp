// Respells a unit as people type it so that yt can parse it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ashlar::detail {

struct YtUnit {
  double factor;        ///< 10 in "10 um"
  std::string symbols;  ///< such as "W*m**-2*K**-1"; empty for a pure number
  std::string base;     ///< "length", "time" or "mass" if it is a single symbol of one, or else empty
};

/// Nothing unless yt is sure to know every symbol: with one that it does not, it opens no field of the file.
/// A space or a dot binds tighter than `/`, so "W/m K" is W/(m K).
std::optional<YtUnit> yt_unit(std::string_view text);

}  // namespace ashlar::detail
