#include "ashlar/multigrid/iteration.hpp"

#include <limits>

namespace ashlar::detail::multigrid {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

template <class T>
class Iteration {
 public:
  Iteration(Equation& equation, Workspace<T>& workspace, const Task& task, int last_iteration = -1)
      : equation_(equation),
        cg_(equation, workspace, task.rhs_norm),
        task_(task),
        options_(task.options),
        last_iteration_(last_iteration),
        reference_(task.rhs_norm) {
    // With no right-hand side the answer is a constant, and has no range of its own.
    if (task.rhs_norm > 0) return;
    const ValueRange x = equation.range_of_x();
    const bool singular = workspace.hierarchy.definiteness() == Definiteness::singular;
    least_range_ = singular ? x.greatest - x.least : x.magnitude();
  }

  // Returns nothing if x has run away. A second solve from the same guess should then end at `best()`.
  std::optional<SolveResult> run() {
    result_.removed_mean = equation_.mean_of_f.high;
    start();
    if (norm() == 0) return result_;
    while (!iterate()) {
      if (has_run_away()) return std::nullopt;
    }
    if (equation_.is_extended()) {
      equation_.round_to_doubles();
      cg_.update_residual(/*balance=*/false);
    }
    result_.residual = residual();
    result_.at_rounding_floor = result_.residual > options_.tolerance && !is_noise();
    return result_;
  }

  int best() const { return best_.iteration; }

 private:
  // Of the iterations that have met the residual, the one with the least error.
  struct Best {
    int iteration = -1;
    double error = std::numeric_limits<double>::infinity();
    double magnitude = 0;
  };

  double norm() const { return cg_.residual_norm(); }
  double residual() const { return norm() / reference_; }
  bool is_noise() const {
    return norm() <= options_.absolute_tolerance * std::sqrt(equation_.coupled_cells());
  }
  bool residual_is_met() const { return residual() <= std::max(goal_, epsilon); }

  void start() {
    require(!std::isnan(norm()), "Multigrid: the first guess's residual is not finite; phi must be");
    if (norm() == 0) return;
    if (reference_ == 0) reference_ = norm();
    result_.initial_residual = residual();
    goal_ = std::min(options_.tolerance, options_.reduction * residual());
    if (cg_.is_deflated()) {
      equation_.balance();  // A long way leaves rounding, for the next to take out.
      cg_.update_residual(/*balance=*/true);
    }
    mark_ = lowest_ = residual();
  }

  // Takes a step, or returns true if the solve is over.
  bool iterate() {
    if (norm() == 0 || is_noise() || result_.iterations == last_iteration_) {
      conserve();
      return true;
    }
    // Where the answer is good enough by what is at hand, no more cycles are spent on showing it.
    std::optional<ErrorScale> scale;
    if (residual_is_met()) {
      const double allowed = scale.emplace(measure()).near_limit(options_.tolerance);
      if (error_by_sinks() <= allowed || (is_correction_new_ && error_by_correction() <= allowed)) {
        conserve();
        if (residual_is_met()) return true;
      }
    }

    const Step step = cg_.next_step();
    const bool must_end = !step.is_possible() || result_.iterations == options_.max_iterations ||
                          result_.iterations > last_progress_ + patience;
    note_best();
    const bool is_stuck = !scale && is_at_floor(step);
    if (is_stuck) scale = measure();
    is_correction_new_ = !scale;
    if (scale && is_accurate(*scale, step.is_restart, must_end)) {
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
    const bool is_rounding = cg_.residual_is_rounding();
    if (!task_.conditioning.may_float()) return is_rounding;
    // A floating region with a net source drives x, and so the floor, up without end.
    if (is_rounding) equation_.extend();
    return is_rounding && residual() <= 1e-12;
  }

  // By the last correction. If the solve must end, it throws rather than return false.
  bool is_accurate(const ErrorScale& scale, bool is_stalled, bool must_end) {
    const double error = std::min(error_by_correction(), error_by_sinks());
    const double aim = scale.aim(options_.tolerance);
    if (error <= (is_stalled || must_end ? scale.limit(options_.tolerance) : aim)) return true;
    if (must_end) {
      give_up(cat("phi may be off by ", error, ", where its range is ", scale.range,
                  ". Lower the contrast in the coefficients, or loosen the tolerance"));
    }
    // Doubles serve until the correction that would end the solve is lost in their rounding.
    if (aim < 64 * epsilon * scale.magnitude * shortfall()) equation_.extend();
    return false;
  }

  // A floating region's imbalance may keep the residual from a tolerance near rounding.
  void note_best() {
    if (!task_.conditioning.may_float() || residual() > std::max(goal_, 1e-12)) return;
    const double error = error_by_correction();
    if (error < best_.error) best_ = {result_.iterations, error, equation_.range_of_x().magnitude()};
  }

  // No step can remove that imbalance, however small. Steps that go on to try move the region's level further
  // than any error could be.
  bool has_run_away() const {
    if (best_.iteration < 0 || last_iteration_ >= 0) return false;
    return !(equation_.range_of_x().magnitude() <= 2 * best_.magnitude + 1e3 * best_.error);
  }

  void take(const Step& step) {
    cg_.take(step);
    ++result_.iterations;
    if (residual() < mark_ / 2) {
      mark_ = residual();
      last_progress_ = result_.iterations;
    }
    lowest_ = std::min(lowest_, residual());
  }

  void conserve() {
    if (task_.conserve && !cg_.is_deflated()) cg_.update_residual(/*balance=*/true);
  }

  // Even 32 digits could not show an error by a correction that falls shorter.
  double shortfall() const { return std::min(task_.conditioning.shortfall(), 1e20); }

  ErrorScale measure() const {
    const auto [least, greatest] = equation_.range_of_x();
    // Among denormal numbers, rounding is no longer relative.
    const double tiniest = std::numeric_limits<double>::min() * shortfall() / std::min(1.0, equation_.unit());
    const double size = std::max(-least, greatest) + tiniest;
    return {std::max(greatest - least, least_range_), size};
  }

  double error_by_sinks() const {
    const double sink = task_.conditioning.least_sink();
    return sink > 0 ? cg_.greatest_residual() / sink : std::numeric_limits<double>::infinity();
  }

  double error_by_correction() const { return cg_.greatest_correction(shortfall()); }

  [[noreturn]] void give_up(const std::string& shortcoming) const {
    throw ConvergenceError(
        cat("Multigrid: no convergence in ", result_.iterations, " iterations: the residual went from ",
            result_.initial_residual, " to ", residual(), ", was ", lowest_, " at its lowest, and ",
            shortcoming, ". If B is zero all round a region that has no A, f must sum to zero there"),
        result_.iterations, residual());
  }

  static constexpr int patience = 2000;  // iterations in which the residual must halve

  Equation& equation_;
  ConjugateGradients<T> cg_;
  const Task& task_;
  const SolveOptions& options_;
  int last_iteration_;

  double reference_;
  double goal_ = 0;
  double least_range_ = 0;
  bool is_correction_new_ = false;  // no error has been estimated from it

  double lowest_ = 0;
  double mark_ = 0;
  int last_progress_ = 0;
  Best best_;
  SolveResult result_;
};

}  // namespace

template <class T>
SolveResult converge(Equation& equation, Workspace<T>& workspace, const Task& task) {
  Iteration<T> first(equation, workspace, task);
  if (const auto result = first.run()) return *result;
  // It takes the same steps again, which spares a copy of the best answer.
  equation.clear(task.options.time);
  equation.set_x(task.first_guess);
  return Iteration<T>(equation, workspace, task, first.best()).run().value();
}

template SolveResult converge(Equation&, Workspace<float>&, const Task&);
template SolveResult converge(Equation&, Workspace<double>&, const Task&);

}  // namespace ashlar::detail::multigrid
