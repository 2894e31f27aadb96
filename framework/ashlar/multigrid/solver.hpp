// One solve from start to end, on one level or on several.
#pragma once

#include <variant>

#include "ashlar/amr/amr_mesh.hpp"
#include "ashlar/multigrid/conjugate_gradients.hpp"
#include "ashlar/multigrid/multigrid.hpp"

namespace ashlar::detail::multigrid {

/// The first `count` levels of `mesh`.
std::vector<MeshLevel> mesh_levels(const AmrMesh& mesh, const Walls& of_level_0, int count);

/// Its members are those of a Multigrid, with a field or an operator for each level from `first` up. Lower
/// levels only serve the cycle.
class Solver {
 public:
  explicit Solver(const std::vector<MeshLevel>& mesh, int first = 0);

  /// The operators differ only in where their fields are.
  void update_coefficients(std::span<const EllipticOperator> ops);
  void forget_coefficients() { has_coefficients_ = false; }
  void set_coarse_values(const MultiFab& coarse);
  SolveResult solve(OutFields phi, InFields f, const SolveOptions& options);
  void apply(OutFields result, InFields phi, double time);
  std::array<std::vector<MultiFab>, 3> fluxes(InFields phi, double time);

 private:
  const LevelWalls& walls() const { return equation_.on(0).walls(); }
  bool must_conserve() const;
  void require_ready(InFields fields, const char* name) const;
  void take_phi(InFields phi, double time);
  void set_cycle_matrices();
  double mean_to_remove(double rhs_norm, const SolveOptions& options);

  template <class T>
  void keep_or_make_levels();
  template <class T>
  SolveResult solve_in(Workspace<T>& workspace, OutFields phi, const SolveOptions& options);

  Equation equation_;

  // These follow the coefficients.
  Conditioning conditioning_;
  std::optional<std::variant<Workspace<float>, Workspace<double>>> workspace_;
  bool has_coefficients_ = false;
};

}  // namespace ashlar::detail::multigrid
