#include "ashlar/multigrid/solver.hpp"

#include <cmath>
#include <limits>

#include "ashlar/multigrid/intake.hpp"
#include "ashlar/multigrid/iteration.hpp"

namespace ashlar::detail::multigrid {

std::vector<MeshLevel> mesh_levels(const AmrMesh& mesh, const Walls& of_level_0, int count) {
  std::vector<MeshLevel> levels;
  levels.reserve(count);
  for (int level = 0; level < count; ++level)
    levels.push_back({mesh.layout(level), mesh.walls(level, of_level_0)});
  return levels;
}

Solver::Solver(const std::vector<MeshLevel>& mesh, int first)
    : equation_(mesh, aligned(merged(mesh[0].layout), Grid(mesh[0].walls.geometry())), first) {}

void Solver::update_coefficients(std::span<const EllipticOperator> ops) {
  has_coefficients_ = false;
  set_exact_matrices(equation_, ops);
  conditioning_ = Conditioning(equation_);
  equation_.survey_matrices(walls().vary_in_space() ? Extension::always : conditioning_.extension());
  conditioning_.needs_double_cycle() ? keep_or_make_levels<double>() : keep_or_make_levels<float>();
  // What is made at first use is made now, so the matrices are set even if each solve will set them again.
  if (walls().vary_in_time()) {
    for (int level = 0; level < equation_.num_levels(); ++level) equation_.on(level).prepare_walls();
  } else {
    equation_.take_walls(0);
  }
  set_cycle_matrices();
  has_coefficients_ = true;
}

void Solver::set_coarse_values(const MultiFab& coarse) {
  const int below = equation_.first() - 1;
  require(below >= 0, "Multigrid::set_coarse_values: the solver's level has none below it");
  require_on(coarse, cat("the coarse field", of_level(below)), equation_.on(below).given_layout());
  equation_.take_outer_values(coarse);
}

SolveResult Solver::solve(OutFields phi, InFields f, const SolveOptions& options) {
  require_ready(phi, "phi");
  require_ready(f, "f");
  require(options.tolerance >= 0 && options.max_iterations >= 0, "Multigrid: the tolerance is ",
          options.tolerance, " and max_iterations is ", options.max_iterations, "; neither may be negative");
  require(options.absolute_tolerance >= 0, "Multigrid: the absolute tolerance is ",
          options.absolute_tolerance, "; it must not be negative");
  require(options.reduction >= 0 && options.reduction <= 1,
          "Multigrid: the reduction must be from 0 to 1, and is ", options.reduction);
  if (walls().vary_in_time()) {
    equation_.take_walls(options.time);
    set_cycle_matrices();
  }
  equation_.take_f(f);
  return std::visit([&](auto& workspace) { return solve_in(workspace, phi, options); }, workspace_.value());
}

void Solver::apply(OutFields result, InFields phi, double time) {
  require_ready(phi, "phi");
  require_ready(result, "the result");
  take_phi(phi, time);
  equation_.multiply(result);
}

std::array<std::vector<MultiFab>, 3> Solver::fluxes(InFields phi, double time) {
  require_ready(phi, "phi");
  take_phi(phi, time);
  return equation_.fluxes();
}

void Solver::take_phi(InFields phi, double time) {
  if (walls().vary_in_time()) equation_.take_walls(time);
  equation_.clear(time);
  equation_.set_x(phi);
}

template <class T>
void Solver::keep_or_make_levels() {
  const bool varies = equation_.on(0).matrix().stored.has_value();
  auto* const old = workspace_ ? std::get_if<Workspace<T>>(&*workspace_) : nullptr;
  if (old != nullptr && old->hierarchy.on(0).matrix.stored.has_value() == varies) return;
  workspace_.emplace(std::in_place_type<Workspace<T>>, equation_);
}

void Solver::set_cycle_matrices() {
  const auto set = [&](auto& workspace) {
    workspace.hierarchy.set_matrices(equation_);
    conditioning_.take_links(equation_, workspace.hierarchy);
  };
  std::visit(set, workspace_.value());
}

void Solver::require_ready(InFields fields, const char* name) const {
  require(has_coefficients_, "Multigrid: the last update_coefficients failed; call it again first");
  const int first = equation_.first();
  require_one_a_level(std::ssize(fields), name, equation_.num_levels() - first);
  for (int level = first; level < equation_.num_levels(); ++level)
    require_on(*fields[level - first], name + of_level(level), equation_.on(level).given_layout());
}

// With nothing else to tie phi down, the sinks take up all that is supplied.
bool Solver::must_conserve() const {
  for (int level = equation_.first(); level < equation_.num_levels(); ++level) {
    if (!equation_.on(level).walls().all_neumann()) return false;
  }
  return !equation_.has_outer_edge();
}

template <class T>
SolveResult Solver::solve_in(Workspace<T>& workspace, OutFields phi, const SolveOptions& options) {
  // The right-hand side is the residual of zero.
  equation_.clear(options.time);
  double scale = 1;
  const double rhs_norm = equation_.store_residual(workspace.hierarchy.each(&Level<T>::rhs), scale);
  require(!std::isnan(rhs_norm),
          "Multigrid: the right-hand side is not finite; look for a NaN or an infinity in f",
          equation_.first() > 0 ? " or the coarse values" : "");
  const bool singular = workspace.hierarchy.definiteness() == Definiteness::singular;
  if (singular) equation_.mean_of_f.high = mean_to_remove(rhs_norm, options);
  if (singular && equation_.is_extended()) equation_.mean_of_f.low = equation_.mean_residual();

  equation_.set_x(phi);
  const double mean = singular ? equation_.mean_of_x() : 0;
  const Task task{rhs_norm, phi, options, conditioning_, !singular && must_conserve()};
  const SolveResult result = converge(equation_, workspace, task);
  if (singular) equation_.add_to_x(mean - equation_.mean_of_x());
  equation_.get_x(phi);
  return result;
}

// No phi changes the sum of a singular problem's residual, so it must start within the tolerance.
double Solver::mean_to_remove(double rhs_norm, const SolveOptions& options) {
  const double mean = equation_.mean_residual();
  const double share = rhs_norm > 0 ? std::abs(mean) * std::sqrt(equation_.coupled_cells()) / rhs_norm : 0;
  constexpr double rounding = 64 * std::numeric_limits<double>::epsilon();
  if (options.remove_mean || share <= std::max(options.tolerance, rounding) ||
      std::abs(mean) <= options.absolute_tolerance)
    return mean;
  throw InconsistentError(
      cat("Multigrid: the right-hand side is inconsistent: no wall or sink ties phi down, so f and "
          "the flux in through the walls must sum to zero, and their mean over the cells is ",
          mean, ", or ", share,
          " of the right-hand side. If that is only an error of rounding or sampling, set "
          "SolveOptions::remove_mean or absolute_tolerance"));
}

}  // namespace ashlar::detail::multigrid
