// Cuts a rank's boxes into the tiles of a finite-volume stage.
#pragma once

#include "ashlar/field/storage.hpp"
#include "ashlar/finite_volume/flux_pass.hpp"

namespace ashlar::detail {

/// It is kept in the layout's cache.
const WorkTable& flux_tiles(const FieldShape& shape, const Axes& axes);

}  // namespace ashlar::detail
