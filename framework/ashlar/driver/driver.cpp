#include "ashlar/driver/driver.hpp"

#include <cstdio>

#include "ashlar/driver/grid_inputs.hpp"
#include "ashlar/driver/progress.hpp"
#include "ashlar/driver/time_loop.hpp"
#include "ashlar/runtime/run.hpp"

namespace ashlar {
namespace {

Inputs agreed_by_all(Inputs inputs, bool check_only, const Comm& comm) {
  const std::string all = detail::cat(check_only, inputs.resolved());
  detail::require_same_on_all_ranks(comm, std::hash<std::string>()(all), "their command lines");
  return inputs;
}

}  // namespace

Driver::Driver(Runtime& runtime, Inputs inputs, bool check_only)
    : runtime_(runtime),
      inputs_(agreed_by_all(std::move(inputs), check_only, runtime.comm())),
      geom_(detail::read_geometry(inputs_)),
      layout_(detail::read_layout(inputs_, geom_.domain(), runtime)),
      loop_(std::make_unique<detail::TimeLoop>(inputs_, geom_, layout_, check_only)) {
  const InputValue steps = inputs_["run.steps_per_pass"];
  const InputValue overlap = inputs_["run.overlap"];
  if (!steps.is("auto")) stencil_options_.steps_per_pass = static_cast<int>(steps.integer(1, 1 << 30));
  if (!overlap.is("auto")) stencil_options_.overlap = overlap.boolean();
  stencil_options_.detail_origin = steps.place();
}

Driver::~Driver() = default;

Walls Driver::walls(int ncomp, const std::vector<WallWord>& words) const {
  Walls walls(geom_);
  for (int axis = 0; axis < 3; ++axis)
    read_walls(walls, axis, inputs_[detail::cat("boundary.", detail::axis_name(axis))], ncomp, words);
  for (int n = 0; n < 6 * ncomp && runtime_.comm().rank() == 0; ++n) {
    const Wall* wall = walls.find(n % 3, static_cast<Side>(n / 3 % 2), n / 6);
    const auto* robin =
        wall != nullptr ? std::get_if<detail::RobinWall>(&detail::Access::data(*wall)) : nullptr;
    if (robin == nullptr || robin->a.varies_in_space() || robin->b.varies_in_space() ||
        !(robin->a({}, 0) * robin->b({}, 0) < 0))
      continue;
    std::fprintf(
        stderr,
        "warning: %s: a and b differ in sign, so this wall feeds growth; n points out on both sides\n",
        robin->a.name().c_str());
    break;
  }
  return walls;
}

double Driver::time_step(double limit) const { return loop_->times().step_within(limit); }

void Driver::say(const std::string& line) const { detail::say(runtime_.comm(), line); }

void Driver::add_named_state(NamedField field) { loop_->outputs().add_state(std::move(field)); }

void Driver::add_derived(std::vector<std::string> names, std::function<void(MultiFab&, double)> fill) {
  loop_->outputs().add_derived(std::move(names), std::move(fill));
}

void Driver::add_history(std::string name, std::function<double(double)> value) {
  loop_->outputs().add_column(std::move(name), std::move(value));
}

void Driver::on_restart(std::function<void(std::int64_t, double)> resume) {
  loop_->on_restart(std::move(resume));
}

bool Driver::check_only() const { return loop_->check_only(); }

LoopEnd Driver::loop(double dt, const Advance& advance) {
  loop_->run_fixed(dt, advance);
  return loop_->end();
}

LoopEnd Driver::loop(const std::function<double()>& limit, const Advance& advance) {
  loop_->run_adaptive(limit, advance);
  return loop_->end();
}

LoopEnd Driver::solve_steady(const std::function<void()>& solve) {
  loop_->run_steady(solve);
  return loop_->end();
}

}  // namespace ashlar
