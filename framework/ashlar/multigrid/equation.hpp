// The equation on all levels of the mesh together: the present answer, and how far it is from solving it.
#pragma once

#include <span>

#include "ashlar/multigrid/accuracy.hpp"
#include "ashlar/multigrid/level_equation.hpp"

namespace ashlar::detail::multigrid {

/// The caller's fields, one for each level that has unknowns.
using InFields = std::span<const MultiFab* const>;
using OutFields = std::span<MultiFab* const>;

/// The solver's own, for every level.
template <class T>
using PerLevel = std::vector<FabArray<T>*>;

/// The unknowns are the uncovered cells from level `first` up. In sums, means and norms each counts by its
/// volume over that of a cell of level 0.
class Equation {
 public:
  /// It works on level 0 in the layout `base`, which is aligned.
  Equation(const std::vector<MeshLevel>& mesh, const Layout& base, int first);

  int first() const { return first_; }
  int num_levels() const { return static_cast<int>(levels_.size()); }
  LevelEquation& on(int level) { return levels_[level]; }
  const LevelEquation& on(int level) const { return levels_[level]; }
  LevelPair pair_below(int level) const;
  double volume(int level) const { return volumes_[level]; }

  /// Whether values from the level below `first` tie the answer down.
  bool has_outer_edge() const;
  void take_outer_values(const MultiFab& coarse);

  /// After a change to the matrices, call this and then `take_walls`. The answer can have a low part, and
  /// with it about 32 digits, if they are stored. Dirichlet weights that vary in space need it always.
  void survey_matrices(Extension extension);

  bool is_extended() const { return is_extended_; }

  /// Gives the answer its low part for the rest of this solve, if there is room for one.
  void extend() { set_extended(extension_ != Extension::never); }

  /// A power of two near the matrix's greatest entry, were all cells of level 0.
  double unit() const { return unit_; }

  /// Evaluates the walls' weights at `time`. It clears the answer.
  void take_walls(double time);

  /// Sets the answer to zero, and gives the walls their values at `time`.
  void clear(double time);

  void set_x(InFields phi);

  /// Covered cells get their means. It ends the solve.
  void get_x(OutFields phi);
  ValueRange range_of_x() const;

  /// An Error if f is not zero in an isolated cell. It must last until the solve ends.
  void take_f(InFields f);

  /// It is taken from f, in the cells that are not isolated.
  DoubleDouble mean_of_f{};

  /// Sets `result` to the matrix times x.
  void multiply(OutFields result);

  /// -b B grad x on faces, by axis and then level. A face on or under a finer level has that one's mean.
  std::array<std::vector<MultiFab>, 3> fluxes();

  /// Stores `scale` times the residual times the volume, and returns the residual's 2-norm, which is NaN if
  /// it has none. `scale` is a power of two, and is changed if the residual would be near the limits of a
  /// float.
  template <class T>
  double store_residual(const PerLevel<T>& out, double& scale);

  /// The 2-norm of the residual that rounding x and f to doubles can leave, given the last `scale`.
  double rounding_floor(double scale) const;

  template <class T>
  void advance(double step, const PerLevel<T>& direction);

  /// Drops the low part.
  void round_to_doubles();

  /// Adds the constant to x with which the sinks and the walls take up just what is supplied.
  void balance() { add_to_x(total_residual() / sum_of_entries_); }

  /// Takes the constant from `correction` with which it changes no balance.
  template <class T>
  void deflate(const PerLevel<T>& correction);

  /// The cells that are not isolated, and means over them.
  double coupled_cells() const { return coupled_; }
  double mean_residual() { return total_residual() / least_volume(); }
  double mean_of_x() const;
  void add_to_x(double constant);

 private:
  /// The sum of `term(level's equation, level)` times the volume, over the levels that have unknowns.
  template <class Term>
  double weighted_sum(const Term& term) const;

  double least_volume() const { return coupled_ > 0 ? coupled_ : 1; }
  void set_extended(bool is_extended);
  void exchange();
  void reflux(int level, MultiFab& coarse_sums, double sign);
  double total_residual();

  int first_;
  std::vector<LevelEquation> levels_;
  std::vector<std::optional<Edge>> edges_;  // of each level with the one below
  std::vector<double> volumes_;
  std::vector<bool> has_isolated_cells_;
  Extension extension_ = Extension::never;
  bool is_extended_ = false;
  double unit_ = 1;
  double coupled_ = 0;
  double sum_of_entries_ = 0;
};

}  // namespace ashlar::detail::multigrid
