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
ConjugateGradients<T>::ConjugateGradients(Equation& equation, Workspace<T>& workspace, double rhs_norm)
    : equation_(equation),
      hierarchy_(workspace.hierarchy),
      residual_(hierarchy_.each(&Level<T>::rhs)),
      correction_(hierarchy_.each(&Level<T>::u)),
      direction_(equation.first()),
      scale_(scale_for(rhs_norm)) {
  for (FabArray<T>& field : workspace.direction) direction_.push_back(&field);
  update_residual(/*balance=*/false);
}

template <class T>
Step ConjugateGradients<T>::next_step() {
  const double rescaled = scale_ / std::exchange(correction_scale_, scale_);
  hierarchy_.cycle();
  if (is_deflated()) equation_.deflate(correction_);
  const double last_rho = std::exchange(rho_, dot_with_residual(correction_));
  const double beta = last_rho > 0 ? rho_ / (last_rho * rescaled * rescaled) : 0;
  const double energy = update_direction(beta * rescaled);
  if (!(rho_ > 0)) return {};
  if (beta <= 0.5) return {.alpha = rho_ / energy};
  // The slope is rho until the residual is mostly rounding. Steps that still assumed so would run away.
  const double slope = dot_with_residual(direction_);
  if (std::abs(slope - rho_) <= rho_ / 4) return {.alpha = slope / energy, .is_slow = true};
  return {.alpha = rho_ / update_direction(0), .is_slow = true, .is_restart = true};
}

// Makes the direction the correction plus `beta` times itself, and returns direction . matrix direction.
template <class T>
double ConjugateGradients<T>::update_direction(double beta) {
  double energy = 0;
  for (int level = equation_.first(); level < equation_.num_levels(); ++level) {
    FabArray<T>& direction = *direction_[level];
    if (beta == 0) direction.set(0);  // A solve that failed may have left NaN.
    ParallelFor(std::tie(direction, std::as_const(*correction_[level])),
                NextDirection<T>{static_cast<T>(beta)}, "ashlar::multigrid_direction");
    energy += energy_on(level);
  }
  return energy;
}

// With what its edge adds to the rows of the level below.
template <class T>
double ConjugateGradients<T>::energy_on(int level) {
  constexpr const char* name = "ashlar::multigrid_energy";
  Level<T>& own = hierarchy_.on(level);
  const bool has_unknowns_below = level > equation_.first();
  if (own.edge)
    has_unknowns_below ? own.edge->take_outside(Parts<T>{*direction_[level - 1]}) : own.edge->clear_outside();
  own.fill_ghosts(*direction_[level]);
  const FabArray<T>& direction = *direction_[level];
  const Cover& cover = equation_.on(level).cover();
  const double energy =
      equation_.is_extended()
          ? own.matrix.template reduce_rows<Rows::stored>(name, cover, Sum{}, Energy<double>{}, direction)
          : own.matrix.reduce_rows(name, cover, Sum{}, Energy<T>{}, direction);
  if (!has_unknowns_below) return energy;
  return energy + own.edge.value().missing_energy(CoarseRows<T>{
                      {*direction_[level - 1]}, Conductances<T>(hierarchy_.on(level - 1).matrix)});
}

template <class T>
double ConjugateGradients<T>::dot_with_residual(const PerLevel<T>& fields) const {
  double sum = 0;
  for (int level = equation_.first(); level < equation_.num_levels(); ++level)
    sum += uncovered_dot(*residual_[level], *fields[level], equation_.on(level).cover());
  return sum;
}

template <class T>
double ConjugateGradients<T>::greatest_residual() const {
  double greatest = 0;
  for (int level = equation_.first(); level < equation_.num_levels(); ++level)
    greatest = Max{}(greatest, uncovered_norm_inf(*residual_[level], equation_.on(level).cover()) /
                                   equation_.volume(level));
  return greatest / scale_;
}

template <class T>
double ConjugateGradients<T>::greatest_correction(double factor) const {
  double greatest = 0;
  for (int level = equation_.first(); level < equation_.num_levels(); ++level)
    greatest = Max{}(greatest, uncovered_norm_inf(*correction_[level], equation_.on(level).cover()));
  return factor * greatest / correction_scale_ / equation_.unit();
}

template <class T>
void ConjugateGradients<T>::take(const Step& step) {
  equation_.advance(step.alpha / correction_scale_ / equation_.unit(), direction_);
  scale_ = scale_for(norm_);
  update_residual(is_deflated());
}

template <class T>
void ConjugateGradients<T>::update_residual(bool balance) {
  if (balance) equation_.balance();
  norm_ = equation_.store_residual(residual_, scale_);
}

template class ConjugateGradients<float>;
template class ConjugateGradients<double>;

}  // namespace ashlar::detail::multigrid
