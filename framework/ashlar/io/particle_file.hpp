// Writes particles as HDF5 files that ParaView, yt and h5py open, and reads them back exactly.
#pragma once

#include "ashlar/io/checkpoint.hpp"
#include "ashlar/particles/particle_container.hpp"

namespace ashlar {

/// Writes the bits of every particle, in no fixed order, with a checksum. Collective. The file appears whole
/// and is on disk, replacing any of that name, or every rank throws.
void write_particles(const std::string& path, const ParticleContainer& particles, double time,
                     std::int64_t step, const CheckpointOptions& options = {});

/// Replaces `particles`, on any ranks, boxes and cells, with the file's. Collective. If the file is damaged,
/// is for another domain, or lacks one of their attributes, every rank throws an InputError and they are as
/// they were. The header's names are `id` and the attributes'.
FileHeader read_particles(const std::string& path, ParticleContainer& particles);

}  // namespace ashlar
