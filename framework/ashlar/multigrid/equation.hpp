// The equation itself, in double precision or twice that: the present answer, and how far it is from solving
// it.
#pragma once

#include "ashlar/multigrid/accuracy.hpp"
#include "ashlar/multigrid/level_walls.hpp"
#include "ashlar/multigrid/residual.hpp"

namespace ashlar::detail::multigrid {

/// The right-hand side of one solve.
struct Forcing {
  const MultiFab& f;
  DoubleDouble mean{};  ///< taken from f, in the cells that are not isolated
};

/// A cell is isolated if its row of the matrix is empty. It keeps its value, and counts in no mean.
class Equation {
 public:
  Equation(const Layout& layout, const Walls& walls);

  /// After a change to it, call `survey_matrix` and then `take_walls`.
  Matrix<double>& matrix() { return matrix_; }

  /// The answer can have a low part, and with it about 32 digits, if the matrix is stored. Dirichlet weights
  /// that vary in space need it always.
  void survey_matrix(Extension extension);

  bool is_extended() const { return is_extended_; }

  /// Gives the answer its low part for the rest of this solve, if there is room for one.
  void extend() { is_extended_ = low_.has_value(); }

  /// A power of two near the matrix's greatest entry.
  double unit() const { return unit_; }

  /// The present answer, to the nearest doubles. It has the ghosts that the matrix reads.
  MultiFab& x() { return x_; }

  /// Evaluates `walls` at `time`, and returns the field that they were probed with. It clears the answer.
  const MultiFab& take_walls(LevelWalls& walls, double time);

  /// Sets the answer to zero, and gives the walls their values at `time`.
  void clear(double time);

  /// Sets `result` to the matrix times x.
  void apply(MultiFab& result);

  /// Stores `scale` times the residual, and returns the residual's 2-norm, which is NaN if it has none.
  /// `scale` is a power of two, and is changed if the residual would be near the limits of a float.
  template <class T>
  double store_residual(FabArray<T>& out, double& scale, const Forcing& forcing);

  /// The 2-norm of the residual that rounding x and f to doubles can leave, given the last `scale`.
  double rounding_floor(double scale, const Forcing& forcing) const;

  template <class T>
  void advance(double step, const FabArray<T>& direction);

  /// Drops the low part.
  void round_to_doubles();

  /// Adds the constant to x with which the sinks and the walls take up just what is supplied.
  void balance(const Forcing& forcing);

  /// Takes the constant from `correction` with which it changes no balance.
  template <class T>
  void deflate(FabArray<T>& correction);

  /// An Error if f is not zero in an isolated cell.
  void require_no_isolated_source(const MultiFab& f) const;

  /// The cells that are not isolated, and means over them.
  double coupled_cells() const { return coupled_; }
  double mean_residual(const Forcing& forcing) { return total_residual(forcing) / std::max(1.0, coupled_); }
  double mean_of_x() const;
  void add_to_x(double constant);

 private:
  /// Over the rows, with views of `fields`, of x, and of its low part if it has one. A cycle in
  /// double precision, which is T, comes only with that.
  template <class T = float, class Kernel, class... Fields>
  double sum_rows(const char* name, const Kernel& kernel, Fields&... fields) const;

  void exchange();
  double total_residual(const Forcing& forcing);

  Walls walls_;
  WallFaces faces_;
  Matrix<double> matrix_;
  MultiFab x_;
  std::optional<MultiFab> low_;
  Extension extension_ = Extension::never;
  bool is_extended_ = false;
  double unit_ = 1;
  double coupled_ = 0;
  double sum_of_entries_ = 0;
};

}  // namespace ashlar::detail::multigrid
