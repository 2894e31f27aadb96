// Which options of refinement can work on a grid.
#pragma once

#include <optional>
#include <string>

#include "ashlar/amr/amr_mesh.hpp"

namespace ashlar::detail {

inline constexpr int max_tag_buffer = 64;

struct OptionFault {
  std::string option;
  std::string why;  ///< with the remedy
};

std::optional<OptionFault> first_fault(const AmrOptions& options, const Geometry& geom);

}  // namespace ashlar::detail
