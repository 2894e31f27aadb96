// Plotfiles that are written with a choice of fields, with units, and with unaveraged values.
#pragma once

#include <ashlar/ashlar.hpp>

namespace plot_options {

/// Its arguments are the file's name and the longest side of a box.
void staggered(ashlar::Runtime& runtime);

/// Its arguments are files' names, each followed by the KEY=UNIT of its units. Each other KEY than a base
/// unit's or one of a gas's is a component too.
void units(ashlar::Runtime& runtime);

}  // namespace plot_options
