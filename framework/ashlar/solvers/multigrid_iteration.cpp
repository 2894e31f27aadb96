#include "ashlar/solvers/multigrid_iteration.hpp"

#include <cmath>
#include <limits>

#include "ashlar/field/reductions.hpp"

namespace ashlar::detail::multigrid {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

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

// One solve. The finest level's rhs is `scale_` times the residual, and its u the last cycle's correction.
template <class T>
class ConjugateGradients {
 public:
  ConjugateGradients(Equation& equation, Hierarchy<T>& hierarchy, FabArray<T>& direction, const Task& task)
      : equation_(equation),
        hierarchy_(hierarchy),
        level_(hierarchy.finest()),
        direction_(direction),
        task_(task),
        options_(task.options),
        deflated_(hierarchy.tie() == Tie::loose),
        scale_(scale_for(task.rhs_norm)),
        reference_(task.rhs_norm) {}

  SolveResult run() {
    result_.removed_mean = task_.forcing.mean.high;
    start();
    if (norm_ == 0) return result_;
    while (!iterate()) continue;
    if (equation_.is_extended()) {
      equation_.round_to_doubles();
      norm_ = equation_.store_residual(level_.rhs, scale_, task_.forcing);
    }
    result_.residual = residual();
    result_.at_rounding_floor = result_.residual > options_.tolerance && !is_noise();
    return result_;
  }

 private:
  struct Step {
    double length = 0;
    bool is_slow = false;
    bool is_restart = false;  // rounding has spoilt the earlier directions
  };

  double residual() const { return norm_ / reference_; }
  bool is_noise() const {
    return norm_ <= options_.absolute_tolerance * std::sqrt(equation_.coupled_cells());
  }
  bool residual_is_met() const { return residual() <= std::max(goal_, epsilon); }

  void start() {
    // With no right-hand side the answer is a constant, and has no range of its own.
    if (task_.rhs_norm == 0) {
      const MultiFab& x = equation_.x();
      least_range_ = hierarchy_.tie() == Tie::none ? x.max() - x.min() : norm_inf(x);
    }
    norm_ = equation_.store_residual(level_.rhs, scale_, task_.forcing);
    require(!std::isnan(norm_), "Multigrid: the first guess's residual is not finite; phi must be");
    if (norm_ == 0) return;
    if (reference_ == 0) reference_ = norm_;
    mark_ = lowest_ = result_.initial_residual = residual();
    goal_ = std::min(options_.tolerance, options_.reduction * residual());
    if (deflated_) {
      equation_.balance(task_.forcing);  // A long way leaves rounding, for the next to take out.
      update_residual();
      mark_ = lowest_ = residual();
    }
    // A floor above the right-hand side is believed if the first guess had it, and not if x has run away.
    highest_floor_ = std::max(reference_, 2 * norm_ > reference_ ? 16 * rounding_floor() : 0);
  }

  void update_residual() {
    if (deflated_) equation_.balance(task_.forcing);
    norm_ = equation_.store_residual(level_.rhs, scale_, task_.forcing);
  }

  double rounding_floor() const { return equation_.rounding_floor(scale_, task_.forcing); }

  // Takes a step, or returns true if the solve is over.
  bool iterate() {
    if (norm_ == 0 || is_noise()) return true;
    // Where the answer is good enough by what is at hand, no more cycles are spent on showing it.
    std::optional<Yardstick> yardstick;
    if (residual_is_met()) {
      const double aim = yardstick.emplace(measure()).near_limit(options_.tolerance);
      const bool within = error_by_sinks() <= aim || (is_correction_new_ && error_by_correction() <= aim);
      if (within && conserves()) return true;
    }

    const Step step = next_step();
    const bool can_step = step.length > 0 && std::isfinite(step.length);
    const bool must_end = !can_step || result_.iterations == options_.max_iterations ||
                          result_.iterations > last_progress_ + patience;

    // A problem with no solution drives x, and so the floor, up without end, but the residual rises first.
    const bool at_floor = !yardstick && (step.is_slow || !can_step) && residual() <= 4 * lowest_ &&
                          norm_ <= std::min(highest_floor_, rounding_floor());
    if (at_floor || (!can_step && residual() <= options_.tolerance)) yardstick = measure();
    is_correction_new_ = !yardstick;
    if (yardstick) {
      const double error = std::min(error_by_correction(), error_by_sinks());
      const double allowed = must_end || step.is_restart ? yardstick->limit(options_.tolerance)
                                                         : yardstick->aim(options_.tolerance);
      if (error <= allowed && (conserves() || must_end || at_floor)) return true;
      if (must_end)
        give_up(cat("phi may be off by ", error, ", where its range is ", yardstick->range,
                    ". Lower the contrast in the coefficients, or loosen the tolerance"));
    }
    if (must_end) give_up(cat("the tolerance is ", goal_));
    // Doubles serve until the correction that would end the solve is lost in their rounding.
    if (step.is_restart ||
        (yardstick && yardstick->aim(options_.tolerance) < 64 * epsilon * yardstick->magnitude * shortfall()))
      equation_.extend();

    equation_.advance(step.length / correction_scale_ / equation_.unit(), direction_);
    scale_ = scale_for(norm_);
    update_residual();
    ++result_.iterations;
    if (residual() < mark_ / 2) {
      mark_ = residual();
      last_progress_ = result_.iterations;
    }
    lowest_ = std::min(lowest_, residual());
    return false;
  }

  // Runs a cycle, and sets the direction.
  Step next_step() {
    const double rescaled = scale_ / std::exchange(correction_scale_, scale_);
    hierarchy_.cycle();
    if (deflated_) equation_.deflate(level_.u);
    const double last_rho = std::exchange(rho_, dot(level_.rhs, level_.u));
    const double beta = last_rho > 0 ? rho_ / (last_rho * rescaled * rescaled) : 0;
    const double energy = turn(beta * rescaled);
    if (!(rho_ > 0)) return {};
    if (beta <= 0.5) return {rho_ / energy};
    // The slope is rho until the residual is mostly rounding. Steps that still assumed so would run away.
    const double slope = dot(level_.rhs, direction_);
    if (std::abs(slope - rho_) <= rho_ / 4) return {slope / energy, true};
    return {rho_ / turn(0), true, true};
  }

  // Makes the direction the correction plus `beta` times itself, and returns direction . matrix direction.
  double turn(double beta) {
    if (beta == 0) direction_.set(0);  // A solve that failed may have left NaN.
    ParallelFor(std::tie(direction_, std::as_const(level_.u)), NextDirection<T>{static_cast<T>(beta)},
                "ashlar::multigrid_turn");
    direction_.fill_boundary(level_.grid.geometry(), star);
    constexpr const char* name = "ashlar::multigrid_energy";
    const auto& direction = direction_;
    if (!equation_.is_extended()) return level_.matrix.reduce_rows(name, Sum{}, Energy<T>{}, direction);
    return level_.matrix.template reduce_rows<Rows::stored>(name, Sum{}, Energy<double>{}, direction);
  }

  // Balances the answer if that is asked for, and returns whether the residual is then still met.
  bool conserves() {
    if (!task_.conserve || deflated_) return true;
    equation_.balance(task_.forcing);
    update_residual();
    return residual_is_met();
  }

  // Even 32 digits could not show an error by a correction that falls shorter.
  double shortfall() const { return std::min(task_.conditioning.shortfall(), 1e20); }

  Yardstick measure() const {
    const double least = equation_.x().min();
    const double greatest = equation_.x().max();
    const double size = std::max(-least, greatest) + std::numeric_limits<double>::min();
    return {std::max(greatest - least, least_range_), size};
  }

  double error_by_sinks() const {
    const double sink = task_.conditioning.least_sink();
    return sink > 0 ? norm_inf(level_.rhs) / scale_ / sink : std::numeric_limits<double>::infinity();
  }

  double error_by_correction() const {
    return shortfall() * norm_inf(level_.u) / correction_scale_ / equation_.unit();
  }

  [[noreturn]] void give_up(const std::string& shortcoming) const {
    throw Error(cat("Multigrid: no convergence in ", result_.iterations,
                    " iterations: the residual went from ", result_.initial_residual, " to ", residual(),
                    ", was ", lowest_, " at its lowest, and ", shortcoming,
                    ". If B is zero all round a region that has no A, f must sum to zero there"));
  }

  static constexpr int patience = 2000;  // iterations in which the residual must halve

  Equation& equation_;
  Hierarchy<T>& hierarchy_;
  Level<T>& level_;
  FabArray<T>& direction_;
  const Task& task_;
  const SolveOptions& options_;
  bool deflated_;  // `balance` finds the constant in x, and the steps leave it alone

  double scale_;
  double norm_ = 0;
  double reference_;
  double goal_ = 0;
  double highest_floor_ = 0;
  double least_range_ = 0;

  double correction_scale_ = 1;
  bool is_correction_new_ = false;  // no error has been estimated from it
  double rho_ = 0;                  // residual . correction, as scaled

  double lowest_ = 0;
  double mark_ = 0;
  int last_progress_ = 0;
  SolveResult result_;
};

}  // namespace

template <class T>
Iteration<T>::Iteration(const Grid& grid, const Layout& layout, bool varies)
    : hierarchy_(grid, layout, varies), direction_(layout, 1, grid.finest().reach(1)) {
  direction_.set(0);  // The ghosts beyond walls stay so.
}

template <class T>
SolveResult Iteration<T>::run(Equation& equation, const Task& task) {
  require(task.options.reduction >= 0 && task.options.reduction <= 1,
          "Multigrid: the reduction must be from 0 to 1, and is ", task.options.reduction);
  return ConjugateGradients<T>(equation, hierarchy_, direction_, task).run();
}

template class Iteration<float>;
template class Iteration<double>;

}  // namespace ashlar::detail::multigrid
