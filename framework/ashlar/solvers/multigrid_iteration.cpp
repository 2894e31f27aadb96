#include "ashlar/solvers/multigrid_iteration.hpp"

#include <cmath>
#include <limits>

#include "ashlar/field/reductions.hpp"

namespace ashlar::detail::multigrid {
namespace {

struct Turn {
  float keep;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<float>& direction,
                                              const Array4<const float>& u) const {
    direction(i, j, k) = u(i, j, k) + keep * direction(i, j, k);
  }
};

struct Energy {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Row<float>& row,
                                                const Array4<const float>& direction) const {
    return static_cast<double>(direction(row.cell)) * row.times(direction);
  }
};

struct Advance {
  double step;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<double>& x,
                                              const Array4<const float>& direction) const {
    x(i, j, k) += step * direction(i, j, k);
  }
};

[[noreturn]] void give_up(const SolveResult& result, double lowest, double goal) {
  throw Error(cat("Multigrid: no convergence in ", result.iterations, " iterations: the residual went from ",
                  result.initial_residual, " to ", result.residual, ", was ", lowest,
                  " at its lowest, and the tolerance is ", goal,
                  ". If B is zero all round a region that has no A, f must sum to zero there"));
}

}  // namespace

Iteration::Iteration(const Layout& layout, const IntVect& reach) : direction_(layout, 1, reach) {
  direction_.set(0);  // The ghosts beyond walls stay so.
}

double Iteration::turn(const Level& level, double keep) {
  if (keep == 0) direction_.set(0);  // A solve that failed may have left NaN.
  ParallelFor(std::tie(direction_, level.u), Turn{static_cast<float>(keep)}, "ashlar::multigrid_turn");
  direction_.fill_boundary(level.grid.geometry(), star);
  return level.matrix.reduce_rows("ashlar::multigrid_energy", Sum{}, Energy{}, std::as_const(direction_));
}

SolveResult Iteration::run(Equation& equation, Hierarchy& hierarchy, const Forcing& forcing, double rhs_norm,
                           const SolveOptions& options) {
  require(options.reduction >= 0 && options.reduction <= 1,
          "Multigrid: the reduction must be from 0 to 1, and is ", options.reduction);
  const auto scale_for = [](double norm) {
    return std::isnormal(norm) ? std::ldexp(1.0, -std::ilogb(norm)) : 1;
  };
  Level& level = hierarchy.finest();
  double scale = scale_for(rhs_norm);
  const auto update_residual = [&] {
    if (forcing.supply) equation.balance(*forcing.supply);
    return equation.store_residual(level.rhs, scale, forcing);
  };
  double norm = update_residual();
  require(!std::isnan(norm), "Multigrid: the first guess's residual is not finite; phi must be");
  if (norm == 0) return {.removed_mean = forcing.mean};
  const double reference = rhs_norm > 0 ? rhs_norm : norm;
  SolveResult result{0, norm / reference, norm / reference, false, forcing.mean};

  // A floor above the right-hand side is believed only if the first guess had it, and not if x has run away.
  const double highest_floor =
      std::max(reference, 2 * norm > reference ? 16 * equation.rounding_floor(scale, forcing) : 0);
  double lowest = result.residual;
  double last_error = 0;  // residual . cycle(residual), which estimates the square of the error's energy
  double last_scale = scale;
  const double goal = std::min(options.tolerance, options.reduction * result.initial_residual);
  while (!(result.residual <= goal)) {
    result.at_rounding_floor = result.residual <= std::numeric_limits<double>::epsilon();
    if (result.at_rounding_floor) break;
    hierarchy.cycle();
    const double error = dot(level.rhs, level.u);
    const double rescaled = scale / last_scale;
    const double fall = last_error > 0 ? error / (last_error * rescaled * rescaled) : 0;
    const double energy = turn(level, fall * rescaled);
    const bool can_step = error > 0 && energy > 0 && std::isfinite(error / energy);
    // A problem with no solution drives x, and so the floor, up without end, but the residual rises first.
    if ((fall > 0.5 || !can_step) && result.residual <= 4 * lowest) {
      result.at_rounding_floor = norm <= std::min(highest_floor, equation.rounding_floor(scale, forcing));
      if (result.at_rounding_floor) break;
    }
    if (!can_step && result.residual <= options.tolerance) break;
    if (!can_step || result.iterations == options.max_iterations) give_up(result, lowest, goal);

    ParallelFor(std::tie(equation.x(), std::as_const(direction_)),
                Advance{error / energy / scale / equation.unit()}, "ashlar::multigrid_advance");
    last_error = error;
    last_scale = std::exchange(scale, scale_for(norm));
    norm = update_residual();
    ++result.iterations;
    result.residual = norm / reference;
    lowest = std::min(lowest, result.residual);
  }
  if (result.residual <= options.tolerance) result.at_rounding_floor = false;
  return result;
}

}  // namespace ashlar::detail::multigrid
