#include "ashlar/finite_volume/flux_engine.hpp"

#include <bit>
#include <cmath>

#include "ashlar/amr/field_level.hpp"
#include "ashlar/field/pending_fill.hpp"
#include "ashlar/field/reductions.hpp"
#include "ashlar/field/sites.hpp"
#include "ashlar/finite_volume/flux_tiles.hpp"
#include "ashlar/stepping/runge_kutta.hpp"
#include "ashlar/walls/wall_plan.hpp"

namespace ashlar::detail {
namespace {

using Method = FiniteVolumeOptions::Method;

std::vector<RungeKuttaStage> flux_stages(Method method, double time, double dt) {
  if (method == Method::hancock) return {{RungeKuttaStage::Form::first, time + dt / 2, dt, dt, 1, true}};
  return stages_of(method == Method::ssp2 ? RungeKutta::Method::ssp2 : RungeKutta::Method::ssp3, time, dt);
}

IntVect ghosts_needed(const LawShape& law, Method method, const Geometry& geom) {
  return geom.reach(std::max(2, law.reach + (method == Method::hancock && law.predicts_by_fluxes ? 1 : 0)));
}

void require_a_state(const MultiFab& state, const LawShape& law, const Geometry& geom) {
  require(state.type() == IndexType::cell() && state.ncomp() == law.ncomp, "FiniteVolume: the law needs ",
          law.ncomp, " component(s) on cells, and the field has ", state.ncomp(), " on ", state.type());
  storage(state).require_within(geom.domain());
  for (int axis = law.naxes; axis < 3; ++axis) {
    if (geom.is_flat(axis)) continue;
    throw InputError(cat("this conservation law has no flux along ", axis_name(axis),
                         ", so the grid must be one cell long there, and it has ",
                         geom.domain().size()[axis]));
  }
}

}  // namespace

FluxEngine::FluxEngine(MultiFab& state, Walls walls, std::shared_ptr<const LawKernels> kernels,
                       FiniteVolumeOptions options, LevelCoupling coupling)
    : state_(state),
      walls_(std::move(walls)),
      kernels_(std::move(kernels)),
      options_(std::move(options)),
      coupling_(std::move(coupling)),
      traits_(traits_of(walls_, kernels_->shape().ncomp)),
      ghosts_(ghosts_needed(kernels_->shape(), options_.method, walls_.geometry())) {
  if (!coupling_.fill) {
    make_room();
    release_memory();  // There is room, and the first step takes it.
    WallPlan::get(storage(state_), walls_, {.width = ghosts_})->prepare();
  }
  if (on_gpu()) return;
  const std::size_t rows = std::size_t{host_scratch_rows} * detail::state().threads;
  host_scratch_ = {rows * state.ncomp() * host_row_pitch, "ashlar::flux_scratch"};
}

// A step that is refused must not have added to the fluxes on a level's edge, so the walls are minded first.
std::unique_ptr<FluxEngine> FluxEngine::for_level(MultiFab& state, const Geometry& geom,
                                                  LevelCoupling coupling) const {
  FiniteVolumeOptions options = options_;
  options.walls_limit_every_step = true;
  return std::make_unique<FluxEngine>(state, on_geometry(walls_, geom), kernels_, options,
                                      std::move(coupling));
}

// The caller may have given the state another layout since the last call.
void FluxEngine::shape_state() {
  const Geometry& geom = walls_.geometry();
  require_a_state(state_, kernels_->shape(), geom);
  require(coupling_.fill || state_.layout().boxes().num_cells() == geom.domain().num_points(),
          "FiniteVolume: the field's boxes must cover the domain");
  const IntVect nghost = max(ghosts_, state_.nghost() * geom.reach(1));  // Rows must be contiguous.
  if (!work_.empty() && (work_[0].layout() != state_.layout() || work_[0].nghost() != nghost)) work_.clear();
  if (nghost == state_.nghost()) return;
  MultiFab reshaped(state_.layout(), state_.ncomp(), nghost);
  reshaped.copy_from(state_);
  state_ = std::move(reshaped);
}

void FluxEngine::make_room() {
  shape_state();
  while (work_.size() < (options_.method == Method::hancock ? 1U : 2U)) {
    work_.push_back(coupling_.saves_edges ? level_field(state_.layout(), state_)
                                          : MultiFab(state_.layout(), state_.ncomp(), state_.nghost()));
  }
}

unsigned FluxEngine::axes_mask() const {
  const IntVect varies = walls_.geometry().reach(1);
  return varies[0] + 2 * varies[1] + 4 * varies[2];
}

void FluxEngine::plan() const {
  flux_tiles(storage(state_), Axes::of(axes_mask()));
  ghost_exchange(storage(state_), walls_.geometry(), {.width = ghosts_});
  WallPlan::get(storage(state_), walls_, {.width = ghosts_});
}

FluxPass FluxEngine::pass_for(const RungeKuttaStage& stage, double end_time) const {
  const Geometry& geom = walls_.geometry();
  RealVect over_dx;
  for (int axis = 0; axis < 3; ++axis) over_dx[axis] = geom.is_flat(axis) ? 0 : 1 / geom.cell_size()[axis];
  return {.setting = {geom, over_dx, stage.time, kernels_->shape().reach},
          .stage = stage,
          .end_time = end_time,
          .is_hancock = options_.method == Method::hancock,
          .saves_edges = coupling_.saves_edges,
          .walls = traits_.view,
          .work = {}};
}

// Limiters keep their bounds in a forward-Euler stage only up to a Courant number of 1/2.
double FluxEngine::limit_for(double rate) const {
  constexpr double too_slow = 0x1p-1024;  // to have a finite reciprocal
  if (rate <= too_slow) return std::numeric_limits<double>::infinity();
  return options_.method == Method::hancock ? 1 / rate : 1 / rate / 2;
}

std::string FluxEngine::describe(const MultiFab& field, const Site& site) const {
  const NoTraps no_traps;
  const std::vector<double> primitive = kernels_->primitive(
      read_sites(storage(field), std::span(&site, 1), Components::range(0, field.ncomp())));
  if (options_.describe_state) return options_.describe_state(primitive);
  std::string values;
  for (const double value : primitive) values += cat(values.empty() ? "" : ", ", value);
  return cat("the state (", values, ") is not admissible, or has no finite wave speed");
}

std::string FluxEngine::first_hopeless(const MultiFab& result, const FabArray<int>& marks) const {
  const IntVect cell = max_location(marks).index;
  return cat("at cell ", cell, ", position ", walls_.geometry().position(cell), ", ",
             describe(result, owner_site(storage(result), cell, 0)));
}

std::optional<double> FluxEngine::limit_if_admissible(double time) {
  shape_state();
  const NoTraps no_traps;
  const double rate =
      state_.layout().comm().all_reduce(kernels_->greatest_rate(pass_at(time), state_), Max{});
  if (rate == inadmissible_rate) return std::nullopt;
  return options_.walls_limit_every_step ? std::min(limit_for(rate), wall_limit(time)) : limit_for(rate);
}

double FluxEngine::stability_limit(double time) {
  if (const auto limit = limit_if_admissible(time)) return *limit;
  auto marks = FabArray<int>::scratch(state_.layout(), 1, 0);
  marks.set(first_order);  // so that any fault is final
  kernels_->mark(pass_at(time), state_, marks);
  throw Error(cat("at time ", time, " and ", first_hopeless(state_, marks)));
}

double FluxEngine::wall_limit(double time) {
  if (!traits_.any) return std::numeric_limits<double>::infinity();
  const Geometry& geom = walls_.geometry();
  const Storage<double>& field = storage(state_);
  const auto plan = WallPlan::get(field, walls_, {.faces_only = true, .width = geom.reach(1)});
  plan->fill(field, time);
  FluxPass pass = pass_at(time);
  pass.from = field.table();
  pass.walls.segments = plan->segments();
  const auto rate_of = [&](const WorkTable& ghosts) { return kernels_->wall_rate(pass, ghosts.work()); };
  const double rate = state_.layout().comm().all_reduce(rate_of(wall_ghost_table(field, geom)), Max{});
  if (rate < inadmissible_rate) return limit_for(rate);

  const Site ghost = first_wall_ghost(field, geom, [&](const std::vector<Region>& some) {
    return rate_of(WorkTable(some)) == inadmissible_rate;
  });
  throw InputError(cat("at time ", time, " and in the ghost beyond ", wall_of_ghost(geom, ghost.index), ", ",
                       describe(state_, ghost), "; correct that wall's condition"));
}

// The limit itself passes, as it does in time.dt.
std::optional<double> FluxEngine::shorter_limit(double dt, double wall_time) {
  const double limit = wall_limit(wall_time);
  return dt > limit * (1 + 1e-13) ? std::optional(limit) : std::nullopt;
}

double FluxEngine::take_stage(FluxPass pass) {
  const unsigned mask = axes_mask();
  if (mask == 0) return inadmissible_rate;  // A lone cell has no rows to sweep, and the fallback takes it.
  begin_sweep(state_.layout());
  std::uint64_t bits = 0;
  greatest_rate_.upload(std::span(&bits, 1));
  pass.work = flux_tiles(storage(state_), Axes::of(mask)).work();
  pass.greatest_rate = greatest_rate_.data();
  kernels_->take_stage(pass, mask, host_scratch_.data());
  if (coupling_.meanwhile) coupling_.meanwhile();
  copy_to_host(&bits, greatest_rate_.data(), sizeof(bits));
  return state_.layout().comm().all_reduce(std::bit_cast<double>(bits), Max{});
}

// Marks only spread, and each round reads those of the last, so the result does not depend on the boxes.
double FluxEngine::fall_back(const FluxPass& pass, const MultiFab& result, FabArray<int>& marks) {
  const Geometry& geom = walls_.geometry();
  marks.set(unmarked);
  if (geom.reach(1) == 0) kernels_->retake_stage(pass, marks);
  for (;;) {
    const double rate = state_.layout().comm().all_reduce(kernels_->mark(pass, result, marks), Max{});
    if (rate < inadmissible_rate) return rate;
    if (std::isnan(rate)) {
      throw Error(cat("in the step to time ", pass.end_time, ", even with first-order fluxes: ",
                      first_hopeless(result, marks), "; try shorter steps, as by a lower time.cfl"));
    }
    marks.fill_boundary(geom, {.faces_only = true});
    kernels_->retake_stage(pass, marks);
  }
}

FluxEngine::StepOutcome FluxEngine::step(double time, double dt, double end_time, bool may_refuse) {
  require(std::isfinite(dt) && dt >= 0, "FiniteVolume::step: dt must be finite and not negative, and is ",
          dt);
  make_room();
  const bool minds_walls = options_.walls_limit_every_step;
  if (may_refuse && minds_walls && traits_.vary_in_time) {
    for (const double later : {time + dt / 2, end_time}) {
      if (const auto limit = shorter_limit(dt, later)) return {false, *limit};
    }
  }
  const FillOptions fill{.width = ghosts_};
  MultiFab* from = &state_;
  double rate = 0;
  std::size_t count = 0;
  for (const RungeKuttaStage& stage : flux_stages(options_.method, time, dt)) {
    // Hancock's half step carries ghosts to the middle by their slopes, and fixed ones have none.
    const double wall_time = options_.method == Method::hancock && !traits_.fixes_ghosts ? time : stage.time;
    if (coupling_.fill) {
      coupling_.fill(*from, count == 0 ? time : stage.time, wall_time);
    } else {
      from->fill_boundary(walls_, wall_time, fill);
    }
    previous_ = count++ % work_.size();
    MultiFab& to = work_[previous_];
    FluxPass pass = pass_for(stage, end_time);
    pass.walls.segments = WallPlan::get(storage(*from), walls_, fill)->segments();
    pass.start = storage(state_).table();
    pass.from = storage(*from).table();
    pass.to = storage(to).table();
    rate = take_stage(pass);
    std::optional<FabArray<int>> marks;
    if (rate == inadmissible_rate) {
      if (const auto limit = may_refuse && !minds_walls ? shorter_limit(dt, wall_time) : std::nullopt)
        return {false, *limit};
      marks = FabArray<int>::scratch(state_.layout(), 1, walls_.geometry().reach(1));
      rate = fall_back(pass, to, *marks);
    }
    if (coupling_.after_stage) coupling_.after_stage(pass, to, marks ? &*marks : nullptr);
    from = &to;
  }
  std::swap(state_, *from);
  return {true, minds_walls ? std::min(limit_for(rate), wall_limit(end_time)) : limit_for(rate)};
}

}  // namespace ashlar::detail
