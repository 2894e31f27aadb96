// The parallel writer that plotfiles and checkpoints share.
#pragma once

#include <functional>

#include "ashlar/io/file_header.hpp"
#include "ashlar/io/hdf5.hpp"
#include "ashlar/io/named_field.hpp"

namespace ashlar::detail {

/// What sets one kind of file apart. Rank 0 alone calls the last two.
struct FileKind {
  /// Whether values are stored as they are, and have checksums, or as doubles at cell centres.
  bool exact;

  /// The dataset for a component's values: its boxes in `stored_order`, each with i fastest.
  std::string (*dataset_of)(const std::string& name);

  /// Adds all but the header to the new file. The values' datasets come from `h5::reserve`.
  std::function<void(hid_t file)> add_structure;

  /// Once the values are written, and given each component's checksum, fills in reserved datasets.
  std::function<void(hid_t file, const std::vector<std::uint64_t>& checksums)> finish;
};

/// The boxes' indices rank by rank, so that each rank writes one range.
std::vector<int> stored_order(const Layout& layout);

/// Collective. The file appears whole and synced, replacing any of that name, or every rank throws.
void write_fields(const std::string& path, const std::vector<NamedField>& fields, const FileHeader& header,
                  const FileKind& kind);

}  // namespace ashlar::detail
