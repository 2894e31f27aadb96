// What apps share: the common inputs, the grid, and a time loop with progress and plots.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ashlar/field/walls.hpp"
#include "ashlar/io/inputs.hpp"
#include "ashlar/io/plotfile.hpp"
#include "ashlar/runtime/runtime.hpp"
#include "ashlar/solvers/stencil_options.hpp"

namespace ashlar {

/// Consecutive steps of one length, for an app to take.
struct Steps {
  std::int64_t count = 0;
  double dt = 0;
  StepTimes time_at;  ///< It does not depend on how the run is cut into Steps.
};

/// `run_app` makes one. Each member reads the inputs that it needs, and throws an InputError for a bad value.
class Driver {
 public:
  /// The keys that the Driver reads: the grid, boundary, time, plot and run sections.
  static std::vector<InputKey> keys();

  /// With `check_only`, `loop` returns before it writes or steps.
  Driver(Runtime& runtime, Inputs inputs, bool check_only = false);

  Runtime& runtime() const { return runtime_; }
  const Inputs& inputs() const { return inputs_; }
  const Geometry& geometry() const { return geom_; }
  const Layout& layout() const { return layout_; }

  /// The boundary section, for a field of `ncomp` components.
  Walls walls(int ncomp = 1) const;

  StencilOptions stencil_options() const { return stencil_options_; }

  /// time.dt, which must not exceed the method's stability `limit`; `auto` is 0.9 of it.
  double time_step(double limit) const;

  /// Prints a line, once for all ranks.
  void say(const std::string& line) const;

  /// Calls `advance` until the run's end, plots `state` under `names`, and prints the last line.
  void loop(const MultiFab& state, const std::vector<std::string>& names, double dt,
            const std::function<void(const Steps&)>& advance);

 private:
  Runtime& runtime_;
  Inputs inputs_;
  bool check_only_;
  Geometry geom_;
  Layout layout_;
  StencilOptions stencil_options_;
  std::optional<std::int64_t> nsteps_;
  std::optional<double> stop_time_;
  std::optional<PlotSeries> plots_;
  std::int64_t plot_every_ = 0;
  bool timing_ = false;
};

struct AppInfo {
  std::string name;
  std::string summary;         ///< for --help
  std::vector<InputKey> keys;  ///< the app's own, beside the Driver's
};

/// An app's main function: `run`, with the command line `FILE.yaml [section.key=value ...] [--check]`,
/// `--help` or `--version`.
int run_app(int argc, char** argv, const AppInfo& app, const std::function<void(Driver&)>& body);

}  // namespace ashlar
