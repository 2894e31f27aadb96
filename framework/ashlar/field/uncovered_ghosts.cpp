#include "ashlar/field/uncovered_ghosts.hpp"

#include "ashlar/field/fused.hpp"
#include "ashlar/mesh/cover.hpp"

namespace ashlar::detail {
namespace {

const WorkTable& uncovered_table(const FieldShape& shape, const Geometry& geom) {
  const IntVect period = Periodicity(geom).period();
  const Box within_walls = grow(convert(geom.domain(), shape.type), min(period, 1) * shape.nghost);
  return cached_table(shape, cache_key("uncovered", within_walls, shape.nghost, period), [&](int local) {
    return uncovered_points(shape.layout.boxes(), intersect(shape.fabbox(local), within_walls), period);
  });
}

}  // namespace

void copy_uncovered_ghosts(MultiFab& dst, const MultiFab& src, const Geometry& geom) {
  if (dst.layout().boxes().num_cells() == geom.domain().num_points()) return;
  for (int n = 0; n < dst.ncomp(); ++n) {
    for_each_cell(uncovered_table(storage(dst), geom),
                  fuse(CopyUnwatched{n}, dst.nghost(), std::tie(dst, src)), "ashlar::uncovered_ghosts",
                  Coverage::of_fields(dst.nghost()));
  }
}

}  // namespace ashlar::detail
