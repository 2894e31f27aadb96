// The structure of a checkpoint: everything in it but the values.
#pragma once

#include "ashlar/io/checkpoint_file.hpp"
#include "ashlar/io/field_reader.hpp"

namespace ashlar::detail {

struct CheckpointIndex {
  struct Component {
    hid_t number_type;
    StoredValues stored;
    std::uint64_t checksum = 0;
  };

  CheckpointHeader header;
  std::vector<Component> components;  ///< one for each of the header's names
};

std::string checkpoint_data_path(const std::string& name);

/// The index of a checkpoint of `fields`, without checksums.
CheckpointIndex index_for(const std::vector<NamedField>& fields, const CheckpointHeader& header);

/// Adds /checkpoint to a new file, with room for the values and the checksums.
void add_checkpoint_tree(hid_t file, const CheckpointIndex& index);

/// Writes the index's own checksum, and then those of the components' `values`.
void write_checksums(hid_t file, const CheckpointIndex& index, std::vector<std::uint64_t> values);

/// An Error if it does not match its checksum, or the datasets do not match it.
CheckpointIndex read_index(hid_t file);

}  // namespace ashlar::detail
