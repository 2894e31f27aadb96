#include "ashlar/multigrid/iteration.hpp"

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
  ConjugateGradients(Equation& equation, Hierarchy<T>& hierarchy, FabArray<T>& direction, const Task& task,
                     int last_iteration = -1)
      : equation_(equation),
        hierarchy_(hierarchy),
        level_(hierarchy.finest()),
        direction_(direction),
        task_(task),
        options_(task.options),
        last_iteration_(last_iteration),
        deflated_(hierarchy.tie() == Tie::loose),
        scale_(scale_for(task.rhs_norm)),
        reference_(task.rhs_norm) {}

  // Returns nothing if x has run away. A second solve from the same guess should then end at `best()`.
  std::optional<SolveResult> run() {
    result_.removed_mean = task_.forcing.mean.high;
    start();
    if (norm_ == 0) return result_;
    while (!iterate()) {
      if (has_run_away()) return std::nullopt;
    }
    if (equation_.is_extended()) {
      equation_.round_to_doubles();
      norm_ = equation_.store_residual(level_.rhs, scale_, task_.forcing);
    }
    result_.residual = residual();
    result_.at_rounding_floor = result_.residual > options_.tolerance && !is_noise();
    return result_;
  }

  int best() const { return best_.iteration; }

 private:
  struct Step {
    double length = 0;
    bool is_slow = false;
    bool is_restart = false;  // rounding has spoilt the earlier directions

    bool is_possible() const { return length > 0 && std::isfinite(length); }
  };

  // Of the iterations that have met the residual, the one with the least error.
  struct Best {
    int iteration = -1;
    double error = std::numeric_limits<double>::infinity();
    double magnitude = 0;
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
    result_.initial_residual = residual();
    goal_ = std::min(options_.tolerance, options_.reduction * residual());
    if (deflated_) {
      equation_.balance(task_.forcing);  // A long way leaves rounding, for the next to take out.
      update_residual();
    }
    mark_ = lowest_ = residual();
  }

  void update_residual() {
    if (deflated_) equation_.balance(task_.forcing);
    norm_ = equation_.store_residual(level_.rhs, scale_, task_.forcing);
  }

  // Takes a step, or returns true if the solve is over.
  bool iterate() {
    if (norm_ == 0 || is_noise() || result_.iterations == last_iteration_) {
      conserve();
      return true;
    }
    // Where the answer is good enough by what is at hand, no more cycles are spent on showing it.
    std::optional<Yardstick> yardstick;
    if (residual_is_met()) {
      const double allowed = yardstick.emplace(measure()).near_limit(options_.tolerance);
      if (error_by_sinks() <= allowed || (is_correction_new_ && error_by_correction() <= allowed)) {
        conserve();
        if (residual_is_met()) return true;
      }
    }

    const Step step = next_step();
    const bool must_end = !step.is_possible() || result_.iterations == options_.max_iterations ||
                          result_.iterations > last_progress_ + patience;
    note_best();
    const bool is_stuck = !yardstick && is_at_floor(step);
    if (is_stuck) yardstick = measure();
    is_correction_new_ = !yardstick;
    if (yardstick && is_accurate(*yardstick, step.is_restart, must_end)) {
      conserve();
      if (residual_is_met() || is_stuck || must_end) return true;
    }
    if (must_end) give_up(cat("the tolerance is ", goal_));
    if (step.is_restart) equation_.extend();
    take(step);
    return false;
  }

  // Whether rounding keeps the residual from its goal.
  bool is_at_floor(const Step& step) {
    if (!step.is_possible() && residual() <= options_.tolerance) return true;
    if (step.is_possible() && !step.is_slow) return false;
    const bool is_rounding = norm_ <= equation_.rounding_floor(scale_, task_.forcing);
    if (!task_.conditioning.may_float()) return is_rounding;
    // A floating region with a net source drives x, and so the floor, up without end.
    if (is_rounding) equation_.extend();
    return is_rounding && residual() <= 1e-12;
  }

  // By the last correction. If the solve must end, it throws rather than return false.
  bool is_accurate(const Yardstick& yardstick, bool is_stalled, bool must_end) {
    const double error = std::min(error_by_correction(), error_by_sinks());
    const double aim = yardstick.aim(options_.tolerance);
    if (error <= (is_stalled || must_end ? yardstick.limit(options_.tolerance) : aim)) return true;
    if (must_end) {
      give_up(cat("phi may be off by ", error, ", where its range is ", yardstick.range,
                  ". Lower the contrast in the coefficients, or loosen the tolerance"));
    }
    // Doubles serve until the correction that would end the solve is lost in their rounding.
    if (aim < 64 * epsilon * yardstick.magnitude * shortfall()) equation_.extend();
    return false;
  }

  // A floating region's imbalance may keep the residual from a tolerance near rounding.
  void note_best() {
    if (!task_.conditioning.may_float() || residual() > std::max(goal_, 1e-12)) return;
    const double error = error_by_correction();
    if (error < best_.error) best_ = {result_.iterations, error, norm_inf(equation_.x())};
  }

  // No step can remove that imbalance, however small. Steps that go on to try move the region's level further
  // than any error could be.
  bool has_run_away() const {
    if (best_.iteration < 0 || last_iteration_ >= 0) return false;
    return !(norm_inf(equation_.x()) <= 2 * best_.magnitude + 1e3 * best_.error);
  }

  void take(const Step& step) {
    equation_.advance(step.length / correction_scale_ / equation_.unit(), direction_);
    scale_ = scale_for(norm_);
    update_residual();
    ++result_.iterations;
    if (residual() < mark_ / 2) {
      mark_ = residual();
      last_progress_ = result_.iterations;
    }
    lowest_ = std::min(lowest_, residual());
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

  void conserve() {
    if (!task_.conserve || deflated_) return;
    equation_.balance(task_.forcing);
    update_residual();
  }

  // Even 32 digits could not show an error by a correction that falls shorter.
  double shortfall() const { return std::min(task_.conditioning.shortfall(), 1e20); }

  Yardstick measure() const {
    const double least = equation_.x().min();
    const double greatest = equation_.x().max();
    // Among denormal numbers, rounding is no longer relative.
    const double tiniest = std::numeric_limits<double>::min() * shortfall() / std::min(1.0, equation_.unit());
    const double size = std::max(-least, greatest) + tiniest;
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
  int last_iteration_;
  bool deflated_;  // `balance` finds the constant in x, and the steps leave it alone

  double scale_;
  double norm_ = 0;
  double reference_;
  double goal_ = 0;
  double least_range_ = 0;

  double correction_scale_ = 1;
  bool is_correction_new_ = false;  // no error has been estimated from it
  double rho_ = 0;                  // residual . correction, as scaled

  double lowest_ = 0;
  double mark_ = 0;
  int last_progress_ = 0;
  Best best_;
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
  ConjugateGradients<T> first(equation, hierarchy_, direction_, task);
  if (const auto result = first.run()) return *result;
  // It takes the same steps again, which spares a copy of the best answer.
  task.reset();
  return ConjugateGradients<T>(equation, hierarchy_, direction_, task, first.best()).run().value();
}

template class Iteration<float>;
template class Iteration<double>;

}  // namespace ashlar::detail::multigrid
