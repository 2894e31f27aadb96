// Saves fields exactly, and restores them on any layout and back end.
#pragma once

#include "ashlar/io/file_header.hpp"
#include "ashlar/io/named_field.hpp"

namespace ashlar {

struct CheckpointOptions {
  /// Text to keep in the file, such as `Inputs::resolved()`.
  std::string inputs{};
};

/// Writes the bits of every valid point of `fields`, which may differ in type, centring and boxes, and share
/// a Comm. Collective. The file appears whole and is on disk, replacing any of that name, or every rank
/// throws.
void write_checkpoint(const std::string& path, const std::vector<NamedField>& fields, const Geometry& geom,
                      double time, std::int64_t step, const CheckpointOptions& options = {});

/// Sets the valid points of each component of `fields` from the file's of that name. Collective. If the file
/// is damaged, is for another grid, or lacks a component of that name, type and centring, every rank throws
/// an InputError and no field has changed.
FileHeader read_checkpoint(const std::string& path, const std::vector<NamedField>& fields,
                           const Geometry& geom);

/// The same two for several levels, which may differ in their components, and may have no boxes. A file that
/// is read may have more levels than these.
void write_checkpoint(const std::string& path, const std::vector<LevelFields>& levels, double time,
                      std::int64_t step, const CheckpointOptions& options = {});
FileHeader read_checkpoint(const std::string& path, const std::vector<LevelFields>& levels);

/// The boxes that were saved, in their order. Collective. An InputError unless level 0 is on `geom`.
std::vector<SavedLevel> levels_of_checkpoint(const std::string& path, const Geometry& geom, const Comm& comm);

}  // namespace ashlar
