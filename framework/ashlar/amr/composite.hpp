// A refined field as a whole: at each place, the finest cell there.
#pragma once

#include "ashlar/amr/field_level.hpp"
#include "ashlar/amr/level_cell.hpp"
#include "ashlar/field/fused.hpp"
#include "ashlar/walls/walls.hpp"

// All are collective, and give the same bits for any ranks and boxes.
namespace ashlar {

struct CompositeStats {
  double min;
  double max;
  double sum;  ///< with each cell weighted by its volume over that of a cell of level 0
};

CompositeStats composite_stats(const std::vector<FieldLevel>& levels, int comp = 0);

/// On the layout of `level`: 1 in the cells that no finer level covers, and 0 in the rest.
FabArray<int> uncovered_mask(const std::vector<FieldLevel>& levels, int level);

/// As `probe` on one level, each point on the finest level that has all the cells round it. Covered cells
/// must hold their means. `walls` are those of level 0.
std::vector<double> probe(const std::vector<FieldLevel>& levels, const Walls& walls, double time,
                          const std::vector<RealVect>& points);

namespace detail {

/// The level over some field's cells, if there is one.
struct Cover {
  std::optional<Layout> finer{};
  IntVect ratio = 1;

  /// Of a whole level that has so many.
  std::int64_t cells_left_of(std::int64_t cells) const {
    return !finer ? cells : cells - finer->boxes().num_cells() / ratio.product();
  }
};

Cover cover_of(const std::vector<FieldLevel>& levels, int level);

/// It is kept in the layout's cache.
const WorkTable& uncovered_table(const FieldShape& shape, const Cover& cover);

/// A ParallelReduce over the cells that `cover` leaves.
template <class Op, class List, class F>
auto reduce_uncovered(const List& fields, const Cover& cover, const F& f, const Label& label) {
  const auto body = fuse(f, 0, fields);
  const WorkTable& table = uncovered_table(storage(std::get<0>(fields)), cover);
  return join_ranks<Op>(fields, reduce_locally<decltype(body(0)(0, 0, 0)), Op>(table.work(), body, label));
}

/// A ParallelFor over them.
template <class List, class F>
void for_uncovered(const List& fields, const Cover& cover, const F& f, const Label& label) {
  if (!cover.finer) return ParallelFor(fields, f, label);
  for_each_cell(uncovered_table(storage(std::get<0>(fields)), cover), fuse(f, 0, fields), label,
                Coverage::of_fields(0));
}

template <class F>
struct OnLevelCell {
  F f;
  Geometry geom;
  int level;
  double time;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j, int k,
                                                const Array4<const double>& values) const {
    return f(LevelCell(values, {i, j, k}, geom, level, time));
  }
};

double uncovered_sum(const MultiFab& field, int comp, const Cover& cover);

/// The least and the greatest of some values. Both are NaN if one is.
struct ValueRange {
  double least = Min::identity<double>;
  double greatest = Max::identity<double>;

  void include(const ValueRange& more) { *this = {Min{}(least, more.least), Max{}(greatest, more.greatest)}; }
  double magnitude() const { return Max{}(Max{}(-least, greatest), 0.0); }
};

/// These are of component 0.
ValueRange uncovered_range(const MultiFab& field, const Cover& cover);
template <class T>
double uncovered_norm_inf(const FabArray<T>& field, const Cover& cover);
template <class T>
double uncovered_dot(const FabArray<T>& x, const FabArray<T>& y, const Cover& cover);

/// The greatest uncovered value and its cell, of several the first in memory order, unless all are covered.
std::optional<std::pair<double, IntVect>> uncovered_peak(const MultiFab& field, int comp, const Cover& cover);

}  // namespace detail

/// The integral over the domain of the kernel `f(const LevelCell&)`. A flat axis is as thick as the Geometry
/// says. Neighbours may be read only if the ghosts are filled.
template <class F>
double composite_integral(const std::vector<FieldLevel>& levels, const F& f, double time = 0,
                          const Label& label = Label::here()) {
  detail::check_kernel<F, const LevelCell&>();
  double integral = 0;
  for (const auto& [field, geom, level] : levels) {
    const RealVect size = geom.cell_size();
    integral += size[0] * size[1] * size[2] *
                detail::reduce_uncovered<Sum>(std::tie(field), detail::cover_of(levels, level),
                                              detail::OnLevelCell<F>{f, geom, level, time}, label);
  }
  return integral;
}

struct CompositePeak {
  double value;       ///< the greatest
  RealVect position;  ///< of its cell's centre
};

CompositePeak composite_peak(const std::vector<FieldLevel>& levels, int comp = 0);

}  // namespace ashlar
