#include "ashlar/multigrid/equation.hpp"

#include <cmath>
#include <limits>

#include "ashlar/multigrid/multigrid.hpp"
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

}  // namespace

template <class T, class Kernel, class... Fields>
double Equation::sum_rows(const char* name, const Kernel& kernel, Fields&... fields) const {
  if constexpr (std::is_same_v<T, float>) {
    if (!is_extended_) return matrix_.reduce_rows(name, Sum{}, kernel, fields..., x_);
  }
  return matrix_.reduce_rows<Rows::stored>(name, Sum{}, kernel, fields..., x_, low_.value());
}

Equation::Equation(const Layout& layout, const Walls& walls)
    : walls_(walls.component(0)),
      matrix_(layout, walls.geometry().reach(1), /*varies=*/false),
      x_(layout, 1, matrix_.reach) {
  // What is made at first use is made now. The walls are not evaluated, as no time is known yet.
  exchange();
  WallPlan::get(storage(x_), walls_, star)->reserve();
}

void Equation::survey_matrix(Extension extension) {
  extension_ = extension;
  is_extended_ = extension == Extension::always;
  if (extension == Extension::never) low_.reset();
  if (extension != Extension::never && !low_) low_.emplace(x_.layout(), 1, matrix_.reach);
  const double greatest = matrix_.reduce_rows(survey_label, Max{}, Diagonal{}, std::as_const(x_));
  require(std::isfinite(greatest), "Multigrid: a A + b B / dx^2 is ", greatest, "; it must be finite");
  unit_ = greatest > 0 ? std::ldexp(1.0, std::ilogb(greatest)) : 1;
  coupled_ = matrix_.reduce_rows(survey_label, Sum{}, IfCoupled{false}, std::as_const(x_));
}

const MultiFab& Equation::take_walls(LevelWalls& walls, double time) {
  is_extended_ = extension_ == Extension::always;
  MultiFab& probe = low_ ? *low_ : x_;
  walls.update(probe, time);
  faces_ = walls.faces();
  sum_of_entries_ = sum_rows(survey_label, RowSum{faces_});
  return probe;
}

void Equation::clear(double time) {
  fill_wall_offsets(x_, walls_, time);
  round_to_doubles();
  is_extended_ = extension_ == Extension::always;
}

void Equation::round_to_doubles() {
  if (is_extended_) ParallelFor(*low_, ClearCell{}, "ashlar::multigrid_round");
}

void Equation::exchange() {
  x_.fill_boundary(walls_.geometry(), star);
  if (is_extended_) low_->fill_boundary(walls_.geometry(), star);
}

void Equation::apply(MultiFab& result) {
  constexpr const char* name = "ashlar::multigrid_apply";
  exchange();
  const MultiFab& x = x_;
  if (!is_extended_) return matrix_.for_each_row(name, Product{faces_}, result, x);
  matrix_.for_each_row<Rows::stored>(name, Product{faces_}, result, x, std::as_const(*low_));
}

template <class T>
double Equation::store_residual(FabArray<T>& out, double& scale, const Forcing& forcing) {
  exchange();
  while (true) {
    const StoreResidual kernel{{faces_, forcing.mean}, scale};
    const double norm = std::sqrt(sum_rows<T>("ashlar::multigrid_residual", kernel, out, forcing.f));
    if (std::isnan(norm) || (norm > 0x1p-24 && norm < 0x1p24)) return norm / scale;
    // Squares that overflow or vanish say only which way the scale must go.
    const int change = norm == 0 ? 500 : std::isinf(norm) ? -500 : -std::ilogb(norm);
    const double better = std::ldexp(1.0, std::clamp(std::ilogb(scale) + change, -1022, 1023));
    if (better == scale) return std::isinf(norm) ? NAN : norm / scale;
    scale = better;
  }
}

double Equation::rounding_floor(double scale, const Forcing& forcing) const {
  const double squares =
      matrix_.reduce_rows("ashlar::multigrid_floor", Sum{}, SquaredRounding{scale}, x_, forcing.f);
  return 2 * std::numeric_limits<double>::epsilon() * std::sqrt(squares) / scale;
}

template <class T>
void Equation::advance(double step, const FabArray<T>& direction) {
  constexpr const char* name = "ashlar::multigrid_advance";
  if (is_extended_) return ParallelFor(std::tie(direction, x_, *low_), Advance{step}, name);
  ParallelFor(std::tie(direction, x_), Advance{step}, name);
}

void Equation::balance(const Forcing& forcing) { add_to_x(total_residual(forcing) / sum_of_entries_); }

template <class T>
void Equation::deflate(FabArray<T>& correction) {
  const double taken = sum_rows<T>(survey_label, TimesRowSum{{faces_}}, std::as_const(correction));
  matrix_.for_each_row(survey_label, AddToCoupled{-taken / sum_of_entries_}, correction);
}

void Equation::require_no_isolated_source(const MultiFab& f) const {
  const Box domain = walls_.geometry().domain();
  if (coupled_ == static_cast<double>(domain.num_points())) return;
  const std::int64_t place = matrix_.reduce_rows(survey_label, Min{}, PlaceOfIsolatedSource{domain}, f);
  if (place == domain.num_points()) return;
  throw InconsistentError(cat("Multigrid: the right-hand side is inconsistent: at cell ",
                              nth_point(domain, place),
                              ", a A and b B on every face are zero, so f must be zero too"));
}

double Equation::total_residual(const Forcing& forcing) {
  exchange();
  const auto part = [&](bool low) {
    return sum_rows(survey_label, Imbalance{{faces_, forcing.mean}, low}, forcing.f);
  };
  const double high = part(false);
  return is_extended_ ? high + part(true) : high;
}

double Equation::mean_of_x() const {
  return matrix_.reduce_rows(survey_label, Sum{}, IfCoupled{true}, x_) / std::max(1.0, coupled_);
}

void Equation::add_to_x(double constant) {
  if (is_extended_)
    return matrix_.for_each_row<Rows::stored>(survey_label, AddToCoupled{constant}, x_, *low_);
  matrix_.for_each_row(survey_label, AddToCoupled{constant}, x_);
}

template double Equation::store_residual(FabArray<float>&, double&, const Forcing&);
template void Equation::advance(double, const FabArray<float>&);
template void Equation::deflate(FabArray<float>&);
template double Equation::store_residual(FabArray<double>&, double&, const Forcing&);
template void Equation::advance(double, const FabArray<double>&);
template void Equation::deflate(FabArray<double>&);

}  // namespace ashlar::detail::multigrid
