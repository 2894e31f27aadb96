// What the inputs say that a plot holds.
#pragma once

#include "ashlar/inputs/inputs.hpp"
#include "ashlar/io/plotfile.hpp"

namespace ashlar::detail {

PlotOptions read_plot_options(const Inputs& inputs);

/// An InputError if plot.fields or plot.units has a name that is not among those that can be plotted.
void check_plot_names(const Inputs& inputs, const std::vector<std::string>& plottable);

/// Any text may be a unit, but yt can be given only those that it knows.
void warn_of_unknown_units(const Inputs& inputs, const Comm& comm);

}  // namespace ashlar::detail
