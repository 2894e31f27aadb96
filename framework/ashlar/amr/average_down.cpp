#include "ashlar/amr/average_down.hpp"

#include "ashlar/amr/covered_points.hpp"
#include "ashlar/amr/links.hpp"
#include "ashlar/amr/means.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar {
namespace detail {
namespace {

// Cells under a fine box are never a period away.
struct MeanOfChildren {
  const LinkPiece* pieces;
  const Array4<double>* fine;
  const Array4<double>* coarse;
  Patches patches;
  IntVect ratio;

  KOKKOS_FORCEINLINE_FUNCTION Array4<double> target(const LinkPiece& piece) const {
    return piece.coarse == LinkPiece::elsewhere ? patches.of(piece) : coarse[piece.coarse];
  }

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int id) const {
    const LinkPiece piece = pieces[id];
    return
        [from = Array4<const double>(fine[piece.fine]), to = target(piece), by = ratio](int i, int j, int k) {
          const IntVect first = IntVect(i, j, k) * by;
          for (int n = 0; n < to.ncomp(); ++n) to(i, j, k, n) = mean_of(from, Box(first, first + by - 1), n);
        };
  }
};

// One component at a ratio of 2, which a CPU can vectorise.
struct MeanOfPairs {
  MeanOfChildren all;
  int comp;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int id) const {
    const LinkPiece piece = all.pieces[id];
    return [from = Array4<const double>(all.fine[piece.fine]), to = all.target(piece), y = all.ratio[1],
            z = all.ratio[2], n = comp](int i, int j, int k) {
      to(i, j, k, n) = mean_of_pairs({2 * i, y * j, z * k}, {1, y - 1, z - 1},
                                     [&](const IntVect& child) { return from(child, n); });
    };
  }
};

struct TakeMeans {
  const LinkPiece* pieces;
  const Array4<double>* coarse;
  Patches patches;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int id) const {
    return [from = patches.of(pieces[id]), to = coarse[pieces[id].coarse]](int i, int j, int k) {
      for (int n = 0; n < to.ncomp(); ++n) to(i, j, k, n) = from(i, j, k, n);
    };
  }
};

struct Unscaled {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const IntVect& /*index*/) const { return 1; }
};

}  // namespace

void average_down(const MultiFab& fine, MultiFab& coarse, const Geometry& coarse_geom, const IntVect& ratio) {
  const InPhase phase(Phase::exchange, "ashlar::average_down");
  if (fine.type() != IndexType::cell())
    return set_covered_points(coarse, fine, {coarse.layout(), fine.layout(), coarse_geom, ratio},
                              fine.ncomp(), Unscaled{});
  const auto link = link_under({coarse.layout(), fine.layout(), coarse_geom, ratio});
  const LevelLink::Values means = link->make_values(fine.ncomp(), /*only_travelling=*/true);
  const Array4<double>* const to = storage(coarse).table();
  begin_sweep(coarse.layout());
  const WorkTable& cells = link->table(LevelLink::End::fine);
  const MeanOfChildren kernel{link->pieces(), storage(fine).table(), to, means.patches, ratio};
  if (on_gpu() || ratio[0] != 2) {
    for_each_cell(cells, kernel, "ashlar::average_down", {});
  } else {
    for (int n = 0; n < fine.ncomp(); ++n)
      for_each_cell(cells, MeanOfPairs{kernel, n}, "ashlar::average_down", {});
  }
  link->send_to_coarse(means);
  for_each_cell(link->table(LevelLink::End::coarse_only), TakeMeans{link->pieces(), to, means.patches},
                "ashlar::take_means", {});
}

}  // namespace detail

void average_down(const AmrMesh& mesh, int level, const MultiFab& fine, MultiFab& coarse) {
  detail::require(level >= 1, "average_down: level 0 has no level below it");
  detail::require_on_level(mesh, level, fine, "average_down", fine.type());
  detail::require_on_level(mesh, level - 1, coarse, "average_down", fine.type());
  detail::require(fine.ncomp() == coarse.ncomp(), "average_down: the fine field has ", fine.ncomp(),
                  " component(s), and the coarse one ", coarse.ncomp());
  detail::average_down(fine, coarse, mesh.geometry(level - 1), mesh.ratio());
}

void average_down(const AmrMesh& mesh, std::vector<MultiFab>& levels) {
  detail::require_on_levels(mesh, levels, "average_down",
                            levels.empty() ? IndexType::cell() : levels[0].type());
  for (int level = mesh.num_levels() - 1; level > 0; --level)
    average_down(mesh, level, levels[level], levels[level - 1]);
}

}  // namespace ashlar
