// What a file that is named as a plotfile or a checkpoint really holds.
#pragma once

#include <string>

namespace ashlar::detail {

enum class Content {
  nothing,  ///< it is missing or empty
  plotfile,
  checkpoint,
  damaged,  ///< an HDF5 file that no longer opens
  other
};

/// Not collective. It reads no values. A file that cannot be read is an Error.
Content content_of(const std::string& path);

/// Such as "a plotfile".
std::string describe(Content content);

}  // namespace ashlar::detail
