// The structure of a checkpoint: everything in it but the values.
#pragma once

#include "ashlar/io/checkpoint_file.hpp"
#include "ashlar/io/checksum.hpp"
#include "ashlar/io/stored_particles.hpp"
#include "ashlar/io/stored_values.hpp"

namespace ashlar::detail {

struct CheckpointIndex {
  int version;  ///< the file's own, which its checksum covers
  CheckpointHeader header;
  StoredLevels levels;
  std::map<std::string, StoredParticles> particles{};
};

std::string checkpoint_particles_path(const std::string& name);

std::string checkpoint_data_path(std::size_t level, const std::string& name);

void add_numbers(Digest& digest, const PlainNumbers& numbers);

/// Adds /checkpoint to a new file, with room for the values and the checksums.
void add_checkpoint_tree(hid_t file, const CheckpointIndex& index);

/// Writes the index's own checksum, and then those of the components' values.
void write_checksums(hid_t file, const CheckpointIndex& index);

/// An Error if it does not match its checksum, or the datasets do not match it.
CheckpointIndex read_index(hid_t file);

}  // namespace ashlar::detail
