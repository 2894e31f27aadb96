// The scenarios that write files of several levels and read them back. Each throws if it finds a fault.
#pragma once

#include <ashlar/ashlar.hpp>

namespace saved_levels {

/// Writes checkpoint_v2.hdf and plot_v2.hdf, which is how the fixtures were made, and the 2D plot flat.hdf.
void save(ashlar::Runtime& runtime);

/// `load_levels FOLDER` reads all of the first two, on their own boxes and on others.
void load(ashlar::Runtime& runtime);

/// Prints the damage of checkpoint_v2.hdf and number.hdf, and then why each of some calls is refused.
void misuse(ashlar::Runtime& runtime);

}  // namespace saved_levels
