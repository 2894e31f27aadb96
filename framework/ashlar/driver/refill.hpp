// Checkpoints hold no ghosts, and an app that fills them after each update reads them before it next does.
#pragma once

#include "ashlar/io/named_field.hpp"

namespace ashlar::detail {

/// Fills the ghosts of `state`, which must not be const, as they were last filled, with the walls at `time`.
/// On cells, all that lie over boxes are filled in any case. Collective.
void refill_ghosts(const NamedField& state, const Geometry& geom, double time);

}  // namespace ashlar::detail
