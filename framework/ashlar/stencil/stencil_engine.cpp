#include "ashlar/stencil/stencil_engine.hpp"

#include <algorithm>
#include <chrono>

#include "ashlar/field/pending_fill.hpp"
#include "ashlar/kernel/reduce_ops.hpp"
#include "ashlar/kernel/streaming.hpp"
#include "ashlar/stencil/host_pass.hpp"
#include "ashlar/stencil/march_shape.hpp"
#include "ashlar/stencil/pass_items.hpp"
#include "ashlar/walls/wall_plan.hpp"

namespace ashlar::detail {
namespace {

MultiFab& checked(MultiFab& field, int ncomp, const char* what) {
  require(field.ncomp() == ncomp && field.type() == IndexType::cell(), "Stencil: the ", what, " must have ",
          ncomp, " component(s) on cells, and has ", field.ncomp(), " on ", field.type());
  return field;
}

void widen(MultiFab& field, const IntVect& nghost) {
  if (all_le(nghost, field.nghost())) return;
  MultiFab wider(field.layout(), field.ncomp(), max(nghost, field.nghost()));
  wider.copy_from(field);
  field = std::move(wider);
}

// The old storage goes before the second field comes, so there are never three.
MultiFab widen_and_pair(MultiFab& field, const IntVect& nghost) {
  widen(field, nghost);
  return {field.layout(), field.ncomp(), field.nghost()};
}

Box inside_walls(const Geometry& geom) {
  const auto beyond = [&](int axis) { return has_walls(geom, axis) ? 0 : 1 << 16; };
  return grow(geom.domain(), {beyond(0), beyond(1), beyond(2)});
}

// The part of `valid` whose `reach` meets none of `late`. What is left out is at least `rim` thick.
Box clear_of(const Box& valid, std::vector<Box> late, const IntVect& reach, const IntVect& rim) {
  // Faces first: backing away from one usually clears the edges and corners beside it.
  std::stable_sort(late.begin(), late.end(),
                   [](const Box& a, const Box& b) { return a.num_points() > b.num_points(); });
  IntVect lo = valid.lo();
  IntVect hi = valid.hi();
  for (const Box& ghosts : late) {
    for (int axis = 2; axis >= 0 && !intersect(grow(Box(lo, hi), reach), ghosts).empty(); --axis) {
      if (ghosts.hi()[axis] < valid.lo()[axis]) lo[axis] = valid.lo()[axis] + rim[axis];
      if (ghosts.lo()[axis] > valid.hi()[axis]) hi[axis] = valid.hi()[axis] - rim[axis];
    }
  }
  return {lo, hi};
}

}  // namespace

StencilEngine::StencilEngine(const StencilShape& shape, MultiFab& field, Walls walls,
                             std::optional<MultiFab> coefficients, const StencilOptions& options)
    : shape_(shape),
      field_(checked(field, shape.ncomp, "field")),
      walls_(std::move(walls)),
      choice_(choose_pass(shape, field.layout(), walls_, options)),
      // A CPU's MPI moves little while the rank computes, so there the extra launch only costs.
      overlap_(options.overlap.value_or(on_gpu()) && field.layout().comm().size() > 1),
      streams_(!stays_in_cache(shape, field.layout()) && streaming_pays()),
      next_(widen_and_pair(field, fill_for(choice_.steps).width)),
      coefficients_(std::move(coefficients)) {
  const Geometry& geom = walls_.geometry();
  require(field.layout().boxes().num_cells() == geom.domain().num_points(),
          "Stencil: the field's boxes must cover the domain, ", geom.domain());
  require(coefficients_ || shape.ncoef == 0, "Stencil: NCoef is ", shape.ncoef,
          ", and no coefficients were given");
  if (coefficients_) give_ghosts(*coefficients_);
  // Plans and wall values are made now, so that steps need not, and faults show before them.
  for (const int steps : {1, choice_.steps}) {
    field_.fill_boundary(geom, fill_for(steps));
    WallPlan::get(storage(field_), walls_, fill_for(steps))->prepare();
    work_for(steps);
  }
  if (choice_.steps > 1 && (has_walls(geom, 0) || has_walls(geom, 1) || has_walls(geom, 2))) {
    pass_walls_ = WallPlan::get(storage(field_), walls_, fill_for(choice_.steps));
    uniform_walls_ = pass_walls_->uniform_weights(shape.radius);
  }
}

void StencilEngine::give_ghosts(MultiFab& coefficients) const {
  storage(next_).require_alike(storage(checked(coefficients, shape_.ncoef, "coefficient field")), "Stencil");
  widen(coefficients, fill_for(choice_.steps).width);
  coefficients.fill_boundary(mirrors_, 0, fill_for(choice_.steps));
}

void StencilEngine::update_coefficients(const std::function<void(MultiFab&)>& update) {
  if (!coefficients_) throw Error("Stencil::update_coefficients: NCoef is 0, so there are none");
  update(*coefficients_);
  give_ghosts(*coefficients_);
}

FillOptions StencilEngine::fill_for(int steps) const {
  // A shortened pass shares the full one's plans.
  return {.width = walls_.geometry().reach(shape_.radius * (steps == 1 ? 1 : choice_.steps))};
}

bool StencilEngine::fills_walls(int steps) const { return !on_gpu() || steps == 1; }

WorkTable StencilEngine::cut(const std::vector<Region>& regions, int steps) {
  if (on_gpu()) {
    return steps == 1 ? WorkTable(regions)
                      : WorkTable(march_items(regions, shape_, steps, inside_walls(walls_.geometry())));
  }
  const std::vector<WorkItem> items = host_items(regions, shape_, steps, state().threads);
  reserve_host_scratch(scratch_, shape_, items, steps);
  return WorkTable(items);
}

const StencilEngine::Work& StencilEngine::work_for(int steps) {
  std::optional<Work>& work = work_[steps];
  if (work) return *work;
  const FieldShape& shape = storage(field_);
  const Geometry& geom = walls_.geometry();
  const IntVect reach = geom.reach(shape_.radius * steps);
  std::vector<std::vector<Box>> awaited(shape.num_local());
  const auto fill = fill_for(steps);
  for (const auto& [ghosts, local] : ghost_exchange(shape, geom, fill).late_regions()) {
    awaited[local].push_back(ghosts);
  }
  const IntVect rim =
      max(reach, on_gpu() && steps > 1 ? march_shape(shape_, steps).tile(shape_, steps) : IntVect(32, 4, 1));
  std::vector<Region> early;
  std::vector<Region> late;
  for (int local = 0; local < shape.num_local(); ++local) {
    std::vector<Box> rest = {shape.validbox(local)};
    if (overlap_) {
      if (fills_walls(steps)) {
        std::vector<Box> beyond = {grow(rest[0], reach)};
        subtract(beyond, inside_walls(geom));
        awaited[local].insert(awaited[local].end(), beyond.begin(), beyond.end());
      }
      const Box inner = clear_of(rest[0], awaited[local], reach, rim);
      if (!inner.empty()) early.push_back({inner, local});
      subtract(rest, inner);
    }
    for (const Box& box : rest) late.push_back({box, local});
  }
  return work.emplace(Work{cut(early, steps), cut(late, steps)});
}

void StencilEngine::compute_next(int steps, const Launcher& launcher, double time) {
  const Geometry& geom = walls_.geometry();
  const Work& work = work_for(steps);
  const FillOptions fill = fill_for(steps);
  Pass pass{.work = {},
            .from = storage(field_).table(),
            .to = storage(next_).table(),
            .coefficients = coefficients_ ? storage(*coefficients_).table() : nullptr,
            .walls = steps > 1 && pass_walls_ ? pass_walls_->segments() : nullptr,
            .varies = geom.reach(1),
            .inside = inside_walls(geom),
            .steps = steps,
            .uniform_walls = uniform_walls_.empty() ? nullptr : uniform_walls_.data(),
            .streams = streams_};
  const auto run = [&](const WorkTable& table) {
    pass.work = table.work();
    if (!table.empty()) launcher(pass, scratch_);
  };
  PendingFill<double> pending = fills_walls(steps) ? field_.start_fill_boundary(walls_, time, fill)
                                                   : field_.start_fill_boundary(geom, fill);
  run(work.early);
  pending.finish();
  run(work.late);
}

// Whether passes pay depends on the kernel's arithmetic and on the machine. The bits do not, so a clock may
// decide.
void StencilEngine::hold_trial(const Launcher& launcher) {
  using Clock = std::chrono::steady_clock;
  const auto seconds_a_step = [&](int steps) {
    double least = Min::identity<double>;
    for (int attempt = 0; attempt < 3; ++attempt) {
      synchronize();
      const Clock::time_point start = Clock::now();
      compute_next(steps, launcher, 0);
      synchronize();
      const std::chrono::duration<double> taken = Clock::now() - start;
      least = std::min(least, field_.layout().comm().all_reduce(taken.count(), Max{}));
    }
    return least / steps;
  };
  choice_.on_trial = false;
  const double single = seconds_a_step(1);
  if (1.05 * single < seconds_a_step(choice_.steps)) choice_ = {1, "single steps were faster when timed"};
}

void StencilEngine::advance(std::int64_t steps, const Launcher& launcher, const StepTimes& time_at) {
  require(steps >= 0, "Stencil::advance: the number of steps must not be negative, and is ", steps);
  storage(next_).require_alike(storage(checked(field_, shape_.ncomp, "field")), "Stencil::advance");
  widen(field_, next_.nghost());
  widen(next_, field_.nghost());
  if (const auto plan = WallPlan::get(storage(field_), walls_, fill_for(1)); plan->varies_in_time()) {
    require(time_at != nullptr, "Stencil::advance: a wall varies in time, so it needs each step's time");
    plan->update(time_at(0));
  }
  if (choice_.on_trial) hold_trial(launcher);
  for (std::int64_t done = 0; done < steps;) {
    const int count = static_cast<int>(std::min<std::int64_t>(choice_.steps, steps - done));
    compute_next(count, launcher, time_at ? time_at(done) : 0);
    std::swap(field_, next_);
    done += count;
  }
}

}  // namespace ashlar::detail
