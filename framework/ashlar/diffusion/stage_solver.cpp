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

// A solver with fields for its coefficients, so that all its memory is taken at once.
Multigrid make_multigrid(const Conduction& conduction, const MultiFab& zeros) {
  return {zeros.layout(), conduction.slope_walls(), {.a = 1, .b = 1, .a_cells = &zeros}};
}

[[noreturn]] void give_up(const MultiFab& phi, const Stage& stage, const std::optional<std::string>& obstacle,
                          double change, int iterations, double residual) {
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

StageSolver::StageSolver(Conduction& conduction, const MultiFab& like)
    : conduction_(conduction),
      trial_(like.layout(), 1, like.nghost()),
      rate_(like.layout(), 1, 0),
      residual_(like.layout(), 1, 0),
      correction_(like.layout(), 1, 0),
      multigrid_(make_multigrid(conduction, correction_)) {}

SolveResult StageSolver::solve(MultiFab& phi, const Stage& stage, const Goal& goal, Reuse reuse) {
  const bool is_steady = std::isinf(stage.dt);
  const bool is_linear = conduction_.is_linear();
  const double tolerance = std::max(goal.tolerance, least_tolerance);
  if (is_steady && conduction_.source_follows_phi()) find_a_level(phi, stage);
  Residual residual = evaluate(phi, stage, reuse);
  const double first_norm = residual.norm;
  double size = std::max(norm_inf(phi), least_size);
  double expected = residual.error_bound;                                 // the next correction's size
  double contraction = is_linear ? 0 : is_steady ? loosest_solve : 1e-3;  // of the residual, by an iteration
  double length = 1;
  std::optional<MultiFab> previous;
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
    correction_.set(0);
    result.iterations +=
        multigrid_.solve(correction_, residual_, {.tolerance = reduction, .remove_mean = true}).iterations;
    const double change = norm_inf(correction_);

    const bool is_delicate = !is_linear && change > 1e-9 * size;
    const Move moved =
        move(phi, stage, is_delicate && iteration >= 4 ? relaxation(previous, length) : 1, is_delicate);
    length = moved.length;
    if (length == 0) give_up(phi, stage, moved.obstacle, change, iteration + 1, result.residual);
    const double fall = moved.residual.norm / residual.norm;
    contraction = is_linear ? 0 : fall;
    residual = moved.residual;
    result.residual = residual.norm / first_norm;
    size = std::max(norm_inf(phi), least_size);
    // In a steady state a small residual can hide an error, which multigrid bounds more loosely.
    expected = change * std::min(1.0, std::max(2 * fall, is_steady ? 100 * reduction : 0));
    if (expected <= std::max(goal.error, tolerance * size)) break;

    const bool is_blocked = moved.obstacle && length * change <= tolerance * size;
    if (!is_blocked && iteration + 1 < goal.max_iterations) continue;
    give_up(phi, stage, moved.obstacle, change, iteration + 1, result.residual);
  }
  return result;
}

StageSolver::Residual StageSolver::evaluate(MultiFab& phi, const Stage& stage, Reuse reuse) {
  reuse == Reuse::nothing ? conduction_.update(phi, stage.time) : conduction_.update_time(phi, stage.time);
  conduction_.set_rate(rate_, phi);
  const CellValues& capacity = conduction_.capacity();
  double bound = std::numeric_limits<double>::infinity();
  if (std::isinf(stage.dt)) {
    residual_.copy_from(rate_);
  } else {
    conduction_.with_capacity_law(stage.old, [&]<class Law>(const Law& law) {
      ParallelFor(std::tie(residual_, std::as_const(phi), stage.old, capacity.field_or(phi),
                           std::as_const(rate_), stage.known),
                  StoreResidual<Law>{law, capacity.reader(), stage.dt, stage.weight},
                  "ashlar::stage_residual");
    });
    bound = stage.dt * ParallelReduce(std::tie(std::as_const(residual_), capacity.field_or(residual_)), Max{},
                                      WarmingRate{capacity.reader()}, "ashlar::stage_bound");
  }
  const double norm = norm2(residual_);
  if (!std::isfinite(norm))
    throw ConvergenceError(
        cat("the heat balance is not finite, where phi runs from ", phi.min(), " to ", phi.max()), 0, norm);
  return {norm, bound};
}

void StageSolver::update_matrix(const MultiFab& phi, const Stage& stage) {
  matrix_dt_.reset();
  MultiFab& sink = correction_;  // It is free until the solve.
  multigrid_.update_coefficients(conduction_.slope(sink, phi, 1 / stage.dt));
  if (std::isinf(stage.dt) && !conduction_.holds_a_temperature() && sink.max() == 0) require_no_net_heat();
  matrix_dt_ = stage.dt;
}

// Only the source may tie the level down, and it may have no slope at the guess. Then the guess is moved the
// way that the body would go, until the net heat changes sign.
void StageSolver::find_a_level(MultiFab& phi, const Stage& stage) {
  conduction_.update(phi, stage.time);
  conduction_.slope(correction_, phi, 0);
  if (conduction_.holds_a_temperature() || correction_.max() > 0) return;
  const double net = conduction_.power().first;
  if (net == 0) return;
  correction_.set(std::copysign(std::max(norm_inf(phi), 1.0), net));
  for (int power = -10; power < 30; ++power) {
    trial_.linear_combination(1, phi, std::ldexp(1.0, power), correction_);
    try {
      conduction_.update(trial_, stage.time);
    } catch (const InputError&) {
      return;
    }
    if (conduction_.power().first / net <= 0) return std::swap(phi, trial_);
  }
}

void StageSolver::require_no_net_heat() {
  const double volume = cell_volume(conduction_.geometry());
  const auto [net, gross] = conduction_.power();
  if (std::abs(net) <= 1e-10 * std::max(gross, norm1(rate_) * volume)) return;
  throw InputError(cat(
      "there is no steady state: the source and the walls bring in ", net,
      " a second, and nothing takes it out as the temperature changes; give a wall dirichlet, convection or "
      "radiation, beside cells that conduct"));
}

// The residual's part along the correction falls from above 0, and changes sign at the best length.
StageSolver::Move StageSolver::move(MultiFab& phi, const Stage& stage, double length, bool may_shorten) {
  const double at_start = may_shorten ? dot(correction_, residual_) : 0;
  std::optional<std::string> obstacle;
  for (int tries = 1;; ++tries) {
    const bool is_last = !may_shorten || tries == most_shortenings;
    trial_.linear_combination(1, phi, length, correction_);
    double shorter = 0.25;
    try {
      const Residual residual = evaluate(trial_, stage);
      const double at_end = is_last ? 0 : dot(correction_, residual_);
      if (at_end >= -std::abs(at_start) / 2) {
        std::swap(phi, trial_);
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
double StageSolver::relaxation(std::optional<MultiFab>& previous, double last_length) const {
  double length = 1;
  if (previous) {
    const double before = dot(*previous, *previous);
    const double both = dot(*previous, correction_);
    const double difference = before - 2 * both + dot(correction_, correction_);
    if (difference > 0 && before > both)
      length = std::clamp(last_length * (before - both) / difference, 0.1, 3.0);
  } else {
    previous = MultiFab::scratch(correction_.layout(), 1, 0);
  }
  previous->copy_from(correction_);
  return length;
}

void StageSolver::apply_inverse(MultiFab& values) {
  correction_.set(0);
  multigrid_.solve(correction_, values, {.tolerance = 0.1});
  values.copy_from(correction_);
}

}  // namespace ashlar::detail::diffusion
