// Solves (a A - b div B grad) phi = f on faces, edges or nodes, by vertex-centred finite volumes.
#pragma once

#include <array>
#include <memory>

#include "ashlar/multigrid/multigrid.hpp"

namespace ashlar {

/// A Multigrid for unknowns of any centring, with the same options, results and errors. Everything is
/// collective, and gives the same bits for any ranks, threads and boxes.
///
/// A point on a Dirichlet wall takes the wall's value. One on another wall has half a control volume, and
/// sums, means and residuals are weighted by volume. The two ends of a periodic or flat axis are one point:
/// the low end is read, and both are written.
class StaggeredMultigrid {
 public:
  /// phi and f are on `type`. `layout` and `walls` are as for a Multigrid. `op.a_cells` is on `type` or on
  /// cells, and `op.b_faces[axis]` is on `midpoints(type, axis)` or on cells.
  StaggeredMultigrid(const Layout& layout, IndexType type, const Walls& walls,
                     const EllipticOperator& op = {});

  StaggeredMultigrid(StaggeredMultigrid&&) noexcept;
  StaggeredMultigrid& operator=(StaggeredMultigrid&&) noexcept;
  ~StaggeredMultigrid();

  /// The centring halfway between neighbours along `axis`: x edges for nodes along x, and cells for x faces.
  static IndexType midpoints(IndexType type, int axis);

  /// Replaces the operator. Results are then those of a new solver, to the bit. If this throws, so do the
  /// other members until a later call succeeds.
  void update_coefficients(const EllipticOperator& op);

  /// Improves the first guess in `phi`. Of each field only component 0's valid points are used, and the two
  /// may be one field. Neither counts on a Dirichlet wall. After any error phi is as it was.
  SolveResult solve(MultiFab& phi, const MultiFab& f, const SolveOptions& options = {});

  /// Sets `result` to the operator applied to `phi`, with the walls at `time`. The two may be one field. On a
  /// Dirichlet wall, the wall's value stands for phi's, and the result is 0.
  void apply(MultiFab& result, const MultiFab& phi, double time = 0);

  /// Each component of -b B grad phi, on `midpoints(type, axis)`. The walls count as in `apply`. It is 0
  /// along a flat axis.
  std::array<MultiFab, 3> fluxes(const MultiFab& phi, double time = 0);

 private:
  class Solver;
  Solver& solver() const;

  std::unique_ptr<Solver> solver_;
};

}  // namespace ashlar
