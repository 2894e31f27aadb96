// One cell's residual, with the walls' fluxes taken straight from their conditions.
#pragma once

#include "ashlar/core/double_double.hpp"
#include "ashlar/multigrid/matrix.hpp"

namespace ashlar::detail::multigrid {

using Values = Array4<const double>;

/// The flux out through a wall is the face's conductance times (weight x - offset), where x is the cell's
/// value. Forming the ghost's value first would round away a weak wall's flux. So the ghosts of x hold the
/// offsets. The weights are in the ghosts of x's low part, or if it has none, here.
struct WallFaces {
  int beside[3][2] = {};  ///< the index of the cells at each wall, or of no cell where there is no wall
  double weights[3][2] = {};

  /// Side 0 is the lower.
  template <int Axis, int Side>
  struct Face {
    IntVect neighbour;
    double conductance;
    bool is_wall;

    KOKKOS_FORCEINLINE_FUNCTION Face(const WallFaces& walls, const Row<double>& row)
        : neighbour(row.cell + IntVect().with(Axis, (2 * Side - 1) * row.reach[Axis])),
          conductance(Side == 0 ? row.lower[Axis] : row.upper[Axis]),
          is_wall(row.cell[Axis] == walls.beside[Axis][Side]) {}

    KOKKOS_FORCEINLINE_FUNCTION double weight(const WallFaces& walls) const {
      return pick(is_wall, walls.weights[Axis][Side], 1.0);
    }
    KOKKOS_FORCEINLINE_FUNCTION double weight(const WallFaces& /*walls*/, const Values& low) const {
      return pick(is_wall, low(neighbour), 1.0);
    }
  };

  /// The sum of `term(face, *this, arguments...)` over the row's faces.
  template <class Term, class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION auto sum(const Row<double>& row, const Term& term,
                                       const Arguments&... arguments) const {
    return along<0>(row, term, arguments...) +
           (along<1>(row, term, arguments...) + along<2>(row, term, arguments...));
  }

  template <int Axis, class Term, class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION auto along(const Row<double>& row, const Term& term,
                                         const Arguments&... arguments) const {
    return term(Face<Axis, 0>(*this, row), *this, arguments...) +
           term(Face<Axis, 1>(*this, row), *this, arguments...);
  }
};

/// Through one face. With `WallsOnly`, it is 0 between cells.
template <bool WallsOnly>
struct Outflow {
  template <class Face>
  KOKKOS_FORCEINLINE_FUNCTION static double conductance(const Face& face) {
    return WallsOnly ? pick(face.is_wall, face.conductance, 0.0) : face.conductance;
  }

  template <class Face>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Face& face, const WallFaces& walls, double own,
                                                const Values& x) const {
    return conductance(face) * (face.weight(walls) * own - x(face.neighbour));
  }

  template <class Face>
  KOKKOS_FORCEINLINE_FUNCTION DoubleDouble operator()(const Face& face, const WallFaces& walls,
                                                      const DoubleDouble& own, const Values& x,
                                                      const Values& low) const {
    const DoubleDouble other{x(face.neighbour), pick(face.is_wall, 0.0, low(face.neighbour))};
    return conductance(face) * normalised(face.weight(walls, low) * own - other);
  }
};

/// What the cell loses to its sink and through its faces. It has the precision of x: double, or with a low
/// part twice that. With `WallsOnly` the sum over all cells is the same, and has none of the inner fluxes'
/// rounding.
template <bool WallsOnly>
KOKKOS_FORCEINLINE_FUNCTION double loss(const Row<double>& row, const WallFaces& walls, const Values& x) {
  const double own = x(row.cell);
  return row.sink * own + walls.sum(row, Outflow<WallsOnly>{}, own, x);
}

template <bool WallsOnly>
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble loss(const Row<double>& row, const WallFaces& walls, const Values& x,
                                              const Values& low) {
  const DoubleDouble own{x(row.cell), low(row.cell)};
  return row.sink * own + walls.sum(row, Outflow<WallsOnly>{}, own, x, low);
}

/// f less the mean and the loss. Beside a finer level f holds what crosses its edge, and so may need a low
/// part of its own, in a second component.
template <bool WallsOnly>
struct Residual {
  WallFaces walls;
  DoubleDouble mean;
  int last_of_f;  ///< 1 with that component, and otherwise 0

  KOKKOS_FORCEINLINE_FUNCTION DoubleDouble operator()(const Row<double>& row, const Values& f,
                                                      const Values& x) const {
    return {(f(row.cell) - mean.high * row.one_if_coupled()) - loss<WallsOnly>(row, walls, x)};
  }

  KOKKOS_FORCEINLINE_FUNCTION DoubleDouble operator()(const Row<double>& row, const Values& f,
                                                      const Values& x, const Values& low) const {
    const double coupled = row.one_if_coupled();
    const DoubleDouble supply = DoubleDouble{f(row.cell), pick(last_of_f > 0, f(row.cell, last_of_f), 0.0)} -
                                DoubleDouble{coupled * mean.high, coupled * mean.low};
    return normalised(supply - loss<WallsOnly>(row, walls, x, low));
  }
};

/// The sum of the row's entries: its sink, and its conductance to the walls' values.
struct RowSum {
  WallFaces walls;

  struct ToWall {
    template <class Face, class... Low>
    KOKKOS_FORCEINLINE_FUNCTION double operator()(const Face& face, const WallFaces& all,
                                                  const Low&... low) const {
      return Outflow<true>::conductance(face) * face.weight(all, low...);
    }
  };

  template <class... Low>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Row<double>& row, const Values& /*x*/,
                                                const Low&... low) const {
    return row.sink + walls.sum(row, ToWall{}, low...);
  }
};

}  // namespace ashlar::detail::multigrid
