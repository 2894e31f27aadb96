// The scenarios that write files and read them back. Each throws if it finds a fault.
#pragma once

#include <ashlar/ashlar.hpp>

namespace saved_fields {

/// Writes checkpoint_v1.hdf and plot_v1.hdf, which is how the fixtures were made.
void save(ashlar::Runtime& runtime);

/// `load FOLDER` reads all of those two files, on several layouts.
void load(ashlar::Runtime& runtime);

/// Shared points whose copies differ, and a box too large to be staged at once.
void round_trips(ashlar::Runtime& runtime);

/// Prints the message of each of some reads that must be refused. It needs the files of `save`.
void misuse(ashlar::Runtime& runtime);

/// `damage COUNT` reads that many damaged copies of the checkpoint of `save`; `damage all` flips every bit.
void damage(ashlar::Runtime& runtime);

}  // namespace saved_fields
