// Multigrid's equation on all levels of an AmrMesh, as one problem.
#pragma once

#include <vector>

#include "ashlar/amr/amr_mesh.hpp"
#include "ashlar/multigrid/multigrid.hpp"

namespace ashlar {

/// An EllipticOperator with a field for each level. What lies under a finer level is not read. On a level's
/// edge, B is that level's, and holds for the whole way between the fine and the coarse centre.
struct CompositeOperator {
  double a = 0;
  double b = 1;
  const std::vector<MultiFab>* a_cells = nullptr;
  std::array<const std::vector<MultiFab>*, 3> b_faces{};
};

/// The unknowns are the cells that no finer level covers. The flux through a coarse face is the mean of those
/// through the fine faces on it. Norms and means weight each cell by its volume. Otherwise it is a Multigrid.
class CompositeMultigrid {
 public:
  /// For the mesh as it is now: make another after a regrid. `walls` are those of level 0.
  CompositeMultigrid(const AmrMesh& mesh, const Walls& walls, const CompositeOperator& op = {});

  CompositeMultigrid(CompositeMultigrid&&) noexcept;
  CompositeMultigrid& operator=(CompositeMultigrid&&) noexcept;
  ~CompositeMultigrid();

  void update_coefficients(const CompositeOperator& op);

  /// These two read no covered cell, and give those of their results the means of the cells over them.
  SolveResult solve(std::vector<MultiFab>& phi, const std::vector<MultiFab>& f,
                    const SolveOptions& options = {});
  void apply(std::vector<MultiFab>& result, const std::vector<MultiFab>& phi, double time = 0);

  /// -b B grad phi, by axis and then level. A face on or under a finer level has the mean of that level's.
  std::array<std::vector<MultiFab>, 3> fluxes(const std::vector<MultiFab>& phi, double time = 0);

 private:
  detail::multigrid::Solver& solver() const;

  int num_levels_;
  std::unique_ptr<detail::multigrid::Solver> solver_;
};

}  // namespace ashlar
