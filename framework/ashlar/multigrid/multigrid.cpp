#include "ashlar/multigrid/multigrid.hpp"

#include <cmath>
#include <limits>
#include <variant>

#include "ashlar/multigrid/accuracy.hpp"
#include "ashlar/multigrid/intake.hpp"
#include "ashlar/multigrid/iteration.hpp"
#include "ashlar/walls/wall_plan.hpp"

namespace ashlar {

namespace mg = detail::multigrid;

class Multigrid::Solver {
 public:
  Solver(const Layout& layout, const Walls& walls, const EllipticOperator& op)
      : given_(covering(layout, walls.geometry().domain())),
        grid_(walls.geometry()),
        working_(mg::aligned(given_, grid_)),
        grips_(walls),
        equation_(make_equation(walls, op)),
        iteration_(make_iteration()) {
    // What is made at first use is made now, so the matrices are set even if each solve will set them again.
    if (grips_.vary_in_time()) {
      detail::WallPlan::get(detail::storage(equation_.x()), grips_.probing(), mg::star);
      equation_.x().set(1);
      set_matrices(equation_.x());
    } else {
      set_matrices(equation_.take_grips(grips_, 0));
    }
    if (working_ == given_) return;
    MultiFab outside(given_, 1, 0);
    moved_.emplace(working_, 1, 0).copy_from(outside);
    outside.copy_from(*moved_);
  }

  SolveResult solve(MultiFab& phi, const MultiFab& f, const SolveOptions& options) {
    mg::require_on(phi, "phi", given_);
    mg::require_on(f, "f", given_);
    detail::require(options.tolerance >= 0 && options.max_iterations >= 0, "Multigrid: the tolerance is ",
                    options.tolerance, " and max_iterations is ", options.max_iterations,
                    "; neither may be negative");
    detail::require(options.absolute_tolerance >= 0, "Multigrid: the absolute tolerance is ",
                    options.absolute_tolerance, "; it must not be negative");
    if (grips_.vary_in_time()) set_matrices(equation_.take_grips(grips_, options.time));
    if (moved_) moved_->copy_from(f, 0, 0, 1);
    const mg::Forcing forcing{moved_ ? *moved_ : f};
    equation_.require_none_stranded(forcing.f);

    return std::visit([&](auto& iteration) { return solve_by(iteration, phi, forcing, options); },
                      iteration_);
  }

  void apply(MultiFab& result, const MultiFab& phi, double time) {
    mg::require_on(result, "the result", given_);
    mg::require_on(phi, "phi", given_);
    if (grips_.vary_in_time()) equation_.take_grips(grips_, time);
    equation_.clear(time);
    mg::copy_values(equation_.x(), phi);
    equation_.apply(moved_ ? *moved_ : result);
    if (moved_) result.copy_from(*moved_, 0, 0, 1);
  }

 private:
  using Iteration = std::variant<mg::Iteration<float>, mg::Iteration<double>>;

  static Layout covering(const Layout& layout, const Box& domain) {
    const BoxArray& boxes = layout.boxes();
    detail::require(boxes.bounds() == domain && boxes.num_cells() == domain.num_points(),
                    "Multigrid: the layout has ", boxes.num_cells(), " cells within ", boxes.bounds(),
                    "; it must cover the domain, ", domain);
    return layout;
  }

  mg::Equation make_equation(const Walls& walls, const EllipticOperator& op) {
    auto matrix = mg::exact_matrix(op, walls.geometry(), given_, working_, grips_.vary_in_space());
    conditioning_ = mg::Conditioning(matrix, walls.geometry());
    return {working_, walls, std::move(matrix),
            grips_.vary_in_space() ? mg::Extension::always : conditioning_.extension()};
  }

  Iteration make_iteration() const {
    const bool varies = equation_.matrix().stored.has_value();
    if (conditioning_.needs_double_cycle()) return mg::Iteration<double>(grid_, working_, varies);
    return mg::Iteration<float>(grid_, working_, varies);
  }

  void set_matrices(const MultiFab& probe) {
    const auto set = [&](auto& iteration) {
      iteration.hierarchy().set_matrices(equation_.matrix(), equation_.unit(), grips_, probe);
      conditioning_.take_links(iteration.hierarchy().finest());
    };
    std::visit(set, iteration_);
  }

  template <class T>
  SolveResult solve_by(mg::Iteration<T>& iteration, MultiFab& phi, mg::Forcing forcing,
                       const SolveOptions& options) {
    // The right-hand side is the residual of zero.
    equation_.clear(options.time);
    double scale = 1;
    const double rhs_norm = equation_.store_residual(iteration.hierarchy().finest().rhs, scale, forcing);
    detail::require(!std::isnan(rhs_norm), "Multigrid: the right-hand side is not finite; f must be");
    const bool singular = iteration.hierarchy().tie() == mg::Tie::none;
    if (singular) forcing.mean.high = mean_to_remove(forcing, rhs_norm, options);
    if (singular && equation_.is_extended()) forcing.mean.low = equation_.mean_residual(forcing);

    mg::copy_values(equation_.x(), phi);
    const double mean = singular ? equation_.mean_of_x() : 0;
    const mg::Task task{forcing, rhs_norm, options, conditioning_, !singular && grips_.none(), [&] {
                          equation_.clear(options.time);
                          mg::copy_values(equation_.x(), phi);
                        }};
    const SolveResult result = iteration.run(equation_, task);
    if (singular) equation_.add_to_x(mean - equation_.mean_of_x());
    mg::copy_values(phi, equation_.x());
    return result;
  }

  // No phi changes the sum of a singular problem's residual, so it must start within the tolerance.
  double mean_to_remove(const mg::Forcing& forcing, double rhs_norm, const SolveOptions& options) {
    const double mean = equation_.mean_residual(forcing);
    const double share = rhs_norm > 0 ? std::abs(mean) * std::sqrt(equation_.coupled_cells()) / rhs_norm : 0;
    constexpr double rounding = 64 * std::numeric_limits<double>::epsilon();
    detail::require(options.remove_mean || share <= std::max(options.tolerance, rounding) ||
                        std::abs(mean) <= options.absolute_tolerance,
                    "Multigrid: the right-hand side is inconsistent: no wall or sink ties phi down, so f and "
                    "the flux in through the walls must sum to zero, and their mean over the cells is ",
                    mean, ", or ", share,
                    " of the right-hand side. If that is only an error of rounding or sampling, set "
                    "SolveOptions::remove_mean or absolute_tolerance");
    return mean;
  }

  Layout given_;
  mg::Grid grid_;
  Layout working_;
  mg::WallGrips grips_;
  mg::Conditioning conditioning_;  // set with the equation
  mg::Equation equation_;
  Iteration iteration_;
  std::optional<MultiFab> moved_;  // f or a product, if the two layouts differ
};

Multigrid::Multigrid(const Layout& layout, const Walls& walls, const EllipticOperator& op)
    : solver_(std::make_unique<Solver>(layout, walls, op)) {}

Multigrid::Multigrid(Multigrid&&) noexcept = default;
Multigrid& Multigrid::operator=(Multigrid&&) noexcept = default;
Multigrid::~Multigrid() = default;

Multigrid::Solver& Multigrid::solver() const {
  detail::require(solver_ != nullptr, "a Multigrid was used after it was moved from");
  return *solver_;
}

SolveResult Multigrid::solve(MultiFab& phi, const MultiFab& f, const SolveOptions& options) {
  return solver().solve(phi, f, options);
}

void Multigrid::apply(MultiFab& result, const MultiFab& phi, double time) {
  solver().apply(result, phi, time);
}

}  // namespace ashlar
