// The structure of a plotfile: everything in it but the values.
#pragma once

#include "ashlar/io/plotfile.hpp"

namespace ashlar::detail {

struct PlotContents {
  const Layout& layout;
  const std::vector<std::string>& names;
  const Geometry& geom;
  double time;
  std::int64_t step;
  const PlotOptions& options;
};

/// The dataset that holds one component: the boxes' cells, rank by rank, and in rising order within a rank.
std::string plot_data_path(const std::string& name);

/// Creates the file, with room for the values. One process does this alone.
void create_plot_skeleton(const std::string& path, const PlotContents& contents);

}  // namespace ashlar::detail
