#include "ashlar/diffusion/diffusion.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ashlar/diffusion/stage_solver.hpp"
#include "ashlar/diffusion/unseen_load.hpp"
#include "ashlar/field/fused.hpp"

namespace ashlar {
namespace detail::diffusion {

struct Weigh {
  double factor;
  CellReader capacity;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<double>& values,
                                              const Values& capacities) const {
    values(i, j, k) *= factor * capacity(capacities(i, j, k));
  }
};

// TR-BDF2 (Bank and others, 1985) as a Runge-Kutta method, with Hosea and Shampine's estimate of its error
// (1996).
namespace tr_bdf2 {
constexpr double gamma = 2 - std::numbers::sqrt2;  // the middle stage's time
constexpr double diagonal = gamma / 2;
constexpr double weight = (1 - diagonal) / 2;  // of each of the first two rates
constexpr double error_weights[3] = {(4 * weight - 1) / 3, -1.0 / 3, 2 * diagonal / 3};
}  // namespace tr_bdf2

namespace {

// The ends of a step, moved into it by more than any rounding of the time.
struct Ends {
  double start;
  double end;

  Ends(double time, double dt) {
    const double margin = std::min(std::max(1e-12 * dt, 1e-14 * std::abs(time + dt)), dt / 100);
    start = time + margin;
    end = time + dt - margin;
  }
};

}  // namespace
}  // namespace detail::diffusion

namespace df = detail::diffusion;

// A step is made in `next_`, and is swapped into phi only once it is taken.
class Diffusion::Stepper {
 public:
  Stepper(const std::vector<MultiFab*>& phi, const IntVect& ratio, const DiffusionProblem& problem,
          const DiffusionOptions& options)
      : options_(options),
        phi_(phi, static_cast<double>(ratio.product())),
        next_(phi_, phi[0]->nghost()),
        conduction_(problem, phi_, ratio,
                    is(DiffusionMethod::forward_euler) ? df::Purpose::steps : df::Purpose::slope) {
    detail::require(options.tolerance >= 0 && options.accuracy.value_or(1) > 0,
                    "Diffusion: the tolerance must not be negative, and the accuracy must be above 0");
    if (is(DiffusionMethod::forward_euler)) return;
    const int rates = is(DiffusionMethod::tr_bdf2) ? 2 : is(DiffusionMethod::crank_nicolson) ? 1 : 0;
    for (int n = 0; n < rates; ++n) rates_.emplace_back(phi_, 0);
    if (phi_.size() > 1) take_levels();
    solver_.emplace(conduction_, next_);
  }

  bool is(DiffusionMethod method) const { return options_.method == method; }
  bool is_linear() const { return conduction_.is_linear(); }

  double stability_limit(double time) {
    conduction_.update(phi_, time);
    return conduction_.stability_limit(phi_);
  }

  SolveResult step(double time, double dt) {
    const df::Goal goal{options_.tolerance};
    SolveResult result;
    if (is(DiffusionMethod::steady)) {
      next_.copy_from(phi_);
      result = solver_->solve(next_, {phi_, std::numeric_limits<double>::infinity(), time, phi_}, goal);
      take_next();
      return result;
    }
    require_a_length(dt);
    if (is(DiffusionMethod::forward_euler)) {
      conduction_.update(phi_, time);
      supplied_ = dt * power();
      conduction_.on(0).advance(next_[0], phi_[0], dt);
    } else {
      result = is(DiffusionMethod::tr_bdf2) ? tr_bdf2(time, dt, goal) : theta_method(time, dt, goal);
      supplied_ += last_weight() * dt * power();
    }
    accept();
    return result;
  }

  bool try_explicit_step(double time, double dt, StepControl& control) {
    require_a_length(dt);
    conduction_.update(phi_, time);
    const auto [is_taken, limit, has_moved_on] = conduction_.on(0).try_to_advance(next_[0], phi_[0], dt);
    control.dt = limit;
    if (!is_taken) return false;
    if (has_moved_on && options_.balance != nullptr) conduction_.update(phi_, time);
    supplied_ = dt * power();
    accept();
    return true;
  }

  bool try_implicit_step(double time, double dt, StepControl& control) {
    require_a_length(dt);
    const bool is_retry = std::exchange(rejected_at_, time) == time;
    take_span(control, phi_);
    Verdict verdict;
    try {
      verdict = attempt(time, dt, control, is_retry || time == 0);
    } catch (const Error& error) {
      const bool may_pass = dynamic_cast<const InputError*>(&error) != nullptr ||
                            dynamic_cast<const ConvergenceError*>(&error) != nullptr;
      if (!may_pass || dt < std::max(1e-11 * std::abs(time), 1e-100)) throw;
      control.dt = dt / 4;
      return false;
    }
    const double excess = verdict.excess;
    if (excess > 0.1 && dt < 1e-13 * std::abs(time)) {
      throw ConvergenceError(
          detail::cat("the steps have shrunk to ", dt, " at t = ", time, ", where phi runs from ", phi_.min(),
                      " to ", phi_.max(), ", so it may be running away"),
          0, excess);
    }
    if (excess > 1 || verdict.unseen_load) {
      // After a jump the error falls far more slowly than as dt^3.
      control.dt = excess > 1 ? dt * std::clamp(0.8 / excess, 0.01, 0.5) : *verdict.unseen_load - time;
      return false;
    }
    // Gustafsson's controller: the step that would just have met the accuracy goes on changing as it has
    // been.
    const double ideal = dt / detail::elementary::cbrt(std::max(excess, 0.001));
    const double trend =
        is_retry || control.last_ideal_dt == 0 ? 1 : std::clamp(ideal / control.last_ideal_dt, 0.5, 2.0);
    control.dt = std::min({0.85 * trend * ideal, 5 * dt, longest_step});
    control.last_ideal_dt = ideal;
    supplied_ += last_weight() * dt * power();
    accept();
    rejected_at_.reset();
    return true;
  }

 private:
  static constexpr double longest_step = 1e30;  // Steps would otherwise overflow once nothing changes.

  struct Verdict {
    double excess = 0;                    // the error over what is allowed
    std::optional<double> unseen_load{};  // the time of one that the stages missed
  };

  // A step of TR-BDF2 into `next_`. One that will be rejected is not worth solving well.
  Verdict attempt(double time, double dt, StepControl& control, bool may_follow_a_jump) {
    tr_bdf2(time, dt, {options_.tolerance, accuracy(control) / 30, 25});
    take_span(control, next_);
    const double allowed = accuracy(control);
    const double excess = allowed > 0 ? estimate_error(dt, may_follow_a_jump, allowed) / allowed : 0;
    if (excess > 1) return {excess};
    const df::Ends ends(time, dt);
    const auto unseen =
        df::first_unseen_load(conduction_, next_, {ends.start, time + df::tr_bdf2::gamma * dt, ends.end});
    if (!unseen) solver_->solve(next_, last_stage(time, dt), {options_.tolerance, 0, 100}, df::Reuse::matrix);
    return {excess, unseen};
  }

  static void require_a_length(double dt) {
    detail::require(dt > 0 && std::isfinite(dt), "Diffusion: dt must be finite and above 0, and is ", dt);
  }

  double power() { return options_.balance != nullptr ? conduction_.power().first : 0; }

  // Of the rate at the step's end.
  double last_weight() const {
    return is(DiffusionMethod::tr_bdf2)          ? df::tr_bdf2::diagonal
           : is(DiffusionMethod::crank_nicolson) ? 0.5
                                                 : 1;
  }

  void take_first_rate(double time, double weighted_dt) {
    conduction_.update(phi_, time);
    conduction_.set_rate(rates_[0], phi_);
    supplied_ = weighted_dt * power();
  }

  // This and the next leave what the last stage supplies to their caller.
  SolveResult theta_method(double time, double dt, const df::Goal& goal) {
    const df::Ends ends(time, dt);
    next_.copy_from(phi_);
    supplied_ = 0;
    if (is(DiffusionMethod::backward_euler))
      return solver_->solve(next_, {phi_, dt, ends.end, phi_, 0}, goal);
    take_first_rate(ends.start, dt / 2);
    return solver_->solve(next_, {phi_, dt / 2, ends.end, rates_[0], 1}, goal, df::Reuse::materials);
  }

  // It leaves the first rate in rates_[0], and the sum of the first two in rates_[1].
  SolveResult tr_bdf2(double time, double dt, const df::Goal& goal) {
    using namespace df::tr_bdf2;
    take_first_rate(df::Ends(time, dt).start, weight * dt);
    next_.copy_from(phi_);
    const SolveResult first =
        solver_->solve(next_, {phi_, diagonal * dt, time + df::tr_bdf2::gamma * dt, rates_[0], 1}, goal,
                       df::Reuse::materials);
    supplied_ += weight * dt * power();
    rates_[1].linear_combination(1, rates_[0], 1, solver_->rate());
    SolveResult result = solver_->solve(next_, last_stage(time, dt), goal, df::Reuse::matrix);
    result.iterations += first.iterations;
    return result;
  }

  df::Stage last_stage(double time, double dt) const {
    using namespace df::tr_bdf2;
    return {phi_, diagonal * dt, df::Ends(time, dt).end, rates_[1], weight / diagonal};
  }

  // The estimate is in heat. The stage's matrix turns it into phi, and damps what is too fast to matter. Just
  // after a jump that still overstates the error, and a second damping does not.
  double estimate_error(double dt, bool may_follow_a_jump, double allowed) {
    using namespace df::tr_bdf2;
    df::CompositeField& error = rates_[0];
    error.linear_combination((error_weights[0] - error_weights[1]) / diagonal, error,
                             error_weights[1] / diagonal, rates_[1]);
    error.add(solver_->rate(), error_weights[2] / diagonal);
    solver_->apply_inverse(error);
    const double once = error.norm_inf();
    if (once <= allowed || !may_follow_a_jump) return once;
    for (int level = 0; level < error.size(); ++level) {
      const df::CellValues& capacity = conduction_.on(level).capacity();
      ParallelFor(std::tie(error[level], capacity.field_or(error[level])),
                  df::Weigh{1 / (diagonal * dt), capacity.reader()}, "ashlar::diffusion_error");
    }
    solver_->apply_inverse(error);
    return std::min(once, 1.5 * error.norm_inf());
  }

  static void take_span(StepControl& control, const df::CompositeField& phi) {
    for (const MultiFab* level : phi.addresses()) {
      const auto found = detail::min_max_sum(*level);
      control.lowest = std::min(control.lowest, found.min);
      control.highest = std::max(control.highest, found.max);
    }
  }

  // No estimate can show less than the solves' own error.
  double accuracy(const StepControl& control) const {
    const double noise = 100 * std::max(options_.tolerance, 1e-14) *
                         std::max({-control.lowest, control.highest, df::least_size});
    return std::max(options_.accuracy.value_or(1e-4 * (control.highest - control.lowest)), noise);
  }

  // The capacity was last sampled for phi by forward Euler, and for `next_` by the others.
  void accept() {
    if (options_.balance != nullptr) {
      const bool is_explicit = is(DiffusionMethod::forward_euler);
      const df::CompositeField& sampled = is_explicit ? phi_ : next_;
      const df::CompositeField& other = is_explicit ? next_ : phi_;
      const double heat = conduction_.heat_between(other, sampled, phi_);
      options_.balance->stored += is_explicit ? -heat : heat;
      options_.balance->supplied += supplied_;
    }
    take_next();
  }

  void take_next() {
    conduction_.average_down(next_);
    phi_.swap_values(next_);
  }

  // The caller's ghosts over the level below may hold anything, and so may its covered cells.
  void take_levels() {
    next_.copy_from(phi_);
    take_next();
    next_.set(0);
  }

  DiffusionOptions options_;
  df::CompositeField phi_;
  df::CompositeField next_;
  df::CompositeConduction conduction_;
  std::vector<df::CompositeField> rates_;
  std::optional<df::StageSolver> solver_;
  double supplied_ = 0;                // by the step in `next_`
  std::optional<double> rejected_at_;  // the time of the last attempt, if it failed
};

Diffusion::Diffusion(MultiFab& phi, const DiffusionProblem& problem, const DiffusionOptions& options)
    : Diffusion({&df::with_ghosts(phi, problem.walls.geometry())}, 1, problem, options) {}

Diffusion::Diffusion(const std::vector<MultiFab*>& phi, const IntVect& ratio, const DiffusionProblem& problem,
                     const DiffusionOptions& options)
    : stepper_(std::make_unique<Stepper>(phi, ratio, problem, options)) {}

Diffusion::Diffusion(Diffusion&&) noexcept = default;
Diffusion& Diffusion::operator=(Diffusion&&) noexcept = default;
Diffusion::~Diffusion() = default;

Diffusion::Stepper& Diffusion::stepper() const {
  detail::require(stepper_ != nullptr, "a Diffusion was used after it was moved from");
  return *stepper_;
}

bool Diffusion::is_linear() const { return stepper().is_linear(); }

double Diffusion::stability_limit(double time) { return stepper().stability_limit(time); }

// A first implicit step that is too long is soon cut, and shows how far phi will go.
StepControl Diffusion::start(double time) {
  const double limit = stability_limit(time);
  if (stepper().is(DiffusionMethod::forward_euler)) return {limit};
  return {std::isfinite(1e3 * limit) ? 1e3 * limit : 1e-6};
}

SolveResult Diffusion::step(double time, double dt) { return stepper().step(time, dt); }

bool Diffusion::try_step(double time, double dt, StepControl& control) {
  if (stepper().is(DiffusionMethod::forward_euler)) return stepper().try_explicit_step(time, dt, control);
  detail::require(stepper().is(DiffusionMethod::tr_bdf2),
                  "Diffusion::try_step: only forward_euler and tr_bdf2 choose their steps");
  return stepper().try_implicit_step(time, dt, control);
}

}  // namespace ashlar
