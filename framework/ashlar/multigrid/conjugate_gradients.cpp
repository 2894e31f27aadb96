#include "ashlar/multigrid/conjugate_gradients.hpp"

namespace ashlar::detail::multigrid {
namespace {

template <class T>
struct NextDirection {
  T beta;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<T>& direction,
                                              const Array4<const T>& correction) const {
    direction(i, j, k) = correction(i, j, k) + beta * direction(i, j, k);
  }
};

// A term of direction . matrix direction. At high contrasts the terms cancel by more than a float can bear.
template <class Wide>
struct Energy {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Row<T>& row, const Array4<const T>& direction) const {
    const Row<Wide> wide{row.cell,
                         row.reach,
                         row.sink,
                         {row.lower[0], row.lower[1], row.lower[2]},
                         {row.upper[0], row.upper[1], row.upper[2]}};
    return static_cast<double>(direction(row.cell)) * wide.times(direction);
  }
};

double scale_for(double norm) { return std::isnormal(norm) ? std::ldexp(1.0, -std::ilogb(norm)) : 1; }

}  // namespace

template <class T>
ConjugateGradients<T>::ConjugateGradients(Equation& equation, Workspace<T>& workspace, const Forcing& forcing,
                                          double rhs_norm)
    : equation_(equation),
      hierarchy_(workspace.hierarchy),
      level_(hierarchy_.finest()),
      direction_(workspace.direction),
      forcing_(forcing),
      scale_(scale_for(rhs_norm)) {
  update_residual(/*balance=*/false);
}

template <class T>
Step ConjugateGradients<T>::next_step() {
  const double rescaled = scale_ / std::exchange(correction_scale_, scale_);
  hierarchy_.cycle();
  if (is_deflated()) equation_.deflate(level_.u);
  const double last_rho = std::exchange(rho_, dot(level_.rhs, level_.u));
  const double beta = last_rho > 0 ? rho_ / (last_rho * rescaled * rescaled) : 0;
  const double energy = update_direction(beta * rescaled);
  if (!(rho_ > 0)) return {};
  if (beta <= 0.5) return {.alpha = rho_ / energy};
  // The slope is rho until the residual is mostly rounding. Steps that still assumed so would run away.
  const double slope = dot(level_.rhs, direction_);
  if (std::abs(slope - rho_) <= rho_ / 4) return {.alpha = slope / energy, .is_slow = true};
  return {.alpha = rho_ / update_direction(0), .is_slow = true, .is_restart = true};
}

// Makes the direction the correction plus `beta` times itself, and returns direction . matrix direction.
template <class T>
double ConjugateGradients<T>::update_direction(double beta) {
  if (beta == 0) direction_.set(0);  // A solve that failed may have left NaN.
  ParallelFor(std::tie(direction_, std::as_const(level_.u)), NextDirection<T>{static_cast<T>(beta)},
              "ashlar::multigrid_direction");
  direction_.fill_boundary(level_.grid.geometry(), star);
  constexpr const char* name = "ashlar::multigrid_energy";
  const auto& direction = direction_;
  if (!equation_.is_extended()) return level_.matrix.reduce_rows(name, Sum{}, Energy<T>{}, direction);
  return level_.matrix.template reduce_rows<Rows::stored>(name, Sum{}, Energy<double>{}, direction);
}

template <class T>
void ConjugateGradients<T>::take(const Step& step) {
  equation_.advance(step.alpha / correction_scale_ / equation_.unit(), direction_);
  scale_ = scale_for(norm_);
  update_residual(is_deflated());
}

template <class T>
void ConjugateGradients<T>::update_residual(bool balance) {
  if (balance) equation_.balance(forcing_);
  norm_ = equation_.store_residual(level_.rhs, scale_, forcing_);
}

template class ConjugateGradients<float>;
template class ConjugateGradients<double>;

}  // namespace ashlar::detail::multigrid
