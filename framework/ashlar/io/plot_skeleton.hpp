// The structure of a plotfile: everything in it but the header and the values.
#pragma once

#include "ashlar/io/field_reader.hpp"

namespace ashlar::detail {

std::string plot_data_path(const std::string& name);

/// Adds ParaView's tree to a new file, with room for the values, and with `views` those of numpy and yt.
void add_plot_trees(hid_t file, const FileHeader& header, const Layout& layout, bool views);

/// Where a plotfile keeps a component.
StoredValues plotted_values(hid_t file, const std::string& name, const Geometry& geom);

}  // namespace ashlar::detail
