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

/// `refusals FILE...` prints why each of the three readers refuses each file, or "read".
void refusals(ashlar::Runtime& runtime);

/// Reads a plotfile that lacks the cells of the last of two ranks, and prints why each rank refuses it.
void lack_cells(ashlar::Runtime& runtime);

/// With read_faults.cpp preloaded, fails each call in turn by which each rank reads the files of `save`.
void unreadable(ashlar::Runtime& runtime);

}  // namespace saved_fields
