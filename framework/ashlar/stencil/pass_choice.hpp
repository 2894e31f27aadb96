// Decides how many steps a stencil takes in each pass.
#pragma once

#include "ashlar/field/layout.hpp"
#include "ashlar/stencil/pass.hpp"
#include "ashlar/stencil/stencil_options.hpp"
#include "ashlar/walls/walls.hpp"

namespace ashlar::detail {

struct PassChoice {
  int steps;
  std::string reason;
  bool on_trial = false;  ///< It stands only if timing the kernel bears it out.
};

/// Whether a CPU's caches are likely to hold its share of a stencil's fields. Collective.
bool stays_in_cache(const StencilShape& shape, const Layout& layout);

/// Collective: every rank comes to the same choice.
PassChoice choose_pass(const StencilShape& shape, const Layout& layout, const Walls& walls,
                       const StencilOptions& options);

}  // namespace ashlar::detail
