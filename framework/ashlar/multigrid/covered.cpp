#include "ashlar/multigrid/covered.hpp"

#include "ashlar/amr/links.hpp"
#include "ashlar/amr/means.hpp"

namespace ashlar::detail::multigrid {
namespace {

template <class T>
struct ScaledMean {
  IntVect ratio;
  IntVect to_last;  // from the first child
  int axis;
  FaceValues<double> factors;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<T>& coarse,
                                              const Array4<const T>& fine) const {
    const IntVect first = IntVect(i, j, k) * ratio;
    const double mean = mean_of(fine, Box(first, first + to_last), 0);
    coarse(i, j, k) = static_cast<T>(factors(axis == 0 ? i : axis == 1 ? j : k) * mean);
  }
};

struct ClearCovered {
  const LinkPiece* pieces;
  const Array4<double>* boxes;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int id) const {
    return [cells = boxes[pieces[id].coarse]](int i, int j, int k) { cells(i, j, k) = 0; };
  }
};

}  // namespace

void clear_covered(MultiFab& coarse, const LevelPair& levels) {
  const auto link = link_under(levels);
  begin_sweep(coarse.layout());
  for_each_cell(link->table(LevelLink::End::coarse), ClearCovered{link->pieces(), storage(coarse).table()},
                "ashlar::multigrid_covered", {});
}

template <class T>
void set_covered(FabArray<T>& coarse, const FabArray<T>& fine, const LevelPair& levels,
                 const FaceValues<double>& factors) {
  const IntVect nodal = fine.type().nodal();
  auto means = FabArray<T>::scratch(coarsen(fine.layout(), levels.ratio), 1, 0, fine.type());
  ParallelFor(std::tie(means, fine),
              ScaledMean<T>{levels.ratio, (levels.ratio - 1) * (1 - nodal), nodal[1] + 2 * nodal[2], factors},
              "ashlar::multigrid_covered");
  coarse.copy_from(means, {.src_comps = 0, .periodicity = levels.geom});
}

template void set_covered(FabArray<float>&, const FabArray<float>&, const LevelPair&,
                          const FaceValues<double>&);
template void set_covered(MultiFab&, const MultiFab&, const LevelPair&, const FaceValues<double>&);

}  // namespace ashlar::detail::multigrid
