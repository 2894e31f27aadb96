#include "ashlar/diffusion/stage_solver.hpp"

#include <algorithm>
#include <cmath>

#include "ashlar/field/fused.hpp"

namespace ashlar::detail::diffusion {

template <class Law>
struct StoreResidual {
  Law law;
  CellReader capacity;
  double dt;
  double weight;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<double>& residual,
                                              const Values& phi, const Values& old, const Values& capacities,
                                              const Values& rate, const Values& known) const {
    const double stored = law.heat({i, j, k}, old(i, j, k), phi(i, j, k), capacity(capacities(i, j, k)));
    residual(i, j, k) = rate(i, j, k) + weight * known(i, j, k) - stored / dt;
  }
};

struct WarmingRate {
  CellReader capacity;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j, int k, const Values& heating,
                                                const Values& capacities) const {
    return Kokkos::fabs(heating(i, j, k)) / capacity(capacities(i, j, k));
  }
};

namespace {

constexpr double least_tolerance = 1e-14;
constexpr double loosest_solve = 0.03;
constexpr int most_shortenings = 60;

[[noreturn]] void give_up(const CompositeField& phi, const Stage& stage,
                          const std::optional<std::string>& obstacle, double change, int iterations,
                          double residual) {
  const bool is_steady = std::isinf(stage.dt);
  if (obstacle && !is_steady)
    throw InputError(*obstacle + ". If the true solution does not go there, try shorter steps");
  const std::string failure = cat("no convergence in ", iterations, " nonlinear iterations",
                                  is_steady ? "" : cat(" at t = ", stage.time));
  throw ConvergenceError(obstacle ? cat(failure, ", which run into this: ", *obstacle)
                                  : cat(failure, ": phi still changes by ", change, ", and runs from ",
                                        phi.min(), " to ", phi.max()),
                         iterations, residual);
}

}  // namespace

StageSolver::StageSolver(CompositeConduction& conduction, const CompositeField& like)
    : conduction_(conduction),
      trial_(like, like[0].nghost()),
      rate_(like, 0),
      residual_(like, 0),
      correction_(like, 0),
      multigrid_(conduction.slope_mesh()) {
  // With fields for its coefficients, it takes all its memory at once.
  std::vector<EllipticOperator> ops;
  for (const MultiFab* zeros : correction_.addresses()) ops.push_back({.a = 1, .b = 1, .a_cells = zeros});
  multigrid_.update_coefficients(ops);
}

SolveResult StageSolver::solve(CompositeField& phi, const Stage& stage, const Goal& goal, Reuse reuse) {
  const bool is_steady = std::isinf(stage.dt);
  const bool is_linear = conduction_.is_linear();
  const double tolerance = std::max(goal.tolerance, least_tolerance);
  if (is_steady && conduction_.source_follows_phi()) find_a_level(phi, stage);
  Residual residual = evaluate(phi, stage, reuse);
  const double first_norm = residual.norm;
  double size = std::max(phi.norm_inf(), least_size);
  double expected = residual.error_bound;                                 // the next correction's size
  double contraction = is_linear ? 0 : is_steady ? loosest_solve : 1e-3;  // of the residual, by an iteration
  double length = 1;
  std::optional<CompositeField> previous;
  SolveResult result{.initial_residual = first_norm > 0 ? 1.0 : 0.0};

  for (int iteration = 0; iteration == 0 || residual.norm > 0; ++iteration) {
    const bool is_stale = iteration == 0 ? (!is_linear && reuse != Reuse::matrix) || matrix_dt_ != stage.dt ||
                                               conduction_.slope_varies_in_time()
                                         : !is_linear && (is_steady || contraction > loosest_solve);
    if (is_stale) update_matrix(phi, stage);
    if (residual.norm == 0) break;

    // A solve need be no better than the goal, or than what it leaves out.
    const double wanted = std::max(goal.error, tolerance * size);
    const double reduction = std::clamp(0.3 * std::max(wanted / expected, contraction), tolerance,
                                        is_linear && goal.error == 0 ? 1e-3 : loosest_solve);
    result.iterations += find_correction(phi, reduction);
    const double change = correction_.norm_inf();

    const bool is_delicate = !is_linear && change > 1e-9 * size;
    const Move moved =
        move(phi, stage, is_delicate && iteration >= 4 ? relaxation(previous, length) : 1, is_delicate);
    length = moved.length;
    if (length == 0) give_up(phi, stage, moved.obstacle, change, iteration + 1, result.residual);
    const double fall = moved.residual.norm / residual.norm;
    contraction = is_linear ? 0 : fall;
    residual = moved.residual;
    result.residual = residual.norm / first_norm;
    size = std::max(phi.norm_inf(), least_size);
    // In a steady state a small residual can hide an error, which multigrid bounds more loosely.
    expected = change * std::min(1.0, std::max(2 * fall, is_steady ? 100 * reduction : 0));
    if (expected <= std::max(goal.error, tolerance * size)) break;

    const bool is_blocked = moved.obstacle && length * change <= tolerance * size;
    if (!is_blocked && iteration + 1 < goal.max_iterations) continue;
    give_up(phi, stage, moved.obstacle, change, iteration + 1, result.residual);
  }
  return result;
}

int StageSolver::find_correction(const CompositeField& phi, double reduction) {
  correction_.set(0);
  try {
    return multigrid_
        .solve(correction_.addresses(), residual_.addresses(), {.tolerance = reduction, .remove_mean = true})
        .iterations;
  } catch (const ConvergenceError& error) {
    throw ConvergenceError(cat("where phi runs from ", phi.min(), " to ", phi.max(), ", ", error.what()),
                           error.iterations(), error.residual());
  }
}

StageSolver::Residual StageSolver::evaluate(CompositeField& phi, const Stage& stage, Reuse reuse) {
  reuse == Reuse::nothing ? conduction_.update(phi, stage.time) : conduction_.update_time(phi, stage.time);
  conduction_.set_rate(rate_, phi);
  double bound = std::numeric_limits<double>::infinity();
  if (std::isinf(stage.dt)) {
    residual_.copy_from(rate_);
  } else {
    for (int level = 0; level < phi.size(); ++level) store_residual(level, phi[level], stage);
    conduction_.clear_covered(residual_);
    bound = stage.dt * fastest_warming();
  }
  const double norm = residual_.norm2();
  if (!std::isfinite(norm))
    throw ConvergenceError(
        cat("the heat balance is not finite, where phi runs from ", phi.min(), " to ", phi.max()), 0, norm);
  return {norm, bound};
}

void StageSolver::store_residual(int level, const MultiFab& phi, const Stage& stage) {
  const CellValues& capacity = conduction_.on(level).capacity();
  conduction_.on(level).with_capacity_law(stage.old[level], [&]<class Law>(const Law& law) {
    ParallelFor(std::tie(residual_[level], phi, stage.old[level], capacity.field_or(phi),
                         std::as_const(rate_[level]), stage.known[level]),
                StoreResidual<Law>{law, capacity.reader(), stage.dt, stage.weight}, "ashlar::stage_residual");
  });
}

// That the residual would cause, were there no conduction.
double StageSolver::fastest_warming() const {
  double fastest = 0;
  for (int level = 0; level < residual_.size(); ++level) {
    const CellValues& capacity = conduction_.on(level).capacity();
    fastest = Max{}(fastest, ParallelReduce(std::tie(residual_[level], capacity.field_or(residual_[level])),
                                            Max{}, WarmingRate{capacity.reader()}, "ashlar::stage_bound"));
  }
  return fastest;
}

void StageSolver::update_matrix(const CompositeField& phi, const Stage& stage) {
  matrix_dt_.reset();
  CompositeField& sink = correction_;  // It is free until the solve.
  multigrid_.update_coefficients(conduction_.slope(sink, phi, 1 / stage.dt));
  if (std::isinf(stage.dt) && !conduction_.holds_a_temperature() && sink.max() == 0) require_no_net_heat();
  matrix_dt_ = stage.dt;
}

// Only the source may tie the level down, and it may have no slope at the guess. Then the guess is moved the
// way that the body would go, until the net heat changes sign.
void StageSolver::find_a_level(CompositeField& phi, const Stage& stage) {
  conduction_.update(phi, stage.time);
  conduction_.slope(correction_, phi, 0);
  if (conduction_.holds_a_temperature() || correction_.max() > 0) return;
  const double net = conduction_.power().first;
  if (net == 0) return;
  correction_.set(std::copysign(std::max(phi.norm_inf(), 1.0), net));
  for (int power = -10; power < 30; ++power) {
    trial_.linear_combination(1, phi, std::ldexp(1.0, power), correction_);
    try {
      conduction_.update(trial_, stage.time);
    } catch (const InputError&) {
      return;
    }
    if (conduction_.power().first / net <= 0) return phi.swap_values(trial_);
  }
}

void StageSolver::require_no_net_heat() {
  const double volume = cell_volume(conduction_.on(0).geometry());
  const double scale = rate_.norm1() * volume;
  const auto is_balanced = [&](const std::pair<double, double>& power) {
    return std::abs(power.first) <= 1e-10 * std::max(power.second, scale);
  };
  const auto [net, gross] = conduction_.power();
  if (is_balanced({net, gross})) return;
  // Cells of several sizes leave a little of what cancels on one level. The solves take that out.
  if (rate_.size() > 1 && std::abs(net) <= 0.01 * std::max(gross, scale) &&
      is_balanced(conduction_.power_on_level_0()))
    return;
  throw InputError(cat(
      "there is no steady state: the source and the walls bring in ", net,
      " a second, and nothing takes it out as the temperature changes; give a wall dirichlet, convection or "
      "radiation, beside cells that conduct"));
}

// The residual's part along the correction falls from above 0, and changes sign at the best length.
StageSolver::Move StageSolver::move(CompositeField& phi, const Stage& stage, double length,
                                    bool may_shorten) {
  const double at_start = may_shorten ? correction_.dot(residual_) : 0;
  std::optional<std::string> obstacle;
  for (int tries = 1;; ++tries) {
    const bool is_last = !may_shorten || tries == most_shortenings;
    trial_.linear_combination(1, phi, length, correction_);
    double shorter = 0.25;
    try {
      const Residual residual = evaluate(trial_, stage);
      const double at_end = is_last ? 0 : correction_.dot(residual_);
      if (at_end >= -std::abs(at_start) / 2) {
        phi.swap_values(trial_);
        return {residual, length, obstacle};
      }
      shorter = std::fmax(at_start / (at_start - at_end), 0.1);
    } catch (const InputError& error) {
      obstacle = error.what();
      if (is_last) return {{}, 0, obstacle};
    } catch (const ConvergenceError&) {
      if (is_last) throw;
    }
    length *= shorter;
  }
}

// Aitken's method, which damps corrections that swing and lengthens those that creep.
double StageSolver::relaxation(std::optional<CompositeField>& previous, double last_length) const {
  double length = 1;
  if (previous) {
    const double before = previous->dot(*previous);
    const double both = previous->dot(correction_);
    const double difference = before - 2 * both + correction_.dot(correction_);
    if (difference > 0 && before > both)
      length = std::clamp(last_length * (before - both) / difference, 0.1, 3.0);
  } else {
    previous.emplace(correction_, 0);
  }
  previous->copy_from(correction_);
  return length;
}

void StageSolver::apply_inverse(CompositeField& values) {
  correction_.set(0);
  multigrid_.solve(correction_.addresses(), values.addresses(), {.tolerance = 0.1});
  values.copy_from(correction_);
}

}  // namespace ashlar::detail::diffusion
