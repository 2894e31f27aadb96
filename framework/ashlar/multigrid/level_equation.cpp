#include "ashlar/multigrid/level_equation.hpp"

#include <cmath>
#include <limits>

#include "ashlar/multigrid/intake.hpp"
#include "ashlar/walls/wall_plan.hpp"

namespace ashlar::detail::multigrid {
namespace {

struct Product {
  WallFaces walls;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Row<double>& row, const Array4<double>& result,
                                              const Values& x) const {
    result(row.cell) = loss<false>(row, walls, x);
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Row<double>& row, const Array4<double>& result,
                                              const Values& x, const Values& low) const {
    result(row.cell) = normalised(loss<false>(row, walls, x, low)).high;
  }
};

// Each cell sets its lower face, and the last of a box its upper one too. Adding 0 makes the two copies of a
// shared face agree in the sign of a zero.
struct StoreFluxes {
  WallFaces walls;
  int axis;
  double dx;

  template <class... Low>
  KOKKOS_FUNCTION void operator()(const Row<double>& row, const Values& x, const Array4<double>& flux,
                                  const Low&... low) const {
    axis == 0   ? along<0>(row, flux, x, low...)
    : axis == 1 ? along<1>(row, flux, x, low...)
                : along<2>(row, flux, x, low...);
  }

  template <int Axis, class... Low>
  KOKKOS_FORCEINLINE_FUNCTION void along(const Row<double>& row, const Array4<double>& flux, const Values& x,
                                         const Low&... low) const {
    flux(row.cell) = 0.0 - dx * outflow(WallFaces::Face<Axis, 0>(walls, row), row.cell, x, low...);
    const IntVect upper = row.cell + IntVect::unit(Axis);
    if (upper[Axis] == flux.box().hi()[Axis])
      flux(upper) = 0.0 + dx * outflow(WallFaces::Face<Axis, 1>(walls, row), row.cell, x, low...);
  }

  template <class Face>
  KOKKOS_FORCEINLINE_FUNCTION double outflow(const Face& face, const IntVect& cell, const Values& x) const {
    return Outflow<false>{}(face, walls, x(cell), x);
  }
  template <class Face>
  KOKKOS_FORCEINLINE_FUNCTION double outflow(const Face& face, const IntVect& cell, const Values& x,
                                             const Values& low) const {
    return to_double(Outflow<false>{}(face, walls, {x(cell), low(cell)}, x, low));
  }
};

struct StoreResidual {
  Residual<false> residual;
  double scale;
  template <class T, class... Views>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Row<double>& row, const Array4<T>& out,
                                                const Views&... views) const {
    const double scaled = scale * residual(row, views...).high;
    out(row.cell) = static_cast<T>(scaled);
    return scaled * scaled;
  }
};

struct Imbalance {
  Residual<true> residual;
  bool low_part;
  template <class... Views>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Row<double>& row, const Views&... views) const {
    const DoubleDouble both = residual(row, views...);
    return pick(low_part, both.low, both.high);
  }
};

struct TimesRowSum {
  RowSum row_sum;
  template <class T, class... Views>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Row<double>& row, const Array4<const T>& u,
                                                const Views&... views) const {
    return u(row.cell) * row_sum(row, views...);
  }
};

struct SquaredRounding {
  double scale;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Row<double>& row, const Values& x,
                                                const Values& f) const {
    constexpr double least = 0x1p-1022;  // Below it, rounding is no longer relative.
    const double size =
        scale * (row.diagonal() * (Kokkos::fabs(x(row.cell)) + least) + (Kokkos::fabs(f(row.cell)) + least));
    return size * size;
  }
};

struct IfCoupled {
  bool of_x;  // or else of 1
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Row<double>& row, const Values& x) const {
    return row.one_if_coupled() * pick(of_x, x(row.cell), 1.0);
  }
};

KOKKOS_FORCEINLINE_FUNCTION void add_extended(double& high, double& low, const DoubleDouble& change) {
  const DoubleDouble sum = normalised(DoubleDouble{high, low} + change);
  high = sum.high;
  low = sum.low;
}

struct AddToCoupled {
  double constant;
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Row<double>& row, const Array4<T>& x) const {
    x(row.cell) += static_cast<T>(constant * row.one_if_coupled());
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Row<double>& row, const Array4<double>& x,
                                              const Array4<double>& low) const {
    add_extended(x(row.cell), low(row.cell), {constant * row.one_if_coupled()});
  }
};

struct Advance {
  double step;
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<const T>& direction,
                                              const Array4<double>& x) const {
    x(i, j, k) += step * direction(i, j, k);
  }
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<const T>& direction,
                                              const Array4<double>& x, const Array4<double>& low) const {
    add_extended(x(i, j, k), low(i, j, k), two_product(step, direction(i, j, k)));
  }
};

struct ClearCell {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<double>& low) const {
    low(i, j, k) = 0;
  }
};

// An isolated cell's place in the domain if its f is not zero, and otherwise the number of cells.
struct PlaceOfIsolatedSource {
  Box domain;
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(const Row<double>& row, const Values& f) const {
    return row.diagonal() > 0 || f(row.cell) == 0 ? domain.num_points() : place_in(domain, row.cell);
  }
};

constexpr const char* survey_label = "ashlar::multigrid_survey";

// Plans are made at their first use. The field that this takes is gone before the solver's own are made.
std::optional<MultiFab> make_moved(const Layout& given, const Layout& working, const Cover& cover) {
  if (working == given && !cover.finer) return std::nullopt;
  MultiFab moved(working, 1, 0);
  if (working == given) return moved;
  MultiFab outside(given, 1, 0);
  moved.copy_from(outside);
  outside.copy_from(moved);
  return moved;
}

}  // namespace

template <class T, class Kernel, class... Fields>
double LevelEquation::sum_rows(const char* name, const Kernel& kernel, Fields&... fields) const {
  if constexpr (std::is_same_v<T, float>) {
    if (!is_extended_) return matrix_.reduce_rows(name, cover_, Sum{}, kernel, fields..., x_);
  }
  return matrix_.reduce_rows<Rows::stored>(name, cover_, Sum{}, kernel, fields..., x_, low_.value());
}

LevelEquation::LevelEquation(const MeshLevel& given, const Layout& working, Cover cover)
    : given_(given.layout),
      cover_(std::move(cover)),
      conditions_(given.walls.component(0)),
      walls_(given.walls),
      moved_(make_moved(given_, working, cover_)),
      matrix_(working, geometry().reach(1), /*varies=*/false),
      x_(working, 1, matrix_.reach) {
  // What is made at first use is made now. The walls are not evaluated, as no time is known yet.
  exchange();
  WallPlan::get(storage(x_), conditions_, star)->reserve();
}

double LevelEquation::greatest_diagonal() const {
  return Max{}(matrix_.reduce_rows(survey_label, cover_, Max{}, Diagonal{}, x_), 0.0);
}

double LevelEquation::coupled_cells() const {
  return matrix_.reduce_rows(survey_label, cover_, Sum{}, IfCoupled{false}, x_);
}

void LevelEquation::set_room_for_low_part(bool has_room) {
  if (!has_room) low_.reset();
  if (has_room && !low_) low_.emplace(layout(), 1, matrix_.reach);
  if (cover_.finer && has_room != f_has_low_part()) moved_.emplace(layout(), has_room ? 2 : 1, 0);
}

void LevelEquation::take_walls(double time, const LevelWalls* finer) {
  walls_.update(probe(), time);
  if (finer != nullptr) walls_.see_patches_of(*finer);
  faces_ = walls_.faces();
}

void LevelEquation::prepare_walls() {
  WallPlan::get(storage(x_), walls_.probing(), star)->reserve();
  probe().set(1);
}

double LevelEquation::sum_of_entries() const { return sum_rows(survey_label, RowSum{faces_}); }

void LevelEquation::clear(double time) {
  fill_wall_offsets(x_, conditions_, time);
  round_to_doubles();
}

void LevelEquation::round_to_doubles() {
  if (is_extended_) ParallelFor(low_.value(), ClearCell{}, "ashlar::multigrid_round");
}

void LevelEquation::take_f(const MultiFab& f) {
  given_f_ = &f;
  if (!moved_) return;
  copy_values(*moved_, f);
  if (f_has_low_part()) moved_->set(0, 1);
}

void LevelEquation::exchange() {
  x_.fill_boundary(geometry(), star);
  if (is_extended_) low_.value().fill_boundary(geometry(), star);
}

void LevelEquation::multiply(MultiFab& result) const {
  constexpr const char* name = "ashlar::multigrid_apply";
  if (!is_extended_) return matrix_.for_each_row(name, cover_, Product{faces_}, result, x_);
  matrix_.for_each_row<Rows::stored>(name, cover_, Product{faces_}, result, x_, low_.value());
}

MultiFab LevelEquation::fluxes(int axis) const {
  MultiFab flux(layout(), 1, 0, IndexType::face(axis));
  if (!geometry().is_flat(axis)) {
    constexpr const char* name = "ashlar::multigrid_fluxes";
    const StoreFluxes kernel{faces_, axis, geometry().cell_size()[axis]};
    is_extended_ ? matrix_.for_each_row<Rows::stored>(name, {}, kernel, x_, flux, low_.value())
                 : matrix_.for_each_row(name, {}, kernel, x_, flux);
  }
  if (layout() == given_) return flux;
  MultiFab moved(given_, 1, 0, flux.type());
  moved.copy_from(flux);
  return moved;
}

template <class T>
double LevelEquation::store_residual(FabArray<T>& out, double scale, const DoubleDouble& mean) {
  const StoreResidual kernel{{faces_, mean, f_has_low_part() ? 1 : 0}, scale};
  return sum_rows<T>("ashlar::multigrid_residual", kernel, out, f());
}

double LevelEquation::squared_terms(double scale) const {
  return matrix_.reduce_rows("ashlar::multigrid_floor", cover_, Sum{}, SquaredRounding{scale}, x_, f());
}

DoubleDouble LevelEquation::imbalance(const DoubleDouble& mean) const {
  const auto part = [&](bool low) { return sum_rows(survey_label, Imbalance{{faces_, mean, 0}, low}, f()); };
  return {part(false), is_extended_ ? part(true) : 0};
}

template <class T>
void LevelEquation::advance(double step, const FabArray<T>& direction) {
  constexpr const char* name = "ashlar::multigrid_advance";
  if (is_extended_) return for_uncovered(std::tie(direction, x_, low_.value()), cover_, Advance{step}, name);
  for_uncovered(std::tie(direction, x_), cover_, Advance{step}, name);
}

template <class T>
double LevelEquation::uptake(const FabArray<T>& correction) const {
  return sum_rows<T>(survey_label, TimesRowSum{{faces_}}, correction);
}

std::optional<IntVect> LevelEquation::isolated_source() const {
  const Box domain = geometry().domain();
  const std::int64_t place =
      matrix_.reduce_rows(survey_label, cover_, Min{}, PlaceOfIsolatedSource{domain}, f());
  if (place >= domain.num_points()) return std::nullopt;
  return nth_point(domain, place);
}

double LevelEquation::sum_of_x() const {
  return matrix_.reduce_rows(survey_label, cover_, Sum{}, IfCoupled{true}, x_);
}

void LevelEquation::add_to_x(double constant) {
  if (!is_extended_) return add_to(x_, constant);
  matrix_.for_each_row<Rows::stored>(survey_label, cover_, AddToCoupled{constant}, x_, low_.value());
}

template <class T>
void LevelEquation::add_to(FabArray<T>& field, double constant) const {
  matrix_.for_each_row(survey_label, cover_, AddToCoupled{constant}, field);
}

#define ASHLAR_DETAIL_LEVEL_EQUATION(T)                                                     \
  template double LevelEquation::store_residual(FabArray<T>&, double, const DoubleDouble&); \
  template void LevelEquation::advance(double, const FabArray<T>&);                         \
  template double LevelEquation::uptake(const FabArray<T>&) const;                          \
  template void LevelEquation::add_to(FabArray<T>&, double) const;
ASHLAR_DETAIL_LEVEL_EQUATION(float)
ASHLAR_DETAIL_LEVEL_EQUATION(double)
#undef ASHLAR_DETAIL_LEVEL_EQUATION

}  // namespace ashlar::detail::multigrid
