// What a plotfile or a checkpoint says about itself.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ashlar/mesh/geometry.hpp"

namespace ashlar {

struct FileHeader {
  Geometry geom;
  double time;
  std::int64_t step;
  std::vector<std::string> names;  ///< of the components, in the order written
  std::string inputs;              ///< the text that the writer kept, if any
};

/// Reads no values and checks no checksum. It is not collective. Throws an InputError for a file that it
/// cannot read.
FileHeader read_header(const std::string& path);

}  // namespace ashlar
