#include "ashlar/driver/driver.hpp"

#include <bit>

#include "ashlar/driver/defined_files.hpp"
#include "ashlar/driver/field_state.hpp"
#include "ashlar/driver/grid_inputs.hpp"
#include "ashlar/driver/progress.hpp"
#include "ashlar/driver/time_loop.hpp"

namespace ashlar {
namespace {

Inputs agreed_by_all(Inputs inputs, bool check_only, const Comm& comm) {
  const std::string all = detail::cat(check_only, inputs.resolved());
  detail::require_same_on_all_ranks(comm, std::hash<std::string>()(all), "their command lines");
  return inputs;
}

// The name of `a` in the first Robin condition whose a and b differ in sign, if there is one.
std::optional<std::string> wall_that_feeds_growth(const Walls& walls, int ncomp) {
  for (int comp = 0; comp < ncomp; ++comp) {
    for (const Side side : {Side::lo, Side::hi}) {
      for (int axis = 0; axis < 3; ++axis) {
        const Wall* wall = walls.find(axis, side, comp);
        const auto* robin = wall ? std::get_if<detail::RobinWall>(&detail::Access::data(*wall)) : nullptr;
        if (robin == nullptr || robin->a.varies_in_space() || robin->b.varies_in_space()) continue;
        if (robin->a({}, 0) * robin->b({}, 0) < 0) return robin->a.name();
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Driver::Driver(Runtime& runtime, Inputs inputs, bool check_only)
    : runtime_(runtime),
      inputs_(detail::with_definitions(agreed_by_all(std::move(inputs), check_only, runtime.comm()),
                                       runtime.comm())),
      geom_(detail::read_geometry(inputs_)),
      rank_weights_(detail::place_ranks(inputs_, runtime)),
      layout_(detail::read_layout(inputs_, geom_.domain(), rank_weights_, runtime.comm())),
      fields_(std::make_unique<detail::FieldState>(geom_, runtime.comm())),
      loop_(std::make_unique<detail::TimeLoop>(inputs_, geom_, *fields_, runtime.comm(), check_only)) {
  const InputValue steps = inputs_["run.steps_per_pass"];
  const InputValue overlap = inputs_["run.overlap"];
  if (!steps.is("auto")) stencil_options_.steps_per_pass = static_cast<int>(steps.integer(1, 1 << 30));
  if (!overlap.is("auto")) stencil_options_.overlap = overlap.boolean();
  stencil_options_.detail_origin = steps.place();
}

Driver::~Driver() = default;

Layout Driver::make_layout(const BoxArray& boxes) const {
  return {boxes, DistributionMapping(boxes, rank_weights_), runtime_.comm()};
}

Walls Driver::walls(int ncomp, const std::vector<WallWord>& words) const {
  Walls walls(geom_);
  for (int axis = 0; axis < 3; ++axis)
    read_walls(walls, axis, inputs_[detail::cat("boundary.", detail::axis_name(axis))], ncomp, words);
  if (const auto name = wall_that_feeds_growth(walls, ncomp)) {
    detail::warn(runtime_.comm(),
                 *name + ": a and b differ in sign, so this wall feeds growth; n points out on both sides");
  }
  return walls;
}

double Driver::time_step(double limit) const { return loop_->times().step_within(limit); }

void Driver::say(const std::string& line) const { detail::say(runtime_.comm(), line); }

void Driver::add_named_state(const NamedField& field) {
  fields_->add(field);
  if (loop_->outputs().plot_prefix()) fields_->require_one_layout();
  for (int n = 0; n < std::ssize(field.names()); ++n) {
    const auto add_column = [&](const char* suffix, const auto& reduce) {
      add_history(field.names()[n] + suffix, [field, reduce](double) {
        return field.visit([&](const auto& u) { return static_cast<double>(reduce(u)); });
      });
    };
    add_column("_min", [n, this](const auto& u) { return u.min(n, geom_); });
    add_column("_max", [n, this](const auto& u) { return u.max(n, geom_); });
    add_column("_sum", [n, this](const auto& u) { return u.sum(n, geom_); });
  }
}

void Driver::add_state(double& number, const std::string& name) { fields_->add(&number, name); }

void Driver::add_state(std::int64_t& number, const std::string& name) { fields_->add(&number, name); }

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
  if (!loop_->outputs().plot_prefix()) return;
  MultiFab values(layout_, static_cast<int>(names.size()), 0);
  fields_->add_derived(std::move(values), std::move(names), std::move(fill));
}

void Driver::add_history(std::string name, std::function<double(double)> value) {
  loop_->outputs().add_column(std::move(name), std::move(value));
}

void Driver::on_restart(std::function<void(std::int64_t, double)> resume) {
  loop_->on_restart(std::move(resume));
}

bool Driver::check_only() const { return loop_->check_only(); }

LoopEnd Driver::loop(double dt, const Advance& advance) { return loop_->run_fixed(dt, advance); }

LoopEnd Driver::loop(const std::function<double()>& limit, const Advance& advance) {
  return loop_->run_within(limit, advance);
}

LoopEnd Driver::loop_with_retries(const std::function<double()>& next_dt, const Attempt& attempt) {
  return loop_->run_with_retries(next_dt, [&](const Steps& steps) {
    const double taken = attempt(steps);
    detail::require_same_on_all_ranks(runtime_.comm(), std::bit_cast<std::uint64_t>(taken),
                                      "the dt that a step took");
    return taken;
  });
}

LoopEnd Driver::solve_steady(const std::function<void()>& solve) { return loop_->run_steady(solve); }

}  // namespace ashlar
