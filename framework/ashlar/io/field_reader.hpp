// The reader that plotfiles and checkpoints share, which sets fields on any layout.
#pragma once

#include <functional>

#include "ashlar/io/stored_values.hpp"

namespace ashlar::detail {

/// An InputError that names the first difference between a file's grid and `geom`.
void require_same_grid(const Geometry& saved, const Geometry& geom);

/// Sets the valid points of each component of `levels` from the file's of that name, which `describe` finds.
/// On the boxes that were written, each copy of a shared point gets its own value back; on others, its
/// owner's. Collective. If the file does not fit, every rank throws an InputError and no field has changed.
void read_fields(const std::string& path, const std::vector<LevelFields>& levels,
                 const std::function<StoredLevels(hid_t file)>& describe);

}  // namespace ashlar::detail
