// The equation itself, in double precision: the present answer, and how far it is from solving it.
#pragma once

#include "ashlar/field/walls.hpp"
#include "ashlar/solvers/multigrid_matrix.hpp"

namespace ashlar::detail::multigrid {

/// The right-hand side of one solve.
struct Forcing {
  const MultiFab& f;
  double time;
  double mean = 0;  ///< taken from f, in the cells that are not isolated

  /// The sum of the right-hand side, if the iteration is to leave x's constant to `Equation::balance`.
  std::optional<double> supply{};
};

/// A cell is isolated if its row of the matrix is empty. It keeps its value, and counts in no mean.
class Equation {
 public:
  Equation(const Layout& layout, const Walls& walls, Matrix<double> matrix);

  const Matrix<double>& matrix() const { return matrix_; }

  /// A power of two near the matrix's greatest entry.
  double unit() const { return unit_; }

  /// The present answer. It has the ghosts that the matrix reads.
  MultiFab& x() { return x_; }

  /// Sets `result` to the matrix times x.
  void apply(MultiFab& result, double time);

  /// Stores `scale` times the residual, and returns the residual's 2-norm, which is NaN if it has none.
  /// `scale` is a power of two, and is changed if the residual would be near the limits of a float.
  double store_residual(LevelField& out, double& scale, const Forcing& forcing);

  /// The 2-norm of the residual that rounding x and f to doubles can leave, given the last `scale`.
  double rounding_floor(double scale, const Forcing& forcing) const;

  /// Adds the constant to x with which the sinks take up `supply`, as they must if no wall grips.
  void balance(double supply);

  /// An Error if f is not zero in an isolated cell.
  void require_none_stranded(const MultiFab& f) const;

  /// The cells that are not isolated, and means over them.
  double coupled_cells() const { return coupled_; }
  double mean_residual(const Forcing& forcing);
  double mean_of_x() const;
  void add_to_x(double constant);

 private:
  Walls walls_;
  Matrix<double> matrix_;
  MultiFab x_;
  double unit_ = 1;
  double coupled_ = 0;
};

}  // namespace ashlar::detail::multigrid
