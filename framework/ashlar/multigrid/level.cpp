#include "ashlar/multigrid/level.hpp"

#include <cmath>
#include <numbers>

namespace ashlar::detail::multigrid {
namespace {

// It stays finite in a cell that is coupled to nothing.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T gain(const Row<T>& row, T weight) {
  return weight / (row.diagonal() + 0x1p-100F);
}

template <class T>
struct FirstSweep {
  T weight;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Row<T>& row, const Array4<T>& u,
                                              const Array4<const T>& rhs) const {
    u(row.cell) = row.one_if_coupled() * rhs(row.cell) * gain(row, weight);
  }
};

template <class T>
struct Sweep {
  T weight;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Row<T>& row, const Array4<T>& next,
                                              const Array4<const T>& u, const Array4<const T>& rhs) const {
    next(row.cell) = row.one_if_coupled() * u(row.cell) +
                     (rhs(row.cell) - row.times(u)) * gain(row, weight * row.one_if_coupled());
  }
};

template <class T>
struct LevelResidual {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Row<T>& row, const Array4<T>& residual,
                                              const Array4<const T>& u, const Array4<const T>& rhs) const {
    residual(row.cell) = rhs(row.cell) - row.times(u);
  }
};

template <class T>
struct SinkShare {
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const Row<T>& row, const Array4<const T>& /*unused*/) const {
    return gain(row, row.sink) + (1 - row.one_if_coupled());
  }
};

}  // namespace

template <class T>
Level<T>::Level(const Grid& cells, const Layout& layout, bool varies)
    : grid(cells),
      matrix(layout, cells.finest().reach(1), varies),
      rhs(layout, 1, 0),
      u(layout, 1, matrix.reach),
      spare_(layout, 1, matrix.reach) {
  u.set(0);
  spare_.set(0);
  u.fill_boundary(grid.geometry(), star);  // Plans are made at their first use.
}

// Jacobi sweeps whose weights are the inverse roots of a Chebyshev polynomial. They damp the modes that the
// next level cannot hold as well as red-black sweeps do for the same traffic, and depend on no order.
template <class T>
void Level<T>::tune() {
  weights_.fill(1);
  if (grid.is_coarsest()) return;
  const double sink = matrix.reduce_rows("ashlar::multigrid_tune", Min{}, SinkShare<T>{}, std::as_const(rhs));
  // Those modes' eigenvalues, with each row divided by its diagonal, lie between these.
  const double lowest = sink + (1 - sink) * grid.weakest_halved_share();
  const double highest = 2 - sink;
  for (int n = 0; n < sweeps; ++n) {
    const double along = std::cos(std::numbers::pi * (n + 0.5) / sweeps);
    weights_[n] = static_cast<T>(2 / (highest + lowest - (highest - lowest) * along));
  }
}

template <class T>
void Level<T>::sweep(T weight) {
  u.fill_boundary(grid.geometry(), star);
  matrix.for_each_row("ashlar::multigrid_smooth", Sweep<T>{weight}, spare_, std::as_const(u),
                      std::as_const(rhs));
  std::swap(u, spare_);
}

template <class T>
void Level<T>::smooth_from_zero() {
  matrix.for_each_row("ashlar::multigrid_start", FirstSweep<T>{weights_[0]}, u, std::as_const(rhs));
  for (int n = 1; n < sweeps && !grid.is_coarsest(); ++n) sweep(weights_[n]);
}

template <class T>
void Level<T>::smooth() {
  for (const T weight : weights_) sweep(weight);
}

template <class T>
const FabArray<T>& Level<T>::residual() {
  u.fill_boundary(grid.geometry(), star);
  matrix.for_each_row("ashlar::multigrid_level_residual", LevelResidual<T>{}, spare_, std::as_const(u),
                      std::as_const(rhs));
  return spare_;
}

template class Level<float>;
template class Level<double>;

}  // namespace ashlar::detail::multigrid
