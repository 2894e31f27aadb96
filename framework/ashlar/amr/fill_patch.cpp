#include "ashlar/amr/fill_patch.hpp"

#include "ashlar/amr/links.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar {
namespace detail {
namespace {

FromBelow checked_source(const AmrMesh& mesh, int level, const CoarseData& coarse, int ncomp,
                         const char* caller) {
  require(level >= 1, caller, ": level 0 has no level below it");
  const auto& [start, end, fraction] = Access::data(coarse);
  require(fraction >= 0 && fraction <= 1, caller, ": the fraction of the coarse step is ", fraction,
          "; it must be from 0 to 1");
  const Geometry& geom = mesh.geometry(level - 1);
  for (const MultiFab* field : {start, end}) {
    require_on_level(mesh, level - 1, *field, caller);
    require(field->ncomp() == ncomp, caller, ": the coarse field has ", field->ncomp(),
            " component(s), and the fine one ", ncomp);
    require(all_le(geom.reach(1), field->nghost()), caller,
            ": the coarse field needs a ghost layer, for slopes");
  }
  return {coarse, geom, mesh.ratio()};
}

}  // namespace

void interpolate_any_state(const InterpolationPass& pass) { Interpolation<AnyState>{pass, {}}.launch(); }

FetchedCoarse::FetchedCoarse(LevelLink& link, const CoarseData& coarse) {
  const auto& [start, end, fraction] = Access::data(coarse);
  begin_sweep(start->layout());
  start_ = link.fetch(*start);
  if (fraction != 0) end_ = link.fetch(*end);
  values_ = {start_.view, (fraction != 0 ? end_ : start_).view, fraction};
}

void FromBelow::set(MultiFab& fine, LevelLink& link) const {
  const InPhase phase(Phase::exchange, "ashlar::interpolate");
  const FetchedCoarse fetched(link, coarse);
  const IntVect periodic = min(Periodicity(geom).period(), 1);
  interpolator({&link.table(LevelLink::End::fine), link.pieces(), fetched.values(), storage(fine).table(),
                ratio, grow(geom.domain(), periodic * (fine.nghost() + 1)), fine.ncomp()});
}

void FromBelow::set_ghosts(MultiFab& fine) const {
  set(fine, *link_round(pair_with(fine.layout()), fine.nghost()));
}

MultiFab FromBelow::remade(const Layout& layout, const MultiFab* old) const {
  const MultiFab& like = *Access::data(coarse).start;
  std::optional<MultiFab> field;
  succeed_together(layout.comm(), [&] { field = level_field(layout, like); });
  if (old != nullptr) field->copy_from(*old);
  set(*field, *link_without(pair_with(layout),
                            old != nullptr ? old->layout().boxes() : BoxArray(std::vector<Box>())));
  return std::move(*field);
}

}  // namespace detail

void fill_patch(const AmrMesh& mesh, int level, MultiFab& field, const CoarseData& coarse, const Walls& walls,
                double time) {
  const detail::FromBelow below = detail::checked_source(mesh, level, coarse, field.ncomp(), "fill_patch");
  detail::require_on_level(mesh, level, field, "fill_patch");
  const IntVect most = below.geom.reach(mesh.options().nghost);
  detail::require(all_le(field.nghost(), most), "fill_patch: the field has ", field.nghost(),
                  " ghost layers, and the levels have room for ", most,
                  "; set AmrOptions::nghost, and give flat axes none, as Geometry::reach does");
  below.set_ghosts(field);
  field.fill_boundary(mesh.walls(level, walls), time);
}

void fill_patch(const AmrMesh& mesh, std::vector<MultiFab>& levels, const Walls& walls, double time) {
  detail::require_on_levels(mesh, levels, "fill_patch");
  levels[0].fill_boundary(mesh.walls(0, walls), time);
  for (int level = 1; level < mesh.num_levels(); ++level)
    fill_patch(mesh, level, levels[level], levels[level - 1], walls, time);
}

void interpolate(const AmrMesh& mesh, int level, MultiFab& field, const CoarseData& coarse) {
  const detail::FromBelow below = detail::checked_source(mesh, level, coarse, field.ncomp(), "interpolate");
  detail::require_on_level(mesh, level, field, "interpolate");
  below.set(field, *detail::link_without(below.pair_with(field.layout()), BoxArray(std::vector<Box>())));
}

void remake_levels(const AmrMesh& mesh, std::vector<MultiFab>& levels, const Walls& walls, double time) {
  detail::require(!levels.empty(), "remake_levels: the field must have level 0");
  while (std::ssize(levels) > mesh.num_levels()) levels.pop_back();
  for (int level = 1, filled = 0; level < mesh.num_levels(); ++level) {
    const bool is_new = level == std::ssize(levels);
    if (!is_new && levels[level].layout() == mesh.layout(level)) continue;
    if (filled == 0) levels[filled++].fill_boundary(mesh.walls(0, walls), time);
    for (; filled < level; ++filled)
      fill_patch(mesh, filled, levels[filled], levels[filled - 1], walls, time);
    MultiFab field =
        detail::checked_source(mesh, level, levels[level - 1], levels[0].ncomp(), "remake_levels")
            .remade(mesh.layout(level), is_new ? nullptr : &levels[level]);
    is_new ? levels.push_back(std::move(field)) : std::swap(levels[level], field);
  }
}

}  // namespace ashlar
