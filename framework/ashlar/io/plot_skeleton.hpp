// The structure of a plotfile: everything in it but the header and the values.
#pragma once

#include "ashlar/io/file_header.hpp"
#include "ashlar/io/stored_values.hpp"

namespace ashlar::detail {

std::string plot_data_path(std::size_t level, const std::string& name);

/// Adds ParaView's tree to a new file, with room for the values, and with `views` those of numpy and yt.
void add_plot_trees(hid_t file, const FileHeader& header, const StoredLevels& levels, bool views);

/// Where a plotfile keeps its components.
StoredLevels plotted_levels(hid_t file, const FileHeader& header);

}  // namespace ashlar::detail
