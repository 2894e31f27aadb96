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
  Solver(const Layout& layout, const Walls& walls)
      : given_(layout),
        grid_(walls.geometry()),
        working_(mg::aligned(mg::merged(given_), grid_)),
        walls_(walls),
        moved_(make_moved()),
        equation_(working_, walls) {}

  void update_coefficients(const EllipticOperator& op) {
    has_coefficients_ = false;
    mg::Matrix<double>& matrix = equation_.matrix();
    mg::set_exact_matrix(matrix, op, grid_.finest(), given_, walls_.vary_in_space(), equation_.x());
    conditioning_ = mg::Conditioning(matrix, grid_.finest());
    equation_.survey_matrix(walls_.vary_in_space() ? mg::Extension::always : conditioning_.extension());
    conditioning_.needs_double_cycle() ? keep_or_make_levels<double>() : keep_or_make_levels<float>();
    // What is made at first use is made now, so the matrices are set even if each solve will set them again.
    if (walls_.vary_in_time()) {
      detail::WallPlan::get(detail::storage(equation_.x()), walls_.probing(), mg::star)->reserve();
      equation_.x().set(1);
      set_matrices(equation_.x());
    } else {
      set_matrices(equation_.take_walls(walls_, 0));
    }
    has_coefficients_ = true;
  }

  SolveResult solve(MultiFab& phi, const MultiFab& f, const SolveOptions& options) {
    require_ready(phi, f, "f");
    detail::require(options.tolerance >= 0 && options.max_iterations >= 0, "Multigrid: the tolerance is ",
                    options.tolerance, " and max_iterations is ", options.max_iterations,
                    "; neither may be negative");
    detail::require(options.absolute_tolerance >= 0, "Multigrid: the absolute tolerance is ",
                    options.absolute_tolerance, "; it must not be negative");
    detail::require(options.reduction >= 0 && options.reduction <= 1,
                    "Multigrid: the reduction must be from 0 to 1, and is ", options.reduction);
    if (walls_.vary_in_time()) set_matrices(equation_.take_walls(walls_, options.time));
    if (moved_) moved_->copy_from(f, 0, 0, 1);
    const mg::Forcing forcing{moved_ ? *moved_ : f};
    equation_.require_no_isolated_source(forcing.f);

    return std::visit([&](auto& workspace) { return solve_in(workspace, phi, forcing, options); },
                      *workspace_);
  }

  void apply(MultiFab& result, const MultiFab& phi, double time) {
    require_ready(phi, result, "the result");
    if (walls_.vary_in_time()) equation_.take_walls(walls_, time);
    equation_.clear(time);
    mg::copy_values(equation_.x(), phi);
    equation_.apply(moved_ ? *moved_ : result);
    if (moved_) result.copy_from(*moved_, 0, 0, 1);
  }

 private:
  // Plans are made at their first use. The field that this takes is gone before the solver's own are made.
  std::optional<MultiFab> make_moved() const {
    if (working_ == given_) return std::nullopt;
    MultiFab moved(working_, 1, 0);
    MultiFab outside(given_, 1, 0);
    moved.copy_from(outside);
    outside.copy_from(moved);
    return moved;
  }

  template <class T>
  void keep_or_make_levels() {
    const bool varies = equation_.matrix().stored.has_value();
    auto* const old = workspace_ ? std::get_if<mg::Workspace<T>>(&*workspace_) : nullptr;
    if (old != nullptr && old->hierarchy.finest().matrix.stored.has_value() == varies) return;
    workspace_.emplace(std::in_place_type<mg::Workspace<T>>, grid_, working_, varies);
  }

  void set_matrices(const MultiFab& probe) {
    const auto set = [&](auto& workspace) {
      workspace.hierarchy.set_matrices(equation_.matrix(), equation_.unit(), walls_, probe);
      conditioning_.take_links(workspace.hierarchy.finest());
    };
    std::visit(set, *workspace_);
  }

  void require_ready(const MultiFab& phi, const MultiFab& other, const char* name) const {
    detail::require(has_coefficients_, "Multigrid: the last update_coefficients failed; call it again first");
    mg::require_on(phi, "phi", given_);
    mg::require_on(other, name, given_);
  }

  template <class T>
  SolveResult solve_in(mg::Workspace<T>& workspace, MultiFab& phi, mg::Forcing forcing,
                       const SolveOptions& options) {
    // The right-hand side is the residual of zero.
    equation_.clear(options.time);
    double scale = 1;
    const double rhs_norm = equation_.store_residual(workspace.hierarchy.finest().rhs, scale, forcing);
    detail::require(!std::isnan(rhs_norm),
                    "Multigrid: the right-hand side is not finite; look for a NaN or an infinity in f");
    const bool singular = workspace.hierarchy.definiteness() == mg::Definiteness::singular;
    if (singular) forcing.mean.high = mean_to_remove(forcing, rhs_norm, options);
    if (singular && equation_.is_extended()) forcing.mean.low = equation_.mean_residual(forcing);

    mg::copy_values(equation_.x(), phi);
    const double mean = singular ? equation_.mean_of_x() : 0;
    const mg::Task task{forcing, rhs_norm, phi, options, conditioning_, !singular && walls_.all_neumann()};
    const SolveResult result = mg::converge(equation_, workspace, task);
    if (singular) equation_.add_to_x(mean - equation_.mean_of_x());
    mg::copy_values(phi, equation_.x());
    return result;
  }

  // No phi changes the sum of a singular problem's residual, so it must start within the tolerance.
  double mean_to_remove(const mg::Forcing& forcing, double rhs_norm, const SolveOptions& options) {
    const double mean = equation_.mean_residual(forcing);
    const double share = rhs_norm > 0 ? std::abs(mean) * std::sqrt(equation_.coupled_cells()) / rhs_norm : 0;
    constexpr double rounding = 64 * std::numeric_limits<double>::epsilon();
    if (options.remove_mean || share <= std::max(options.tolerance, rounding) ||
        std::abs(mean) <= options.absolute_tolerance)
      return mean;
    throw InconsistentError(
        detail::cat("Multigrid: the right-hand side is inconsistent: no wall or sink ties phi down, so f and "
                    "the flux in through the walls must sum to zero, and their mean over the cells is ",
                    mean, ", or ", share,
                    " of the right-hand side. If that is only an error of rounding or sampling, set "
                    "SolveOptions::remove_mean or absolute_tolerance"));
  }

  Layout given_;
  mg::Grid grid_;
  Layout working_;
  mg::LevelWalls walls_;
  std::optional<MultiFab> moved_;  // f or a product, if the two layouts differ
  mg::Equation equation_;

  // These follow the coefficients.
  mg::Conditioning conditioning_;
  std::optional<std::variant<mg::Workspace<float>, mg::Workspace<double>>> workspace_;
  bool has_coefficients_ = false;
};

Multigrid::Multigrid(const Layout& layout, const Walls& walls, const EllipticOperator& op) {
  const BoxArray& boxes = layout.boxes();
  const Box domain = walls.geometry().domain();
  detail::require(boxes.bounds() == domain && boxes.num_cells() == domain.num_points(),
                  "Multigrid: the layout has ", boxes.num_cells(), " cells within ", boxes.bounds(),
                  "; it must cover the domain, ", domain);
  solver_ = std::make_unique<Solver>(layout, walls);
  update_coefficients(op);
}

Multigrid::Multigrid(Multigrid&&) noexcept = default;
Multigrid& Multigrid::operator=(Multigrid&&) noexcept = default;
Multigrid::~Multigrid() = default;

Multigrid::Solver& Multigrid::solver() const {
  detail::require(solver_ != nullptr, "a Multigrid was used after it was moved from");
  return *solver_;
}

void Multigrid::update_coefficients(const EllipticOperator& op) { solver().update_coefficients(op); }

SolveResult Multigrid::solve(MultiFab& phi, const MultiFab& f, const SolveOptions& options) {
  return solver().solve(phi, f, options);
}

void Multigrid::apply(MultiFab& result, const MultiFab& phi, double time) {
  solver().apply(result, phi, time);
}

}  // namespace ashlar
