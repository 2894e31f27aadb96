// What a run reports of its state: plots and the history.
#pragma once

#include <deque>
#include <optional>

#include "ashlar/driver/cadence.hpp"
#include "ashlar/driver/history.hpp"
#include "ashlar/driver/plots.hpp"
#include "ashlar/inputs/inputs.hpp"

namespace ashlar::detail {

/// All members but the getters and `next` are collective.
class Outputs {
 public:
  Outputs(const Inputs& inputs, const Landings& landings, RunState& state, const Comm& comm, KeptFiles& kept);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  /// They are kept with no history too, for time.stop_when.
  void add_columns(const std::vector<std::string>& names, Columns::Values values);
  const Columns& columns() const { return columns_; }

  void set_quantities(std::map<std::string, PlotQuantity> quantities) {
    plot_options_.quantities = std::move(quantities);
  }

  /// Empty stands for all.
  const std::vector<std::string>& plotted_names() const { return plot_options_.fields; }

  std::optional<std::string> plot_prefix() const {
    return plots_.empty() ? std::nullopt : std::optional(plots_[0].prefix());
  }

  /// A series for a set of particles, written whenever the fields are plotted. Theirs is the first.
  void add_particle_plots(const std::string& name, std::string prefix, Plots::Writer write) {
    plots_.emplace_back(std::move(prefix), plot_options_, std::move(write), comm_, kept_);
    particle_names_.push_back(name);
  }
  const std::deque<Plots>& plots() const { return plots_; }

  std::optional<std::string> history_path() const {
    return history_ ? std::optional(history_->path()) : std::nullopt;
  }

  /// The first step after `from` that has output, or `limit` if that comes sooner.
  std::int64_t next(const Schedule& schedule, const Moment& from, std::int64_t limit) const;

  /// An Error unless the files can be written, or continued, by a run that ends by `last_step`. It changes
  /// nothing.
  void check(const Start& start, std::int64_t last_step);

  /// After `check`, on rank 0: whether the files hold entries that the run must repeat or keep.
  bool have_later_entries() const;

  /// Begins with `now` each output that has no earlier entry. Returns whether it plotted.
  bool start(const Moment& now);

  /// An output with an old entry up to `step` that the run has not repeated loses it, and all later ones.
  /// They are kept.
  void set_aside(std::int64_t step = Schedule::max_steps);

  /// Writes what has come due since `from`, or, at the run's last step, everything. Returns whether it
  /// plotted.
  bool write(const Moment& from, const Moment& now, bool everything);

  /// As in Start, if this process has written one.
  std::optional<std::string> last_row() const { return history_ ? history_->last_row() : std::nullopt; }
  std::optional<std::string> last_plot() { return plots_.empty() ? std::nullopt : plots_[0].last_plot(); }

  /// As in Start, whose own stand for those that this process has not written.
  std::string last_particle_plots(const Start& start);

  /// Waits until all that has been written is on disk.
  void sync() const;

 private:
  Comm comm_;
  KeptFiles& kept_;
  PlotOptions plot_options_;
  Columns columns_;
  std::deque<Plots> plots_;
  std::vector<std::string> particle_names_;  // of the series after the first
  Cadence plot_cadence_;
  std::optional<History> history_;
  Cadence history_cadence_;
};

}  // namespace ashlar::detail
