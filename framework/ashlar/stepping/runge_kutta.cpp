#include "ashlar/stepping/runge_kutta.hpp"

#include <algorithm>

#include "ashlar/field/fused.hpp"
#include "ashlar/field/uncovered_ghosts.hpp"
#include "ashlar/walls/wall_plan.hpp"

namespace ashlar {
namespace {

void copy_with_ghosts(MultiFab& to, const MultiFab& from) {
  for (int n = 0; n < to.ncomp(); ++n)
    ParallelFor(std::tie(to, from), Grow{to.nghost()}, detail::CopyUnwatched{n}, "ashlar::runge_kutta_copy");
}

}  // namespace

// Each row is the form, time, weight, dt, share and is_last.
std::vector<detail::RungeKuttaStage> detail::stages_of(RungeKutta::Method method, double time, double dt) {
  using Form = RungeKuttaStage::Form;
  if (method == RungeKutta::Method::rk4) {
    return {{Form::first, time, dt / 6, dt / 2},
            {Form::rk4_middle, time + dt / 2, dt / 3, dt / 2},
            {Form::rk4_middle, time + dt / 2, dt / 3, dt},
            {Form::rk4_last, time + dt, dt / 6, dt / 6, 1, true}};
  }
  if (method == RungeKutta::Method::ssp3) {
    return {{Form::first, time, dt / 6, dt},
            {Form::ssp, time + dt, dt / 6, dt, 0.25},
            {Form::ssp, time + dt / 2, 2 * dt / 3, dt, 2.0 / 3, true}};
  }
  return {{Form::first, time, dt / 2, dt}, {Form::ssp, time + dt, dt / 2, dt, 0.5, true}};
}

RungeKutta::RungeKutta(const std::vector<Field>& fields, Method method) : method_(method) {
  detail::require(!fields.empty(), "RungeKutta: the list of fields is empty");
  for (const Field& each : fields) {
    const auto is_this = [&](const Field& other) { return &other.field == &each.field; };
    detail::require(std::count_if(fields.begin(), fields.end(), is_this) == 1, "RungeKutta: field ",
                    parts_.size(), " is in the list more than once");
    detail::require(each.field.layout().comm() == fields[0].field.layout().comm(),
                    "RungeKutta: fields 0 and ", parts_.size(), " have different Comms");
    parts_.push_back({{each.field, method == Method::rk4}, each.walls, each.fill});
    // Plans are made now, and a wall with no condition shows before the first step.
    MultiFab& between = parts_.back().work.between();
    between.fill_boundary(each.walls.geometry(), each.fill);
    detail::WallPlan::get(detail::storage(between), each.walls, each.fill)->prepare();
  }
}

detail::StageFields& RungeKutta::work_for(const MultiFab& field) {
  for (Part& part : parts_) {
    if (&part.work.field() == &field) return part.work;
  }
  throw Error("RungeKutta::Stage: value and rate take one of the fields that the RungeKutta was made with");
}

const MultiFab& RungeKutta::only_field() const {
  detail::require(parts_.size() == 1, "RungeKutta::step: there are ", parts_.size(),
                  " fields, so the right-hand side must take a const RungeKutta::Stage&");
  return parts_[0].work.field();
}

void RungeKutta::require_same_shapes() {
  for (Part& part : parts_) {
    const detail::FieldShape& now = detail::storage(part.work.field());
    const detail::FieldShape& then = detail::storage(part.work.between());
    detail::require(now.layout == then.layout && now.type == then.type && now.ncomp == then.ncomp &&
                        now.nghost == then.nghost,
                    "RungeKutta::step: a field's layout, centring, components or ghosts have changed since "
                    "the RungeKutta was made; make a new one");
  }
}

void RungeKutta::take_stages(double time, double dt, const std::function<void(const Stage&)>& rhs) {
  require_same_shapes();
  for (const detail::RungeKuttaStage& stage : detail::stages_of(method_, time, dt)) {
    for (Part& part : parts_) part.work.input(stage).fill_boundary(part.walls, stage.time, part.fill);
    rhs(Stage(*this, stage));
    for (Part& part : parts_) {
      if (stage.form == detail::RungeKuttaStage::Form::first)
        detail::copy_uncovered_ghosts(part.work.between(), part.work.field(), part.walls.geometry());
      part.work.combine(stage);
    }
  }
  for (const Part& part : parts_) {
    const detail::Storage<double>& field = detail::storage(part.work.field());
    detail::WallPlan::get(field, part.walls, part.fill)->set_wall_points(field, time + dt);
  }
}

// Even the first stage's fill changes valid points, on walls and where boxes share them, so the copy is
// taken before it. Putting it back needs no other rank, which matters where only one has thrown.
bool RungeKutta::keep_if(const std::function<bool()>& attempt) {
  require_same_shapes();
  for (Part& part : parts_) {
    const MultiFab& field = part.work.field();
    if (!part.saved) part.saved.emplace(field.layout(), field.ncomp(), field.nghost(), field.type());
    copy_with_ghosts(*part.saved, field);
  }
  const auto restore = [this] {
    for (const Part& part : parts_) copy_with_ghosts(part.work.field(), *part.saved);
  };
  try {
    if (parts_[0].work.field().layout().comm().all_reduce(attempt() ? 1 : 0, Min{}) == 1) return true;
  } catch (...) {
    restore();
    throw;
  }
  restore();
  return false;
}

}  // namespace ashlar
