// What ParaView and yt need of a plotfile with several levels.
#pragma once

#include "ashlar/io/stored_values.hpp"

namespace ashlar::detail {

/// VTK's array of the cells that lie under a finer level.
inline constexpr const char* covered_name = "vtkGhostType";

/// An Error unless the readers would show `levels`, which are storable, as they are.
void require_plottable(const std::vector<LevelFields>& levels);

/// Writes this rank's part of that array on `level`, with no communication.
void write_covered(hid_t file, const StoredLevels& stored, std::size_t level, const FieldShape& field);

}  // namespace ashlar::detail
