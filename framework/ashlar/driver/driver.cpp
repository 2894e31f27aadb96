#include "ashlar/driver/driver.hpp"

#include <bit>

#include "ashlar/driver/amr_inputs.hpp"
#include "ashlar/driver/boundary_section.hpp"
#include "ashlar/driver/defined_files.hpp"
#include "ashlar/driver/field_state.hpp"
#include "ashlar/driver/grid_inputs.hpp"
#include "ashlar/driver/plot_inputs.hpp"
#include "ashlar/driver/probes.hpp"
#include "ashlar/driver/progress.hpp"
#include "ashlar/driver/time_loop.hpp"
#include "ashlar/finite_volume/finite_volume.hpp"
#include "ashlar/inputs/definitions.hpp"
#include "ashlar/io/particle_file.hpp"

namespace ashlar {
namespace {

Inputs agreed_by_all(Inputs inputs, bool check_only, const Comm& comm) {
  const std::string all = detail::cat(check_only, inputs.resolved());
  detail::require_same_on_all_ranks(comm, std::hash<std::string>()(all), "their command lines");
  return inputs;
}

}  // namespace

Driver::Driver(Runtime& runtime, Inputs inputs, bool check_only, const AppOptions& options)
    : runtime_(runtime),
      inputs_(detail::with_definitions(agreed_by_all(std::move(inputs), check_only, runtime.comm()),
                                       runtime.comm())),
      boundary_(std::make_unique<detail::BoundarySection>(inputs_, options.periodic, runtime.comm())),
      geom_(detail::read_geometry(inputs_, boundary_->periodic())),
      rank_weights_(detail::place_ranks(inputs_, runtime)),
      layout_(detail::read_layout(inputs_, geom_.domain(), rank_weights_, runtime.comm())),
      amr_(std::make_unique<detail::AmrInputs>(inputs_, geom_, rank_weights_)),
      fields_(std::make_unique<detail::FieldState>(geom_, runtime.comm())),
      probes_(std::make_unique<detail::Probes>(inputs_, geom_, *fields_)),
      loop_(std::make_unique<detail::TimeLoop>(inputs_, geom_, *fields_, runtime.comm(), check_only)) {
  const InputValue steps = inputs_["run.steps_per_pass"];
  const InputValue overlap = inputs_["run.overlap"];
  if (!steps.is("auto")) stencil_options_.steps_per_pass = static_cast<int>(steps.integer(1, 1 << 30));
  if (!overlap.is("auto")) stencil_options_.overlap = overlap.boolean();
  stencil_options_.detail_origin = steps.place();
  loop_->outputs().set_quantities(options.quantities);
  loop_->on_end_of_set_up([this] { end_set_up(); });
}

Driver::~Driver() = default;

Layout Driver::make_layout(const BoxArray& boxes) const {
  return {boxes, DistributionMapping(boxes, rank_weights_), runtime_.comm()};
}

Walls Driver::walls(int ncomp, const std::vector<WallWord>& words, const std::vector<WallKey>& keys) const {
  return boundary_->read(geom_, ncomp, [&](Walls& walls, int axis, const InputValue& value) {
    read_walls(walls, axis, value, ncomp, words, keys);
  });
}

Walls Driver::thermal_walls() const { return boundary_->read(geom_, 1, detail::read_thermal_walls); }

double Driver::time_step(double limit) const { return loop_->times().step_within(limit); }

void Driver::say(const std::string& line) const { detail::say(runtime_.comm(), line); }

void Driver::warn(const std::string& line) const { detail::warn(runtime_.comm(), line); }

void Driver::add_named_state(const NamedField& field, const StateOptions& options) {
  fields_->add(field, options.hidden);
  if (options.hidden) return;
  prepare_plot();
  probes_->add(field, options.walls);
  for (int n = 0; n < std::ssize(field.names()); ++n) {
    const std::string& name = field.names()[n];
    loop_->outputs().add_columns({name + "_min", name + "_max", name + "_sum"},
                                 [field, n, this](double) { return fields_->min_max_sum_of(field, n); });
  }
}

// Fields that cannot share a plot, or find no room, are refused as they are added.
void Driver::prepare_plot() {
  if (loop_->outputs().plot_prefix()) fields_->prepare_plot(loop_->outputs().plotted_names());
}

// The order matters: stop_when may use probes, and definitions may use its variables.
void Driver::end_set_up() {
  if (max_level() > 0 && !fields_->is_refined())
    amr_->refuse("this app cannot refine its mesh; use 0, or leave amr out");
  boundary_->require_no_unread_walls();
  detail::check_plot_names(inputs_, fields_->plottable_names());
  detail::warn_of_unknown_units(inputs_, runtime_.comm());
  probes_->add_columns(loop_->outputs(), *boundary_);
  loop_->read_stop_when();
  detail::Definitions::of(inputs_).check_against(fields_->plottable_names());
}

void Driver::add_state(double& number, const std::string& name, const NumberOptions& options) {
  fields_->add(&number, name, options.optional);
}

void Driver::add_state(std::int64_t& number, const std::string& name, const NumberOptions& options) {
  fields_->add(&number, name, options.optional);
}

void Driver::add_state(ParticleContainer& particles, const std::string& name,
                       const ParticleStateOptions& options) {
  detail::require(!loop_->has_begun(), "add_state: add the particles '", name, "' before the loop");
  fields_->particles().add(particles, name, options);
  loop_->add_particle_plots(
      name, [&particles](const std::string& path, const detail::Moment& now, const PlotOptions& plot) {
        write_particles(path, particles, now.time, now.step, {.inputs = plot.inputs});
      });
}

void Driver::after_step(std::function<void(double, double)> follow) { loop_->after_step(std::move(follow)); }

void Driver::on_restart_layouts(std::function<void(const std::vector<Layout>&)> move_to) {
  fields_->on_restart_boxes([this, move_to = std::move(move_to)](const std::vector<BoxArray>& saved) {
    std::vector<Layout> layouts;
    layouts.reserve(saved.size());
    for (const BoxArray& boxes : saved) layouts.push_back(make_layout(boxes));
    move_to(layouts);
  });
}

void Driver::add_derived(std::vector<std::string> names, std::function<void(MultiFab&, double)> fill) {
  detail::require(!names.empty(), "add_derived: there are no names");
  fields_->add_derived(std::move(names), [this, fill = std::move(fill)](MultiFab& values, double time) {
    fill(values, loop_->times().landings().past_rounding(time));
  });
  prepare_plot();
}

void Driver::add_derived_on_levels(std::vector<std::string> names,
                                   std::function<void(MultiFab&, const FieldLevel&, double)> fill) {
  detail::require(!names.empty(), "add_derived: there are no names");
  fields_->add_derived(std::move(names), [this, fill = std::move(fill)](
                                             MultiFab& values, const FieldLevel& state, double time) {
    fill(values, state, loop_->times().landings().past_rounding(time));
  });
  prepare_plot();
}

void Driver::add_history(std::string name, std::function<double(double)> value) {
  loop_->outputs().add_columns({std::move(name)},
                               [value = std::move(value)](double time) { return std::vector{value(time)}; });
}

void Driver::stop_when(std::function<bool(double)> condition, std::int64_t every) {
  const auto holds = [condition = std::move(condition)](const detail::Moment& now) {
    return condition(now.time);
  };
  loop_->stop_conditions().add({"the app's stop_when", holds, every});
}

void Driver::on_end(std::function<void(double)> report) { loop_->on_end(std::move(report)); }

void Driver::on_start(std::function<void()> begin) { loop_->on_start(std::move(begin)); }

void Driver::on_restart(std::function<void(std::int64_t, double)> resume) {
  loop_->on_restart(std::move(resume));
}

bool Driver::check_only() const { return loop_->check_only(); }

LoopEnd Driver::loop(double dt, const Advance& advance) { return loop_->run_fixed(dt, advance); }

LoopEnd Driver::loop(const std::function<double()>& limit, const Advance& advance) {
  return loop_->run_within(limit, detail::never_short(advance));
}

LoopEnd Driver::loop_with_retries(const std::function<double()>& next_dt, const Attempt& attempt) {
  return loop_->run_with_retries(next_dt, [&](const Steps& steps) {
    const double taken = attempt(steps);
    detail::require_same_on_all_ranks(runtime_.comm(), std::bit_cast<std::uint64_t>(taken),
                                      "the dt that a step took");
    return taken;
  });
}

void Driver::warn_of_switches(const std::string& wall) const {
  if (!wall.empty() && !detail::unless_taken(inputs_, "time.land_on").present())
    warn(wall + " switches in time, and a step can miss a pulse or stretch it; give time.land_on");
}

LoopEnd Driver::loop(FiniteVolume& solver) {
  detail::FluxEngine& engine = *detail::Access::data(solver);
  fields_->take_turns_with([&engine] { engine.release_memory(); });
  fields_->fill_for_readers(engine.state(), [this, &state = engine.state(), walls = engine.walls()] {
    state.fill_boundary(walls, loop_->time());
  });
  warn_of_switches(engine.wall_traits().first_that_switches);
  double start = 0;
  on_restart([&start](std::int64_t /*step*/, double time) { start = time; });
  std::optional<double> limit;
  const auto current_limit = [&] { return limit ? *limit : limit.emplace(engine.stability_limit(start)); };
  return loop_->run_within(current_limit, [&](const Steps& steps) {
    const auto outcome = engine.step(steps.time_at(0), steps.dt, steps.time_at(1), /*may_refuse=*/true);
    limit = outcome.limit;
    return outcome.is_taken ? steps.dt : 0;
  });
}

LoopEnd Driver::solve_steady(const std::function<void()>& solve) { return loop_->run_steady(solve); }

}  // namespace ashlar
