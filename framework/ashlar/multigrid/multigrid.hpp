// Solves (a A - b div B grad) phi = f on cell centres, by conjugate gradients and geometric multigrid.
#pragma once

#include <array>
#include <memory>

#include "ashlar/core/first_members.hpp"
#include "ashlar/field/fab_array.hpp"
#include "ashlar/walls/walls.hpp"

namespace ashlar {

class AmrMesh;

namespace detail::multigrid {
class Solver;
}

/// a A - b div B grad, where nothing may be negative. The default is -div grad. A field left out is 1
/// everywhere; of one that is given, the solver copies component 0.
struct EllipticOperator {
  double a = 0;
  double b = 1;
  const MultiFab* a_cells = nullptr;         ///< A
  std::array<const MultiFab*, 3> b_faces{};  ///< B on x, y and z faces; a flat axis's is not read
};

/// A solve ends when the residual is within the tolerance, and phi's error within 1e-6 of its range, or 100
/// times the tolerance if that is more.
struct SolveOptions {
  double tolerance = 1e-10;  ///< for SolveResult::residual; 0 goes on to the floor that rounding sets
  /// The residual must also fall to this fraction of the first guess's. Set it, say to 1e-3, in a time loop:
  /// a small step could otherwise meet the tolerance with no change at all.
  double reduction = 1;
  int max_iterations = 20000;
  double time = 0;           ///< at which the walls are evaluated
  bool remove_mean = false;  ///< makes a singular problem's f consistent, rather than refusing it
  /// The noise in f. A residual whose root mean square is no greater ends the solve, whatever the error, and
  /// a singular problem's f may have a mean as great.
  double absolute_tolerance = 0;
};

/// Residuals are 2-norms, relative to that of the right-hand side, which is f and what the walls add to it.
/// If that is zero, they are relative to the first guess's residual.
struct SolveResult {
  int iterations = 0;
  double initial_residual = 0;
  double residual = 0;
  bool at_rounding_floor = false;  ///< rounding stopped it short of the tolerance
  double removed_mean = 0;         ///< what was taken from f, if the problem is singular
};

/// A solve did not converge. Every rank throws it, so a time loop can catch it and try a shorter step.
class ConvergenceError : public Error {
 public:
  ConvergenceError(const std::string& message, int iterations, double residual)
      : Error(message), iterations_(iterations), residual_(residual) {}

  /// Where the solve stopped, as in a SolveResult.
  int iterations() const { return iterations_; }
  double residual() const { return residual_; }

 private:
  int iterations_;
  double residual_;
};

/// There is no solution: f puts something in where no wall or sink can take it out.
class InconsistentError : public Error {
 public:
  using Error::Error;
};

/// Make it once and solve many times: a solve allocates nothing. Everything is collective, and gives the same
/// bits for any ranks, threads and boxes.
class Multigrid {
 public:
  /// `layout` must cover the domain. Component 0 of `walls` must be Dirichlet, Neumann, or Robin with a and b
  /// of one sign. A flat axis carries no flux, whatever its walls.
  Multigrid(const Layout& layout, const Walls& walls, const EllipticOperator& op = {});

  /// For one level of `mesh` alone, as it is now, with any finer ones left out. `walls` are those of level 0.
  Multigrid(const AmrMesh& mesh, int level, const Walls& walls, const EllipticOperator& op = {});

  Multigrid(Multigrid&&) noexcept;
  Multigrid& operator=(Multigrid&&) noexcept;
  ~Multigrid();

  /// Replaces the operator. Results are then those of a new solver, to the bit. The levels are kept, unless
  /// the coefficients change between numbers and fields, or need a cycle in another precision. If this
  /// throws, so do `solve` and `apply` until a later call succeeds.
  void update_coefficients(const EllipticOperator& op);

  /// For a level above 0: copies the values of the level below that lie round it. They start at 0.
  void set_coarse_values(const MultiFab& coarse);

  /// Improves the first guess in `phi`. Of each field only component 0's valid cells are used, and the two
  /// may be one field. If phi is determined only up to a constant, it keeps its mean. An inconsistent f is
  /// an Error, and a failure to converge a ConvergenceError. Either leaves phi as it was.
  SolveResult solve(MultiFab& phi, const MultiFab& f, const SolveOptions& options = {});

  /// Sets `result` to the operator applied to `phi`, with the walls at `time`. The two may be one field.
  void apply(MultiFab& result, const MultiFab& phi, double time = 0);

  /// -b B grad phi on the x, y and z faces, with the walls at `time`. It is 0 on a flat axis.
  std::array<MultiFab, 3> fluxes(const MultiFab& phi, double time = 0);

 private:
  detail::multigrid::Solver& solver() const;

  std::unique_ptr<detail::multigrid::Solver> solver_;
};

}  // namespace ashlar

ASHLAR_DETAIL_BIND_FIRST_MEMBERS(SolveOptions, self.tolerance, self.reduction, self.max_iterations, self.time,
                                 self.remove_mean);
