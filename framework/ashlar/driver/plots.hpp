// A run's plots, and what becomes of those that are already on disk.
#pragma once

#include <map>
#include <set>

#include "ashlar/driver/kept_files.hpp"
#include "ashlar/driver/run_state.hpp"
#include "ashlar/driver/start.hpp"

namespace ashlar::detail {

/// Unless the run is a new one, later plots stay in the series for as long as the run repeats them. At the
/// first that it does not, they are all kept, with the old series. All members but the getters are
/// collective.
class Plots {
 public:
  using Writer = std::function<void(const std::string& path, const Moment& now, const PlotOptions& options)>;

  Plots(std::string prefix, const PlotOptions& options, Writer write, Comm comm, KeptFiles& kept)
      : list_(std::move(prefix)),
        options_(options),
        write_(std::move(write)),
        comm_(std::move(comm)),
        kept_(kept) {}

  const std::string& prefix() const { return list_.prefix(); }

  /// An Error unless the files can be written, no file of another kind has a name that they may take, and
  /// after a restart the series can be continued. It changes nothing.
  void check(const Start& start, std::int64_t last_step);

  /// On rank 0.
  bool has_later_plots() const { return !later_times_.empty() || series_is_odd_; }

  /// Returns whether the series has earlier plots.
  bool start();

  void write(const Moment& now);

  /// As in Start, if this process has written one. The first call after each plot reads it back.
  std::optional<std::string> last_plot();

  /// Keeps the later plots, if the old series is odd, or lists one up to `step` that the run has not
  /// repeated.
  void set_aside(std::int64_t step);

 private:
  std::string identity_of(std::int64_t step) const;
  bool has_been_replaced(const Start& start) const;
  void read_old_series(const Start& start, bool last_was_replaced);
  void keep_old_files();
  bool anywhere(bool here) const { return comm_.all_reduce(here, std::logical_or()); }

  PlotList list_;
  const PlotOptions& options_;
  Writer write_;
  Comm comm_;
  KeptFiles& kept_;
  std::optional<std::int64_t> last_step_;
  std::optional<std::string> last_plot_;  // of that step, once it has been asked for

  // These are rank 0's: what the run has yet to repeat, in the old series and on disk.
  std::map<std::int64_t, double> later_times_;
  std::set<std::int64_t> later_files_;
  bool series_is_odd_ = false;  // It is broken, or lists other files too.
  bool is_another_runs_ = false;
  std::set<std::int64_t> damaged_files_;  // A new run cannot tell that these are plots.
};

}  // namespace ashlar::detail
