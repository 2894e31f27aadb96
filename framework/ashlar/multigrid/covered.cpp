#include "ashlar/multigrid/covered.hpp"

#include "ashlar/amr/covered_points.hpp"
#include "ashlar/amr/links.hpp"

namespace ashlar::detail::multigrid {
namespace {

struct FactorAlong {
  int axis;
  FaceValues<double> factors;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const IntVect& index) const {
    return factors(axis == 0 ? index[0] : axis == 1 ? index[1] : index[2]);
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
  set_covered_points(coarse, fine, levels, 1, FactorAlong{nodal[1] + 2 * nodal[2], factors});
}

template void set_covered(FabArray<float>&, const FabArray<float>&, const LevelPair&,
                          const FaceValues<double>&);
template void set_covered(MultiFab&, const MultiFab&, const LevelPair&, const FaceValues<double>&);

}  // namespace ashlar::detail::multigrid
