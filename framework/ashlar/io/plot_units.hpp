// The units in a plotfile: as text, and as yt needs them.
#pragma once

#include "ashlar/io/hdf5.hpp"
#include "ashlar/io/plotfile.hpp"

namespace ashlar::detail {

/// Adds /ashlar/units, if there are any for the axes or for the components `names`.
void add_unit_texts(hid_t file, const std::vector<std::string>& names, const PlotOptions& options);

/// Tells yt what its code units are, if the options have any units.
void add_yt_base_units(hid_t file, const PlotOptions& options);

/// A component's unit in yt's spelling. Empty if it has none, or one that yt would not know.
std::string yt_unit_of(const std::string& name, const PlotOptions& options);

/// A sentence on what yt will take for the unit under `key`, if it cannot be given the text. Otherwise empty.
std::string yt_unit_warning(const std::string& key, const PlotOptions& options);

}  // namespace ashlar::detail
