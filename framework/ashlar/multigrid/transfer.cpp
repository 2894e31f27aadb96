#include "ashlar/multigrid/transfer.hpp"

namespace ashlar::detail::multigrid {
namespace {

template <class T>
struct SumChildren {
  IntVect origin;
  IntVect hi;  // of the fine points
  IntVect ratio;
  IntVect to_second;  // from the first child

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<T>& coarse,
                                              const Array4<const T>& fine) const {
    const IntVect first = min(origin + (IntVect(i, j, k) - origin) * ratio, hi);
    const IntVect second = min(first + to_second, hi);
    T total = plane(fine, first, second, first[2]);
    if (second[2] > first[2]) total += plane(fine, first, second, second[2]);
    coarse(i, j, k) = total;
  }

  KOKKOS_FORCEINLINE_FUNCTION static T plane(const Array4<const T>& fine, const IntVect& first,
                                             const IntVect& second, int k) {
    const T total = row(fine, first[0], second[0], first[1], k);
    return second[1] > first[1] ? total + row(fine, first[0], second[0], second[1], k) : total;
  }

  KOKKOS_FORCEINLINE_FUNCTION static T row(const Array4<const T>& fine, int first, int second, int j, int k) {
    return second > first ? fine(first, j, k) + fine(second, j, k) : fine(first, j, k);
  }
};

template <class T>
struct AddParent {
  IntVect origin;
  IntVect halvings;

  KOKKOS_FORCEINLINE_FUNCTION int parent(int axis, int index) const {
    return origin[axis] + ((index - origin[axis]) >> halvings[axis]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<T>& fine,
                                              const Array4<const T>& coarse) const {
    fine(i, j, k) += coarse(parent(0, i), parent(1, j), parent(2, k));
  }
};

}  // namespace

template <class T>
Transfer<T>::Transfer(const Grid& grid, const Layout& fine, bool faces)
    : origin_(grid.domain().lo()),
      fine_domain_(grid.domain()),
      ratio_(grid.ratio()),
      parents_(parents_of(fine, grid)),
      coarse_(aligned(agglomerated(parents_), grid.coarser())) {
  if (coarse_ == parents_) {
    coarse_ = parents_;  // An equal layout need not match `fine`.
    return;
  }
  staging_.emplace_back(parents_, 1, 0);
  for (int axis = 0; faces && axis < 3; ++axis) staging_.emplace_back(parents_, 1, 0, IndexType::face(axis));
  // Plans are made at their first use.
  FabArray<T> coarse(coarse_, 1, 0);
  coarse.copy_from(staging_[0]);
  staging_[0].copy_from(coarse);
}

template <class T>
Transfer<T>::Transfer(const LevelPair& levels)
    : origin_(0),
      fine_domain_(refine(levels.geom.domain(), levels.ratio)),
      ratio_(levels.ratio),
      parents_(coarsen(levels.fine, levels.ratio)),
      coarse_(levels.coarse) {
  staging_.emplace_back(parents_, 1, 0);
  if (widest(ratio_) == 4) halfway_.emplace(coarsen(levels.fine, min(ratio_, 2)), 1, 0);
}

template <class T>
FabArray<T>* Transfer<T>::staging(IndexType type) {
  for (FabArray<T>& field : staging_) {
    if (field.type() == type) return &field;
  }
  return nullptr;
}

template <class T>
void Transfer<T>::restrict_to(FabArray<T>& coarse, const FabArray<T>& fine) {
  FabArray<T>* const staged = staging(fine.type());
  FabArray<T>& parents = staged != nullptr ? *staged : coarse;
  const IntVect by = min(ratio_, 2);
  const auto halve = [&](FabArray<T>& to, const FabArray<T>& from, const Box& domain) {
    const IntVect to_second = (by - 1) * (1 - fine.type().nodal());
    ParallelFor(std::tie(to, from), SumChildren<T>{origin_, convert(domain, fine.type()).hi(), by, to_second},
                "ashlar::multigrid_restrict");
  };
  halve(halfway_ ? *halfway_ : parents, fine, fine_domain_);
  if (halfway_) halve(parents, *halfway_, coarsen(fine_domain_, by));
  if (staged != nullptr) coarse.copy_from(*staged);
}

template <class T>
void Transfer<T>::prolong_onto(FabArray<T>& fine, const FabArray<T>& coarse) {
  FabArray<T>* const staged = staging(IndexType::cell());
  if (staged != nullptr) staged->copy_from(coarse);
  const FabArray<T>& parents = staged != nullptr ? *staged : coarse;
  ParallelFor(std::tie(fine, parents), AddParent<T>{origin_, coarsen(ratio_, 2)},
              "ashlar::multigrid_prolong");
}

template class Transfer<float>;
template class Transfer<double>;

}  // namespace ashlar::detail::multigrid
