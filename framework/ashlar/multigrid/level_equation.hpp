// The equation on the uncovered cells of one level of the mesh, in double precision or twice that.
#pragma once

#include "ashlar/multigrid/edge.hpp"
#include "ashlar/multigrid/level_walls.hpp"
#include "ashlar/multigrid/residual.hpp"

namespace ashlar::detail::multigrid {

/// One level of the mesh. The walls have its Geometry.
struct MeshLevel {
  Layout layout;
  Walls walls;
};

/// Its sums are plain sums over its cells, and it knows nothing of what crosses its edges. A cell is isolated
/// if its row of the matrix is empty. It keeps its value, and counts in no mean.
class LevelEquation {
 public:
  /// The caller's fields are on `given.layout`, and its own on `working`.
  LevelEquation(const MeshLevel& given, const Layout& working, Cover cover);

  const Layout& given_layout() const { return given_; }
  const Layout& layout() const { return x_.layout(); }
  const Geometry& geometry() const { return conditions_.geometry(); }
  const Cover& cover() const { return cover_; }
  const LevelWalls& walls() const { return walls_; }

  Matrix<double>& matrix() { return matrix_; }
  const Matrix<double>& matrix() const { return matrix_; }
  double greatest_diagonal() const;
  double coupled_cells() const;

  /// Whether x has room for a low part, which needs a stored matrix, and whether it uses that now.
  void set_room_for_low_part(bool has_room);
  void set_extended(bool is_extended) { is_extended_ = is_extended; }

  /// The present answer, to the nearest doubles. It has the ghosts that the matrix reads.
  MultiFab& x() { return x_; }
  const MultiFab& x() const { return x_; }
  Parts<double> parts_of_x() { return {x_, is_extended_ ? &*low_ : nullptr}; }

  /// Evaluates the walls' weights at `time`, which leaves them in `probe()`. It clears the answer.
  void take_walls(double time, const LevelWalls* finer);
  MultiFab& probe() { return low_ ? *low_ : x_; }

  /// Makes what `take_walls` would at its first use, and leaves ones in `probe()`.
  void prepare_walls();

  /// The sinks, and the conductances to the walls' values.
  double sum_of_entries() const;

  /// Sets the answer to zero, and gives the walls their values at `time`.
  void clear(double time);

  /// `f` must last until the solve ends.
  void take_f(const MultiFab& f);

  /// Its own copy of f, or a product. It has one if it is covered, or if its two layouts differ.
  MultiFab* moved() { return moved_ ? &*moved_ : nullptr; }

  /// Fills the ghosts of x that the level's own boxes give.
  void exchange();

  /// Sets `result` to the matrix times x.
  void multiply(MultiFab& result) const;

  /// -b B grad x on the faces across `axis`. It is wrong beside covered cells.
  MultiFab fluxes(int axis) const;

  /// Stores `scale` times the residual of f less `mean`, and returns the sum of its squares.
  template <class T>
  double store_residual(FabArray<T>& out, double scale, const DoubleDouble& mean);

  /// The sum of the squares of `scale` times the terms whose rounding is left in the residual.
  double squared_terms(double scale) const;

  /// The sum of the residual, as if nothing crossed the level's edges.
  DoubleDouble imbalance(const DoubleDouble& mean) const;

  template <class T>
  void advance(double step, const FabArray<T>& direction);

  /// Drops the low part.
  void round_to_doubles();

  /// What the sinks and the walls take up of `correction`.
  template <class T>
  double uptake(const FabArray<T>& correction) const;

  /// The first isolated cell in which f is not zero.
  std::optional<IntVect> isolated_source() const;

  /// These three are over the cells that are not isolated.
  double sum_of_x() const;
  void add_to_x(double constant);
  template <class T>
  void add_to(FabArray<T>& field, double constant) const;

 private:
  /// Over the rows, with views of `fields`, of x, and of its low part if it has one. A cycle in
  /// double precision, which is T, comes only with that.
  template <class T = float, class Kernel, class... Fields>
  double sum_rows(const char* name, const Kernel& kernel, Fields&... fields) const;

  const MultiFab& f() const { return moved_ ? *moved_ : *given_f_; }
  bool f_has_low_part() const { return moved_ && moved_->ncomp() > 1; }

  Layout given_;
  Cover cover_;
  Walls conditions_;
  LevelWalls walls_;
  WallFaces faces_;
  std::optional<MultiFab> moved_;
  const MultiFab* given_f_ = nullptr;
  Matrix<double> matrix_;
  MultiFab x_;
  std::optional<MultiFab> low_;
  bool is_extended_ = false;
};

}  // namespace ashlar::detail::multigrid
