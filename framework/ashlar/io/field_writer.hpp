// The parallel writer that plotfiles and checkpoints share.
#pragma once

#include <functional>

#include "ashlar/io/file_header.hpp"
#include "ashlar/io/stored_values.hpp"

namespace ashlar::detail {

/// What sets one kind of file apart.
struct FileKind {
  int version;

  /// Whether values are stored as they are, and have checksums, or as doubles at cell centres.
  bool exact;

  /// The components to write. Empty is all.
  std::vector<std::string> only{};

  /// What it takes beyond its values and its lists of boxes. It is called after `check`.
  std::function<std::uintmax_t()> more_bytes;

  /// The dataset for a component's values: its boxes rank by rank, each with i fastest.
  std::string (*dataset_of)(std::size_t level, const std::string& name);

  /// Throws if the levels, which are storable, do not suit it.
  std::function<void()> check;

  /// On rank 0, adds all but the header to the new file. The values' datasets come from `h5::reserve`.
  std::function<void(hid_t file, const StoredLevels&)> add_structure;

  /// On each rank, once the values are written and their checksums known, fills in other reserved datasets.
  std::function<void(hid_t file, const StoredLevels&)> finish;
};

/// The order in which boxes are stored: rank by rank, so that each rank writes one range.
std::vector<int> boxes_by_rank(const Layout& layout);

/// Collective. The file appears whole and synced, replacing any of that name, or every rank throws.
void write_fields(const std::string& path, const std::vector<LevelFields>& levels, const FileHeader& header,
                  const FileKind& kind);

}  // namespace ashlar::detail
