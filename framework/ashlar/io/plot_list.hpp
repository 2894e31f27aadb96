// PREFIX.hdf.series: the list of plots and their times, in ParaView's JSON.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

struct ListedPlot {
  std::int64_t step;
  double time;
};

/// What a series file lists.
struct ListedPlots {
  std::vector<ListedPlot> plots;
  bool has_others = false;  ///< entries that are not plots of this prefix
};

/// Whether the prefix's series file is missing, or is a series, even a broken one. Not collective.
bool is_series_or_absent(const std::string& prefix);

/// Nothing if the file is missing, and an InputError if it is broken. Not collective.
ListedPlots read_series(const std::string& prefix);

/// Rank 0's is the whole list.
class PlotList {
 public:
  explicit PlotList(std::string prefix) : prefix_(std::move(prefix)) {}

  const std::string& prefix() const { return prefix_; }
  const std::vector<ListedPlot>& plots() const { return plots_; }

  /// Starts again from those of `plots` up to `step`.
  void resume(std::vector<ListedPlot> plots, std::int64_t step);

  /// It replaces any of its step or time.
  void add(const ListedPlot& plot);

  /// Puts the list on disk, at a cost that does not grow with it if plots were only appended. Collective.
  void save(const Comm& comm);

 private:
  std::string entries_from(std::size_t first) const;
  bool append();

  std::string prefix_;
  std::vector<ListedPlot> plots_;
  std::size_t saved_plots_ = 0;  // The file lists just this many of the first, or this is 0.
  std::uintmax_t saved_bytes_ = 0;
};

}  // namespace ashlar::detail
