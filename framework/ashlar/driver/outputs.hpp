// What a run reports of its state: plots, the history, and the numbers on its last line.
#pragma once

#include <list>
#include <optional>

#include "ashlar/driver/cadence.hpp"
#include "ashlar/driver/history.hpp"
#include "ashlar/io/inputs.hpp"
#include "ashlar/io/plotfile.hpp"

namespace ashlar::detail {

/// All members but the getters and `next` are collective.
class Outputs {
 public:
  Outputs(const Inputs& inputs, const Geometry& geom, Layout layout);

  void add_state(NamedField field);
  void add_derived(std::vector<std::string> names, std::function<void(MultiFab&, double)> fill);
  void add_column(std::string name, std::function<double(double)> value);

  const std::vector<NamedField>& state() const { return state_; }
  std::optional<std::string> plot_prefix() const {
    return plots_ ? std::optional(plot_prefix_) : std::nullopt;
  }

  /// The first step after `from` that has output, or `limit` if that comes sooner.
  std::int64_t next(const Schedule& schedule, const Moment& from, std::int64_t limit) const;

  /// An Error unless the files can be written, and continued if there is a restart. It changes nothing.
  void check(std::optional<std::int64_t> restart_step);

  /// Begins each output with `now`. After a restart, one that has earlier entries instead loses its later
  /// ones. Returns whether it plotted.
  bool start(const Moment& now, bool is_restart);

  /// Writes what has come due since `from`, or, at the run's last step, everything. Returns whether it
  /// plotted.
  bool write(const Moment& from, const Moment& now, bool everything);

  /// Waits until all that has been written is on disk.
  void sync() const;

  /// An Error that names a component, a cell and `step` unless the whole state is finite.
  void require_finite(std::int64_t step) const;

  /// `min=... max=... sum=...`
  std::string summary() const;

 private:
  struct Derived {
    MultiFab values;
    std::vector<std::string> names;
    std::function<void(MultiFab&, double)> fill;
  };

  void plot(const Moment& now);

  Geometry geom_;
  Layout layout_;
  std::vector<NamedField> state_;
  std::list<Derived> derived_;
  std::string plot_prefix_;
  std::optional<PlotSeries> plots_;
  Cadence plot_cadence_;
  std::optional<History> history_;
  Cadence history_cadence_;
};

}  // namespace ashlar::detail
