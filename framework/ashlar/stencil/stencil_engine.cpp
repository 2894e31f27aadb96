#include "ashlar/stencil/stencil_engine.hpp"

#include <algorithm>
#include <chrono>

#include "ashlar/field/pending_fill.hpp"
#include "ashlar/kernel/reduce_ops.hpp"
#include "ashlar/kernel/streaming.hpp"
#include "ashlar/stencil/host_pass.hpp"
#include "ashlar/stencil/step_exchange.hpp"
#include "ashlar/walls/wall_plan.hpp"

namespace ashlar::detail {
namespace {

MultiFab& checked(MultiFab& field, int ncomp) {
  require_stencil_field(field, field.layout(), ncomp, IndexType::cell(), "field");
  return field;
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
      field_(checked(field, shape.ncomp)),
      walls_(std::move(walls)),
      choice_(choose_pass(shape, field.layout(), walls_, options)),
      // A CPU's MPI moves little while the rank computes, so there the extra launch only costs.
      overlap_(options.overlap.value_or(on_gpu()) && field.layout().comm().size() > 1),
      streams_(!stays_in_cache(shape, field.layout()) && streaming_pays()),
      next_(widen_and_pair(field, fill_for(choice_.steps).width)),
      coefficients_(shape, field.layout(), walls_.geometry(), fill_for(choice_.steps).width,
                    std::move(coefficients)) {
  const Geometry& geom = walls_.geometry();
  require(field.layout().boxes().num_cells() == geom.domain().num_points(),
          "Stencil: the field's boxes must cover the domain, ", geom.domain());
  // Plans and wall values are made now, so that steps need not, and faults show before them.
  step_walls_ = WallPlan::get(storage(field_), walls_, fill_for(1));
  step_walls_->prepare();
  plan_step_exchange();
  if (choice_.steps > 1 && (has_walls(geom, 0) || has_walls(geom, 1) || has_walls(geom, 2)))
    pass_walls_.emplace(storage(field_), walls_, shape.radius, choice_.steps);
  for (const int steps : {1, choice_.steps}) {
    field_.fill_boundary(geom, fill_for(steps));
    work_for(steps);
  }
}

// A CPU copies the sides as fast after the step as within it. So does a GPU, if the boxes are large. It has
// no kernel for this where x is flat.
void StencilEngine::plan_step_exchange() {
  const BoxArray& boxes = field_.layout().boxes();
  if (!on_gpu() || walls_.geometry().is_flat(0) ||
      boxes.num_cells() / boxes.size() > std::int64_t{128} * 128 * 128)
    return;
  if (step_exchange_ && step_exchange_->targets().nghost == field_.nghost()) return;
  step_exchange_ = std::make_shared<StepExchange>(storage(field_), walls_.geometry(), fill_for(1).width);
}

FillOptions StencilEngine::fill_for(int steps) const {
  // A shortened pass shares the full one's plans.
  return {.width = walls_.geometry().reach(shape_.radius * (steps == 1 ? 1 : choice_.steps))};
}

bool StencilEngine::fills_walls(int steps) const { return !on_gpu() || steps == 1; }

PassItems StencilEngine::cut(const std::vector<Region>& regions, int steps) {
  if (on_gpu()) {
    if (steps == 1) return {WorkTable(regions)};
    const Geometry& geom = walls_.geometry();
    return march_items(regions, march_shape(shape_, steps, span_of(geom.reach(1))), inside_walls(geom),
                       pass_walls_ ? pass_walls_->first().varying_sides() : 0);
  }
  const std::vector<WorkItem> items = host_items(regions, shape_, steps, state().threads);
  reserve_host_scratch(scratch_, shape_, items, steps);
  return {WorkTable(items)};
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
  const MarchShape march = march_shape(shape_, steps, span_of(geom.reach(1)));
  const IntVect rim =
      max(reach, on_gpu() && steps > 1 ? turned(march.span, march.tile()) : IntVect(32, 4, 1));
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

Pass StencilEngine::describe(int steps, const StepTimes& time_at) {
  const Geometry& geom = walls_.geometry();
  Pass pass{.work = {},
            .from = storage(field_).table(),
            .to = storage(next_).table(),
            .varies = geom.reach(1),
            .inside = inside_walls(geom),
            .cells = {geom.domain(), min(Periodicity(geom).period(), 1)},
            .steps = steps,
            .streams = streams_};
  coefficients_.describe(pass);
  for (int step = 0; step < steps; ++step) pass.times[step] = time_at(step);
  if (steps > 1 && pass_walls_) pass_walls_->update(pass);
  return pass;
}

void StencilEngine::compute_next(Pass pass, const Launcher& launcher, Chain chain) {
  const Storage<double>& field = storage(field_);
  const Work& work = work_for(pass.steps);
  if (chain.leads && step_exchange_) pass.ghost_targets = step_exchange_->targets();
  const auto run = [&](const PassItems& items) {
    pass.work = items.table.work();
    pass.items_at_varying_walls = items.at_varying_walls;
    if (!items.table.empty()) launcher(pass, scratch_);
  };
  if (chain.follows && step_exchange_) {
    const Ends<double> ends{field.table(), field.table(), 0, 0, field.ncomp};
    Exchange::UnderWay messages = step_exchange_->rest().start(ends);
    run(work.early);
    step_exchange_->rest().finish(ends, std::move(messages));
  } else {
    PendingFill<double> pending = field_.start_fill_boundary(walls_.geometry(), fill_for(pass.steps));
    run(work.early);
    pending.finish();
  }
  if (pass.steps == 1) {
    step_walls_->fill(field, pass.times[0]);
  } else if (pass_walls_ && fills_walls(pass.steps)) {
    pass_walls_->first().fill(field, pass.times[0]);
  }
  run(work.late);
}

// Whether passes pay depends on the kernel's arithmetic and on the machine. The bits do not, so a clock may
// decide.
void StencilEngine::hold_trial(const Launcher& launcher, double time) {
  using Clock = std::chrono::steady_clock;
  const auto seconds_a_step = [&](int steps) {
    double least = Min::identity<double>;
    for (int attempt = 0; attempt < 3; ++attempt) {
      const Pass pass = describe(steps, [time](std::int64_t) { return time; });
      synchronize();
      const Clock::time_point start = Clock::now();
      compute_next(pass, launcher, {.follows = steps == 1 && attempt > 0, .leads = steps == 1});
      synchronize();
      const std::chrono::duration<double> taken = Clock::now() - start;
      least = std::min(least, field_.layout().comm().all_reduce(taken.count(), Max{}));
    }
    return least / steps;
  };
  choice_.on_trial = false;
  const double single = seconds_a_step(1);
  if (1.05 * single >= seconds_a_step(choice_.steps)) return;
  choice_ = {1, "single steps were faster when timed"};
  pass_walls_.reset();
}

void StencilEngine::advance(std::int64_t steps, const Launcher& launcher, const StepTimes& time_at) {
  require(steps >= 0, "Stencil::advance: the number of steps must not be negative, and is ", steps);
  require_stencil_field(field_, next_.layout(), shape_.ncomp, IndexType::cell(), "field");
  widen(field_, next_.nghost());
  widen(next_, field_.nghost());
  plan_step_exchange();
  const auto time_of = [&](std::int64_t step) {
    return time_at ? time_at(step) : std::numeric_limits<double>::quiet_NaN();
  };
  if (step_walls_->varies_in_time()) {
    require(time_at != nullptr, "Stencil::advance: a wall varies in time, so it needs each step's time");
    if (steps == 0) step_walls_->update(time_at(0));
  }
  if (choice_.on_trial) hold_trial(launcher, time_of(0));
  const bool is_chained = choice_.steps == 1;
  for (std::int64_t done = 0; done < steps;) {
    const int count = static_cast<int>(std::min<std::int64_t>(choice_.steps, steps - done));
    compute_next(describe(count, [&](std::int64_t step) { return time_of(done + step); }), launcher,
                 {.follows = is_chained && done > 0, .leads = is_chained && done + 1 < steps});
    std::swap(field_, next_);
    done += count;
  }
}

}  // namespace ashlar::detail
