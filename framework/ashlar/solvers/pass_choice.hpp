// Decides how many steps a stencil takes in each pass.
#pragma once

#include "ashlar/field/layout.hpp"
#include "ashlar/field/walls.hpp"
#include "ashlar/solvers/pass.hpp"
#include "ashlar/solvers/stencil_options.hpp"

namespace ashlar::detail {

struct PassChoice {
  int steps;
  std::string reason;
};

/// Every rank comes to the same choice.
PassChoice choose_pass(const StencilShape& shape, const Layout& layout, const Walls& walls,
                       const StencilOptions& options);

}  // namespace ashlar::detail
