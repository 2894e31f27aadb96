// The structure of a plotfile: everything in it but the header and the values.
#pragma once

#include "ashlar/io/plotfile.hpp"
#include "ashlar/io/stored_values.hpp"

namespace ashlar::detail {

std::string plot_data_path(std::size_t level, const std::string& name);

/// Adds ParaView's tree to a new file, with room for the values, and with views those of numpy and yt.
void add_plot_trees(hid_t file, const FileHeader& header, const StoredLevels& levels,
                    const PlotOptions& options);

/// Adds an array over `region` that shows `values` under their name.
h5::Handle add_view(hid_t group, const StoredValues& values, const Box& region);

/// Where a plotfile keeps its components.
StoredLevels plotted_levels(hid_t file, const FileHeader& header);

}  // namespace ashlar::detail
