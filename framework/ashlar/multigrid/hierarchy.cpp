#include "ashlar/multigrid/hierarchy.hpp"

#include "ashlar/multigrid/covered.hpp"

namespace ashlar::detail::multigrid {
namespace {

// `combine` of the two's values on each face.
template <class T, class Combine>
FaceValues<T> combined(const FaceValues<double>& a, const FaceValues<double>& b, const Combine& combine) {
  const auto of = [&](double FaceValues<double>::* face) {
    return static_cast<T>(combine(a.*face, b.*face));
  };
  using Faces = FaceValues<double>;
  return {a.first_face,    a.last_face, of(&Faces::first), of(&Faces::inner), of(&Faces::before_last),
          of(&Faces::last)};
}

template <class T>
UniformRows<T> uniform_rows(const UniformRows<double>& exact, double unit, const Grid& grid,
                            const LevelWalls& walls) {
  const double volume = grid.width(0) * grid.width(1) * grid.width(2);
  UniformRows<T> rows;
  rows.sink = static_cast<T>(exact.sink / unit * volume);
  for (int axis = 0; axis < 3; ++axis) {
    const double area = volume / grid.width(axis);
    rows.faces[axis] =
        combined<T>(walls.inverse_distances(grid, axis), exact.faces[axis],
                    [&](double inverse, double finest) { return finest / unit * area * inverse; });
    rows.last_fraction[axis] = static_cast<T>(grid.last_width(axis) / grid.width(axis));
  }
  return rows;
}

template <class T>
struct Narrow {
  double unit;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<T>& out,
                                  const Array4<const double>& exact) const {
    out(i, j, k) = static_cast<T>(exact(i, j, k) / unit);
  }
};

template <class T>
struct FoldProbedWalls {
  int axis;
  int first_face, last_face;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<T>& conductance,
                                  const Array4<const double>& probe) const {
    const IntVect face(i, j, k);
    if (face[axis] != first_face && face[axis] != last_face) return;
    const IntVect ghost = face[axis] == first_face ? face - IntVect::unit(axis) : face;
    conductance(face) *= static_cast<T>(probe(ghost));
  }
};

template <class T>
struct ScaleFaces {
  int axis;
  FaceValues<T> factors;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<T>& conductance) const {
    conductance(i, j, k) *= factors(axis == 0 ? i : axis == 1 ? j : k);
  }
};

constexpr const char* set_up_label = "ashlar::multigrid_set_up";

}  // namespace

template <class T>
Hierarchy<T>::Hierarchy(const Equation& equation) : base_(equation.num_levels() - 1) {
  const bool varies = equation.on(0).matrix().stored.has_value();
  for (int level = equation.num_levels() - 1; level >= 0; --level) {
    levels_.emplace_back(Grid(equation.on(level).geometry()), equation.on(level).layout(), varies);
    if (level == 0) break;
    levels_.back().edge.emplace(equation.pair_below(level), /*is_extended=*/false);
    transfers_.emplace_back(equation.pair_below(level));
  }
  while (!levels_.back().grid.is_coarsest()) {
    const Level<T>& above = levels_.back();
    const Transfer<T>& transfer = transfers_.emplace_back(above.grid, above.u.layout(), varies);
    levels_.emplace_back(above.grid.coarser(), transfer.coarse_layout(), varies);
  }
}

template <class T>
PerLevel<T> Hierarchy<T>::each(FabArray<T> Level<T>::* field) {
  PerLevel<T> fields;
  for (std::size_t n = base_ + 1; n-- > 0;) fields.push_back(&(levels_[n].*field));
  return fields;
}

template <class T>
void Hierarchy<T>::set_matrices(Equation& equation) {
  for (int level = equation.num_levels() - 1; level >= 0; --level) set_from_equation(equation, level);
  const LevelEquation& base = equation.on(0);
  for (std::size_t n = base_ + 1; n < levels_.size(); ++n) {
    if (base.matrix().stored) {
      store_coarser(n - 1, base.walls());
    } else {
      levels_[n].matrix.uniform =
          uniform_rows<T>(base.matrix().uniform, equation.unit(), levels_[n].grid, base.walls());
    }
    levels_[n].tune();
  }
  // The last level's one cell has every sink and every wall, and the level before it a face as well.
  const auto diagonal = [&](std::size_t from_last) {
    const Level<T>& level = levels_[levels_.size() - 1 - from_last];
    return level.matrix.reduce_rows(set_up_label, {}, Max{}, Diagonal{}, level.rhs);
  };
  const T coarsest = diagonal(0);
  definiteness_ = coarsest > 0 ? Definiteness::definite : Definiteness::singular;
  if (coarsest > 0 && !transfers_.empty() && coarsest < std::max<T>(0x1p-12F * diagonal(1), 0x1p-24F))
    definiteness_ = Definiteness::nearly_singular;
}

template <class T>
void Hierarchy<T>::set_from_equation(Equation& equation, int level) {
  LevelEquation& exact = equation.on(level);
  Level<T>& own = on(level);
  const double unit = equation.unit() / equation.volume(level);
  if (exact.matrix().stored) {
    store_exact(own, exact, unit);
  } else {
    own.matrix.uniform = uniform_rows<T>(exact.matrix().uniform, unit, own.grid, exact.walls());
  }
  // A finer level may see a patch of a wall that this one misses.
  for (int axis = 0; axis < 3 && exact.cover().finer && exact.walls().vary_in_space(); ++axis) {
    if (!has_walls(exact.geometry(), axis)) continue;
    const IntVect ratio = exact.cover().ratio;
    const FaceValues<double> distances = equation.on(level + 1).walls().distance_ratios(axis, ratio[axis]);
    const auto faces = static_cast<double>(ratio.product()) / ratio[axis];
    set_covered(own.matrix.stored.value().faces[axis], on(level + 1).matrix.stored.value().faces[axis],
                equation.pair_below(level + 1),
                combined<double>(distances, everywhere(faces), std::multiplies()));
  }
  level == 0 ? own.tune() : own.tune(widest(equation.pair_below(level).ratio));
}

template <class T>
void Hierarchy<T>::store_exact(Level<T>& level, LevelEquation& equation, double unit) {
  const Grid& grid = level.grid;
  const StoredRows<double>& exact = equation.matrix().stored.value();
  const LevelWalls& walls = equation.walls();
  const MultiFab& probe = equation.probe();
  StoredRows<T>& rows = level.matrix.stored.value();
  ParallelFor(std::tie(rows.sink, exact.sink), Narrow<T>{unit}, set_up_label);
  for (int axis = 0; axis < 3; ++axis) {
    FabArray<T>& faces = rows.faces[axis];
    ParallelFor(std::tie(faces, exact.faces[axis]), Narrow<T>{unit}, set_up_label);
    if (grid.finest().is_periodic(axis) || grid.finest().is_flat(axis)) continue;
    const FaceValues<double> inverse = walls.inverse_distances(grid, axis);
    if (walls.vary_in_space()) {
      ParallelFor(std::tie(faces, probe), FoldProbedWalls<T>{axis, inverse.first_face, inverse.last_face},
                  set_up_label);
    } else {
      const auto itself = [](double value, double /*again*/) { return value; };
      ParallelFor(faces, ScaleFaces<T>{axis, combined<T>(inverse, inverse, itself)}, set_up_label);
    }
  }
}

// The fine faces that make up a coarse one conduct side by side, over a longer distance.
template <class T>
void Hierarchy<T>::store_coarser(std::size_t above, const LevelWalls& walls) {
  const Grid& grid = levels_[above].grid;
  const StoredRows<T>& fine = *levels_[above].matrix.stored;
  StoredRows<T>& coarse = *levels_[above + 1].matrix.stored;
  transfers_[above].restrict_to(coarse.sink, fine.sink);
  for (int axis = 0; axis < 3; ++axis) {
    transfers_[above].restrict_to(coarse.faces[axis], fine.faces[axis]);
    FaceValues<double> before = walls.inverse_distances(grid, axis);
    // If the last two cells merge, the face below them is an ordinary one.
    if (grid.ratio()[axis] == 2 && grid.domain().size()[axis] % 2 == 0) before.before_last = before.inner;
    const auto factors = combined<T>(walls.inverse_distances(levels_[above + 1].grid, axis), before,
                                     [](double now, double then) { return then > 0 ? now / then : 0; });
    ParallelFor(coarse.faces[axis], ScaleFaces<T>{axis, factors}, set_up_label);
  }
}

template <class T>
void Hierarchy<T>::cycle() {
  for (std::size_t n = 0; n < transfers_.size(); ++n) {
    levels_[n].smooth_from_zero();
    transfers_[n].restrict_to(levels_[n + 1].rhs, levels_[n].residual());
    if (auto& edge = levels_[n].edge) edge->reflux(levels_[n + 1].rhs, 1);
  }
  definiteness_ == Definiteness::definite ? levels_.back().smooth_from_zero() : levels_.back().u.set(0);
  for (std::size_t n = transfers_.size(); n-- > 0;) {
    transfers_[n].prolong_onto(levels_[n].u, levels_[n + 1].u);
    if (auto& edge = levels_[n].edge) {
      edge->undo_reflux(levels_[n + 1].rhs);
      edge->take_outside(Parts<T>{levels_[n + 1].u});
    }
    levels_[n].smooth();
  }
}

template class Hierarchy<float>;
template class Hierarchy<double>;

}  // namespace ashlar::detail::multigrid
