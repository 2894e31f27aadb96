// What crosses the edge of a fine level, so that the matrix of all levels together is symmetric.
#pragma once

#include "ashlar/amr/level_link.hpp"
#include "ashlar/multigrid/matrix.hpp"

namespace ashlar::detail::multigrid {

/// A kernel's way to a matrix's conductances.
template <class T>
struct Conductances {
  const Array4<T>* stored[3] = {};
  T uniform[3] = {};

  Conductances() = default;

  template <Rows Kind>
  explicit Conductances(const Matrix<T, Kind>& matrix) {
    for (int axis = 0; axis < 3; ++axis) {
      if (matrix.stored) stored[axis] = storage(matrix.stored->faces[axis]).table();
      uniform[axis] = matrix.uniform.faces[axis].inner;
    }
  }
};

/// Values on a level, with their low parts if they have about 32 digits.
template <class T>
struct Parts {
  FabArray<T>& high;
  FabArray<T>* low = nullptr;
};

/// A coarse level's rows, applied to `values`, and times `sign`.
template <class T>
struct CoarseRows {
  Parts<T> values;
  Conductances<T> conductances;
  double sign = 1;
};

/// The fine faces on one coarse face share one drop in phi: from the coarse cell outside to the mean of the
/// fine cells inside, each weighted by its face's conductance. The answer is second order. All is collective.
class Edge {
 public:
  /// Only an extended one takes low parts.
  Edge(const LevelPair& levels, bool is_extended);

  /// Sets the values outside, which start at 0.
  template <class T>
  void take_outside(const Parts<T>& coarse);
  void clear_outside();

  /// Gives the ghosts on the edge the values with which the fine rows have the right fluxes, and notes the
  /// inflow through each coarse face.
  template <class T>
  void set_ghosts(const Parts<T>& fine, const Conductances<T>& conductances);

  /// Takes `factor` times that inflow from the coarse cells outside. `sums` may have a second component, for
  /// low parts. They also get back what their `rows` lose to covered cells.
  template <class T>
  void reflux(FabArray<T>& sums, double factor, const CoarseRows<T>* rows = nullptr);

  /// Gives the coarse cells outside the values that they had before the last `reflux`.
  template <class T>
  void undo_reflux(FabArray<T>& sums);

  /// What the coarse rows' share of direction . matrix direction lacks.
  template <class T>
  double missing_energy(const CoarseRows<T>& rows);

 private:
  std::shared_ptr<LevelLink> link_;
  Comm comm_;
  IntVect ratio_;
  LevelLink::Values outside_, inflow_, before_reflux_;
};

}  // namespace ashlar::detail::multigrid
