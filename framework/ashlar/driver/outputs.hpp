// What a run reports of its state: plots, the history, and the numbers on its last line.
#pragma once

#include <list>
#include <optional>

#include "ashlar/driver/cadence.hpp"
#include "ashlar/driver/history.hpp"
#include "ashlar/io/inputs.hpp"
#include "ashlar/io/plotfile.hpp"

namespace ashlar::detail {

/// All members but `next` are collective.
class Outputs {
 public:
  Outputs(const Inputs& inputs, const Geometry& geom, Layout layout);

  void add_state(NamedField field);
  void add_derived(std::vector<std::string> names, std::function<void(MultiFab&, double)> fill);
  void add_column(std::string name, std::function<double(double)> value);

  const std::vector<NamedField>& state() const { return state_; }

  /// The first step after `from` that has output, or `limit` if that comes sooner.
  std::int64_t next(const Schedule& schedule, const Moment& from, std::int64_t limit) const;

  /// Writes what has come due since `from`, or, at the run's first and last steps, everything.
  void write(const Moment& from, const Moment& now, bool everything);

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

  Geometry geom_;
  Layout layout_;
  std::vector<NamedField> state_;
  std::list<Derived> derived_;
  std::optional<PlotSeries> plots_;
  Cadence plot_cadence_;
  std::optional<History> history_;
  Cadence history_cadence_;
};

}  // namespace ashlar::detail
