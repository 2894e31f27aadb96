#include "ashlar/finite_volume/flux_tiles.hpp"

#include "ashlar/finite_volume/gpu_fluxes.hpp"
#include "ashlar/finite_volume/host_fluxes.hpp"

namespace ashlar::detail {
namespace {

// A tile reconstructs one layer round itself again, so it is as long along the last axis as leaves enough
// tiles to go round.
IntVect largest_tile(int ncomp, const Axes& axes, std::int64_t cells) {
  if (on_gpu()) {
    const FluxTeamShape team = flux_team_shape(ncomp, axes.count);
    constexpr int enough_teams = 2048;
    const auto planes =
        std::clamp<std::int64_t>(cells / (team.length * team.rows * enough_teams), 4, max_flux_planes);
    return {team.length, team.rows, static_cast<int>(planes)};
  }
  const int threads = state().threads;
  const std::int64_t share = threads == 1 ? cells : cells / (4 * threads);
  const std::int64_t section = host_tile_length * (axes.count == 3 ? host_tile_rows : 1);
  const auto last = static_cast<int>(std::clamp<std::int64_t>(share / section, 8, 256));
  return {host_tile_length, axes.count == 3 ? host_tile_rows : last, last};
}

std::uint8_t sides_shared(const Box& tile, const Box& box, const Axes& axes) {
  unsigned sides = 0;
  for (int n = 0; n < axes.count; ++n) {
    const int axis = axes.list[n];
    sides |= ((tile.lo()[axis] == box.lo()[axis] ? 1U : 0U) | (tile.hi()[axis] == box.hi()[axis] ? 2U : 0U))
             << 2 * n;
  }
  return static_cast<std::uint8_t>(sides);
}

}  // namespace

const WorkTable& flux_tiles(const FieldShape& shape, const Axes& axes) {
  return *shape.cache().get<WorkTable>(cache_key("flux tiles", shape.ncomp, axes), [&] {
    std::int64_t cells = 0;
    for (int local = 0; local < shape.num_local(); ++local) cells += shape.validbox(local).num_points();
    const IntVect most = max(axes.offset(largest_tile(shape.ncomp, axes, cells)), 1);
    std::vector<WorkItem> items;
    for (int local = 0; local < shape.num_local(); ++local) {
      const Box box = shape.validbox(local);
      for_each_even_piece(box, ceil_div(box.size(), most), [&](const Box& tile) {
        items.push_back(
            {.lo = tile.lo(), .id = local, .size = tile.size(), .box_sides = sides_shared(tile, box, axes)});
      });
    }
    return std::make_shared<WorkTable>(items);
  });
}

}  // namespace ashlar::detail
