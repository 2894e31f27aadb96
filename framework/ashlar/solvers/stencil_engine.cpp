#include "ashlar/solvers/stencil_engine.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "ashlar/field/pending_fill.hpp"
#include "ashlar/field/wall_plan.hpp"
#include "ashlar/solvers/gpu_march.hpp"
#include "ashlar/solvers/host_pass.hpp"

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

IntVect has_walls(const Geometry& geom) {
  const auto along = [&](int axis) { return geom.is_periodic(axis) || geom.is_flat(axis) ? 0 : 1; };
  return {along(0), along(1), along(2)};
}

Box inside_walls(const Geometry& geom) { return grow(geom.domain(), (1 - has_walls(geom)) * (1 << 16)); }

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
      overlap_(options.overlap.value_or(on_gpu) && field.layout().comm().size() > 1),
      next_(widen_and_pair(field, fill_for(choice_.steps).width)),
      coefficients_(std::move(coefficients)) {
  require(coefficients_ || shape.ncoef == 0, "Stencil: NCoef is ", shape.ncoef,
          ", and no coefficients were given");
  if (coefficients_) {
    storage(field_).require_alike(storage(checked(*coefficients_, shape.ncoef, "coefficient field")),
                                  "Stencil");
    widen(*coefficients_, fill_for(choice_.steps).width);
    coefficients_->fill_boundary(Walls(walls_.geometry()).set(Wall::even()), 0, fill_for(choice_.steps));
  }
  // Plans, wall values and message buffers are made now, so that steps need not, and faults show before them.
  for (const int steps : {1, choice_.steps}) {
    field_.fill_boundary(walls_, 0, fill_for(steps));
    work_for(steps);
  }
}

FillOptions StencilEngine::fill_for(int steps) const {
  // A shortened pass shares the full one's plans.
  return {.width = walls_.geometry().reach(shape_.radius * (steps == 1 ? 1 : choice_.steps))};
}

bool StencilEngine::fills_walls(int steps) const { return !on_gpu || steps == 1; }

WorkTable StencilEngine::cut(const std::vector<Region>& regions, int steps) {
  if (on_gpu && steps == 1) return WorkTable(regions);
  std::vector<WorkItem> items;
  const auto add = [&items](const std::vector<Box>& pieces, int id) {
    for (const Box& piece : pieces) items.push_back({.lo = piece.lo(), .id = id, .size = piece.size()});
  };
  if (on_gpu) {
    const char* v = std::getenv("TZ_");
    const IntVect tile = march_shape(shape_, steps).tile(shape_, steps).with(2, v ? std::atoi(v) : 128);
    for (const auto& [box, id] : regions) {
      for (const Box& slab : split_evenly(box, {1, 1, ceil_div(box.size()[2], tile[2])}))
        add(split_by_size(slab, tile), id);
    }
    return WorkTable(items);
  }
  // A few large boxes are cut into slabs along their last axis, so that every thread has the same work.
  const int threads = state().threads;
  const int count = static_cast<int>(regions.size());
  const int slabs = count >= 16 * threads ? 1 : threads / std::gcd(count, threads);
  for (const auto& [box, id] : regions) {
    const IntVect tile = host_tile(shape_, box.size(), steps);
    const IntVect tiles = ceil_div(box.size(), tile);
    IntVect cuts = 1;
    for (int left = slabs, factor = 2; left > 1;) {
      if (left % factor != 0) {
        ++factor;
        continue;
      }
      const IntVect size = ceil_div(box.size(), cuts);
      const int axis = size[2] >= factor && (size[2] >= 32 * factor || size[2] >= size[1]) ? 2
                       : size[1] >= factor                                                 ? 1
                                                                                           : 0;
      cuts[axis] *= factor;
      left /= factor;
    }
    (void)tiles;
    for (const Box& slab : split_evenly(box, min(cuts, box.size()))) {
      add(split_evenly(slab, ceil_div(ceil_div(box.size(), cuts), tile)), id);
    }
    const std::size_t needed = threads * host_scratch_size(shape_, min(tile, box.size()), steps);
    if (scratch_.size() < needed) scratch_ = {needed, "ashlar::stencil_scratch"};
  }
  return WorkTable(items);
}

const StencilEngine::Work& StencilEngine::work_for(int steps) {
  std::optional<Work>& work = work_[steps];
  if (work) return *work;
  const FieldShape& shape = storage(field_);
  const Geometry& geom = walls_.geometry();
  const IntVect reach = geom.reach(shape_.radius * steps);
  std::vector<std::vector<Box>> awaited(shape.num_local());
  for (const auto& [ghosts, local] : ghost_exchange(shape, geom, fill_for(steps)).late_regions()) {
    awaited[local].push_back(ghosts);
  }
  const IntVect rim =
      max(reach, on_gpu && steps > 1 ? march_shape(shape_, steps).tile(shape_, steps) : IntVect(32, 4, 1));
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

void StencilEngine::take_pass(int steps, const Launcher& launcher, double time) {
  const Geometry& geom = walls_.geometry();
  const Work& work = work_for(steps);
  const FillOptions fill = fill_for(steps);
  const WallSegment* walls = nullptr;
  if (steps > 1 && has_walls(geom) != 0) {
    const auto plan = WallPlan::get(storage(field_), walls_, fill);
    plan->update(time);
    walls = plan->segments();
  }
  const auto run = [&](const WorkTable& table) {
    if (table.empty()) return;
    launcher({table.work(), storage(field_).table(), storage(next_).table(),
              coefficients_ ? storage(*coefficients_).table() : nullptr, walls, geom.reach(1),
              inside_walls(geom), steps},
             scratch_);
  };
  PendingFill<double> pending = fills_walls(steps) ? field_.start_fill_boundary(walls_, time, fill)
                                                   : field_.start_fill_boundary(geom, fill);
  run(work.early);
  pending.finish();
  run(work.late);
  std::swap(field_, next_);
}

void StencilEngine::advance(std::int64_t steps, const Launcher& launcher,
                            const std::function<double(std::int64_t)>& time_at) {
  require(steps >= 0, "Stencil::advance: the number of steps must not be negative, and is ", steps);
  storage(next_).require_alike(storage(checked(field_, shape_.ncomp, "field")), "Stencil::advance");
  widen(field_, next_.nghost());
  require(time_at || !WallPlan::get(storage(field_), walls_, fill_for(1))->varies_in_time(),
          "Stencil::advance: a wall varies in time, so it needs each step's time");
  for (std::int64_t done = 0; done < steps;) {
    const int count = static_cast<int>(std::min<std::int64_t>(choice_.steps, steps - done));
    take_pass(count, launcher, time_at ? time_at(done) : 0);
    done += count;
  }
}

}  // namespace ashlar::detail
