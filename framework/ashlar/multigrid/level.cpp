#include "ashlar/multigrid/level.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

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

constexpr int least_sweeps = 4;

// As well as the least number does for cubes that are halved, whose eigenvalues span 6 times.
int sweeps_to_damp(double lowest_over_highest) {
  constexpr double most = 64;
  const double needed = least_sweeps / std::sqrt(6 * lowest_over_highest);
  return static_cast<int>(std::clamp<double>(std::round(needed), least_sweeps, most));
}

// Many are put in Leja's order, each as far as can be from those before, or the sweeps would amplify
// rounding.
std::vector<double> chebyshev_roots(int degree) {
  std::vector<double> roots(degree);
  for (int n = 0; n < degree; ++n) roots[n] = std::cos(std::numbers::pi * (n + 0.5) / degree);
  if (degree == least_sweeps) return roots;
  std::ranges::reverse(roots);
  for (auto next = roots.begin() + 1; next != roots.end(); ++next) {
    const auto distance = [&](double root) {
      return std::accumulate(roots.begin(), next, 1.0,
                             [&](double product, double taken) { return product * std::abs(root - taken); });
    };
    std::iter_swap(next, std::ranges::max_element(next, roots.end(), {}, distance));
  }
  return roots;
}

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
void Level<T>::tune(std::optional<int> ratio) {
  weights_.assign(1, 1);
  if (grid.is_coarsest()) return;
  const double sink =
      matrix.reduce_rows("ashlar::multigrid_tune", {}, Min{}, SinkShare<T>{}, std::as_const(rhs));
  // Those modes' eigenvalues, with each row divided by its diagonal, lie between these.
  const double share = !ratio ? grid.weakest_share(grid.ratio())
                              : grid.weakest_share(2) * (*ratio == 2 ? 1 : 1 - std::sqrt(0.5));
  const double lowest = sink + (1 - sink) * share;
  const double highest = 2 - sink;
  const int sweeps = ratio ? sweeps_to_damp(lowest / highest) : least_sweeps;
  weights_.clear();
  for (const double along : chebyshev_roots(sweeps))
    weights_.push_back(static_cast<T>(2 / (highest + lowest - (highest - lowest) * along)));
}

template <class T>
void Level<T>::fill_ghosts(FabArray<T>& field) {
  field.fill_boundary(grid.geometry(), star);
  if (edge) edge->set_ghosts(Parts<T>{field}, Conductances<T>(matrix));
}

template <class T>
void Level<T>::sweep(T weight) {
  fill_ghosts(u);
  matrix.for_each_row("ashlar::multigrid_smooth", {}, Sweep<T>{weight}, spare_, std::as_const(u),
                      std::as_const(rhs));
  std::swap(u, spare_);
}

template <class T>
void Level<T>::smooth_from_zero() {
  if (edge) edge->clear_outside();
  matrix.for_each_row("ashlar::multigrid_start", {}, FirstSweep<T>{weights_[0]}, u, std::as_const(rhs));
  for (std::size_t n = 1; n < weights_.size(); ++n) sweep(weights_[n]);
}

template <class T>
void Level<T>::smooth() {
  for (const T weight : weights_) sweep(weight);
}

template <class T>
const FabArray<T>& Level<T>::residual() {
  fill_ghosts(u);
  matrix.for_each_row("ashlar::multigrid_level_residual", {}, LevelResidual<T>{}, spare_, std::as_const(u),
                      std::as_const(rhs));
  return spare_;
}

template class Level<float>;
template class Level<double>;

}  // namespace ashlar::detail::multigrid
