// What apps share: the common inputs, the grid, and a time loop with progress, plots, a history and restarts.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ashlar/amr/refinement.hpp"
#include "ashlar/inputs/boundary_inputs.hpp"
#include "ashlar/io/plotfile.hpp"
#include "ashlar/runtime/runtime.hpp"
#include "ashlar/stencil/stencil_options.hpp"

namespace ashlar {

class FiniteVolume;
class ParticleContainer;
struct DiffusionProblem;
struct DiffusionOptions;

namespace detail {
class AmrInputs;
class BoundarySection;
class FieldState;
class LevelStepper;
class Probes;
class TimeLoop;
struct SolverNeeds;
struct StepperSetting;
namespace diffusion {
class ImplicitLevels;
}
}  // namespace detail

/// Consecutive steps of one length, for an app to take.
struct Steps {
  std::int64_t first = 0;  ///< the number of steps taken before these
  std::int64_t count = 0;
  double dt = 0;

  /// The time at the start of each. It does not depend on how the run is cut into Steps.
  StepTimes time_at = [](std::int64_t) { return 0.0; };
};

/// Where a loop left the state.
struct LoopEnd {
  std::int64_t step = 0;
  double time = 0;
  bool finished = false;  ///< false after a stop on request, and under --check
};

struct StateOptions {
  /// The field's conditions, which probes use between its last centres and the walls.
  std::optional<Walls> walls{};
  /// A hidden field is saved, restored and checked, but not plotted, summarised or probed. It may be on any
  /// layout.
  bool hidden = false;
};

struct NumberOptions {
  /// A restart from a checkpoint that lacks the number leaves it as it is.
  bool optional = false;
};

struct ParticleStateOptions {
  /// A restart from a checkpoint that lacks these particles leaves them as they are.
  bool optional = false;
  /// What each adds to the work of a refined level, in cells, when a regrid shares that among the ranks.
  double cost = 0;
};

/// What an app settles before its inputs are read.
struct AppOptions {
  /// For each axis, whether it is periodic. The boundary section decides those that are left unset. It must
  /// not contradict the others, and may give them conditions only if the set-up calls `Driver::walls`.
  std::array<std::optional<bool>, 3> periodic{};
  /// What the plotted components are, for yt: see PlotOptions.
  std::map<std::string, PlotQuantity> quantities{};
};

/// `run_app` makes one. An app sets its fields up, tells the Driver of them, and calls one of the loops,
/// once. Each member reads the inputs that it needs, and throws an InputError for a bad value. All but the
/// getters are collective.
class Driver {
 public:
  using Advance = std::function<void(const Steps&)>;
  using Attempt = std::function<double(const Steps&)>;

  /// The keys that the Driver reads.
  static std::vector<InputKey> keys();

  /// With `check_only`, the loops return before they write or step.
  Driver(Runtime& runtime, Inputs inputs, bool check_only = false, const AppOptions& options = {});
  ~Driver();
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  Runtime& runtime() const { return runtime_; }
  const Inputs& inputs() const { return inputs_; }
  const Geometry& geometry() const { return geom_; }
  const Layout& layout() const { return layout_; }
  StencilOptions stencil_options() const { return stencil_options_; }

  /// Balances other boxes over the ranks as those of `layout()` are, so CPU and GPU ranks keep their shares.
  /// It sends no message.
  Layout make_layout(const BoxArray& boxes) const;

  /// amr.max_level. Above 0, only a loop that takes a Refinement will run.
  int max_level() const;

  /// The levels that `field` has now, which a regrid outdates. It has just one unless such a loop is stepping
  /// it. While the loop steps a solver's field, this fills its ghosts.
  std::vector<FieldLevel> levels(const MultiFab& field) const;

  /// Whether this is --check. An app with a loop of its own should then return before it writes or steps.
  bool check_only() const;

  /// The boundary section, for a field of `ncomp` components. `words` and `keys` are conditions of the app's
  /// own.
  Walls walls(int ncomp = 1, const std::vector<WallWord>& words = {},
              const std::vector<WallKey>& keys = {}) const;

  /// The same for a Diffusion: a wall may also be `insulated`, or have `flux`, `convection` and `radiation`.
  Walls thermal_walls() const;

  /// time.dt, which must not exceed the method's stability `limit`; `auto` is time.cfl of it. A method with
  /// no limit passes infinity.
  double time_step(double limit) const;

  /// Prints a line, once for all ranks.
  void say(const std::string& line) const;
  /// The same on stderr, after "warning: ".
  void warn(const std::string& line) const;

  /// A field that the steps change. It is plotted, summarised in the history, checked for values that are not
  /// finite, and saved in checkpoints. On a restart the loop first sets its valid points and repeats the
  /// set-up's last fill for ghosts that the steps had changed. All else that a step inherits from earlier
  /// ones must be state, or be remade in `on_restart`. The last line reports the first component that is not
  /// hidden. A step may assign it a field on another layout. Those that are plotted must share one.
  template <class T>
  void add_state(FabArray<T>& field, std::vector<std::string> names, const StateOptions& options = {}) {
    add_named_state(NamedField(field, std::move(names)), options);
  }

  /// A number that the steps change, and that is the same on all ranks. Checkpoints hold its bits.
  void add_state(double& number, const std::string& name, const NumberOptions& options = {});
  void add_state(std::int64_t& number, const std::string& name, const NumberOptions& options = {});

  /// Particles that the steps change. They are checked for values that are not finite, saved in checkpoints,
  /// and plotted to PREFIX_NAME_00100.hdf and so on. A loop that refines keeps them on its levels, from
  /// before `on_start` or `on_restart`.
  void add_state(ParticleContainer& particles, const std::string& name,
                 const ParticleStateOptions& options = {});

  /// For a state whose boxes change. If the fields were saved on other boxes than the set-up's, a restart
  /// calls `move_to` before it reads any value. That gets each field's saved boxes, in the order of
  /// `add_state` and balanced for today's ranks, and must put the fields on them.
  void on_restart_layouts(std::function<void(const std::vector<Layout>& saved)> move_to);

  /// More for the plots. Before each, `fill(values, time)` sets a field on cells that has a component for
  /// each name. It must not change the state's valid points.
  void add_derived(std::vector<std::string> names, std::function<void(MultiFab& values, double time)> fill);

  /// The same from the first field of the state, for each of its `levels` in turn: `fill(MultiFab& values,
  /// const FieldLevel& state, double time)`.
  template <class Fill>
    requires(!std::invocable<Fill&, MultiFab&, double>)
  void add_derived(std::vector<std::string> names, Fill fill) {
    add_derived_on_levels(std::move(names), std::move(fill));
  }

  /// One more column for the history. Every rank calls `value(time)`, so it can be a reduction.
  void add_history(std::string name, std::function<double(double time)> value);

  /// The run finishes, with its last plot, row and checkpoint, at the first multiple of `every` steps, 0
  /// among them, at which `condition(time)` holds. Every rank calls it, and they must agree. A restart calls
  /// it too, so what it reads must be state. The inputs then need not say when to stop. A steady solve does
  /// not call it.
  void stop_when(std::function<bool(double time)> condition, std::int64_t every = 1);

  /// Unless it restarts, the loop calls `begin()` on every rank once the first mesh is made, before any
  /// output.
  void on_start(std::function<void()> begin);

  /// After a restart, and before any step or output, the loop calls `resume(step, time)` on every rank. The
  /// state is back by then, so it can remake what follows from the state, such as ghosts or a solver.
  void on_restart(std::function<void(std::int64_t step, double time)> resume);

  /// Every rank calls `follow(time, dt)` after each step that is taken and its regrid, and before any output.
  /// `time` is the step's end. Fixed steps then come one at a time.
  void after_step(std::function<void(double time, double dt)> follow);

  /// Every rank calls `report(time)` just before the last line, so it can reduce and `say` a summary.
  void on_end(std::function<void(double time)> report);

  /// Calls `advance` with steps of `dt` until the run ends or is asked to stop, and prints the last line.
  LoopEnd loop(double dt, const Advance& advance);

  /// The same a step at a time, each of `time_step(limit())`, for a stability limit that follows the state.
  LoopEnd loop(const std::function<double()>& limit, const Advance& advance);

  /// The same with steps that may fail, as under error control. `attempt` is offered one step of `next_dt()`,
  /// or less for time.stop_time or time.land_on, and returns the dt that it took: that, a smaller one, or 0
  /// if it rejected the step and left the fields as they were. The loop then asks `next_dt` again. That must
  /// not change the state, and time.dt and time.cfl apply only if it calls `time_step`.
  LoopEnd loop_with_retries(const std::function<double()>& next_dt, const Attempt& attempt);

  /// Steps a conservation law, each step `time_step` of its stability limit. Only the solver may change the
  /// state, since each step finds the limit of the next.
  LoopEnd loop(FiniteVolume& solver);

  /// The same on the levels that the `amr` section asks for. The solver's field is level 0, and holds the
  /// mean of whatever covers it. Steps are level 0's.
  LoopEnd loop(FiniteVolume& solver, const Refinement& refinement);

  /// A DiffusionProblem, likewise, by any method. Implicit levels step together, by time.dt, or with TR-BDF2
  /// and `auto` to the accuracy. A steady state is solved for again until the mesh settles.
  LoopEnd loop(MultiFab& phi, const DiffusionProblem& problem, const Refinement& refinement,
               const DiffusionOptions& options);

  /// Calls `solve` once, as step 1 at time 0. The inputs need not say when to stop.
  LoopEnd solve_steady(const std::function<void()>& solve);

 private:
  friend struct detail::Access;
  const std::unique_ptr<detail::TimeLoop>& data() const { return loop_; }

  void add_named_state(const NamedField& field, const StateOptions& options);
  void add_derived_on_levels(std::vector<std::string> names,
                             std::function<void(MultiFab&, const FieldLevel&, double)> fill);
  void prepare_plot();
  void end_set_up();
  void warn_of_switches(const std::string& wall) const;
  detail::StepperSetting set_up_level_0(MultiFab& state, const detail::SolverNeeds& needs,
                                        const Refinement& refinement);
  void take_levels(std::unique_ptr<detail::LevelStepper> levels);
  LoopEnd loop_explicitly(std::unique_ptr<detail::LevelStepper> levels);
  LoopEnd loop_implicitly(detail::diffusion::ImplicitLevels& levels, bool chooses_steps);
  LoopEnd find_steady_state(detail::diffusion::ImplicitLevels& levels);

  Runtime& runtime_;
  Inputs inputs_;
  std::unique_ptr<detail::BoundarySection> boundary_;
  Geometry geom_;
  std::vector<double> rank_weights_;
  Layout layout_;
  std::unique_ptr<detail::AmrInputs> amr_;
  StencilOptions stencil_options_;
  std::unique_ptr<detail::FieldState> fields_;
  std::unique_ptr<detail::Probes> probes_;
  std::unique_ptr<detail::TimeLoop> loop_;
};

struct AppInfo {
  std::string name;
  std::string summary;  ///< for --help

  /// The app's own keys. One with the name of a Driver's key replaces that one's default and help. An app
  /// that does not declare time.method accepts only `explicit`.
  std::vector<InputKey> keys;
};

/// An app's main function: `run`, with the command line `FILE.yaml [section.key=value ...] [--check]`,
/// `--help` or `--version`.
int run_app(int argc, char** argv, const AppInfo& app, const std::function<void(Driver&)>& body,
            const AppOptions& options = {});

}  // namespace ashlar
