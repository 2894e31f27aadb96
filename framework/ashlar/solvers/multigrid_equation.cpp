#include "ashlar/solvers/multigrid_equation.hpp"

#include <cmath>
#include <limits>

#include "ashlar/field/wall_plan.hpp"

namespace ashlar::detail::multigrid {
namespace {

using Values = Array4<const double>;

struct Product {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Row<double>& row, const Array4<double>& result,
                                              const Values& x) const {
    result(row.cell) = row.times(x);
  }
};

struct Residual {
  double mean;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Row<double>& row, const Values& x,
                                                const Values& f) const {
    return (f(row.cell) - mean * row.one_if_coupled()) - row.times(x);
  }
};

struct StoreResidual {
  Residual residual;
  double scale;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Row<double>& row, const Array4<float>& out,
                                                const Values& x, const Values& f) const {
    const double scaled = scale * residual(row, x, f);
    out(row.cell) = static_cast<float>(scaled);
    return scaled * scaled;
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

struct Weighted {
  bool by_sink;  // or else by 1 in each cell that is not isolated
  bool of_x;     // or else of 1
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Row<double>& row, const Values& x) const {
    return pick(by_sink, row.sink, row.one_if_coupled()) * pick(of_x, x(row.cell), 1.0);
  }
};

struct AddToCoupled {
  double constant;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Row<double>& row, const Array4<double>& x) const {
    x(row.cell) += constant * row.one_if_coupled();
  }
};

// An isolated cell's place in the domain if its f is not zero, and otherwise the number of cells.
struct PlaceIfStranded {
  IntVect lo, size;
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(const Row<double>& row, const Values& f) const {
    if (row.diagonal() > 0 || f(row.cell) == 0) return size.product();
    const IntVect at = row.cell - lo;
    return (std::int64_t{at[2]} * size[1] + at[1]) * size[0] + at[0];
  }
};

constexpr const char* survey_label = "ashlar::multigrid_survey";

double total(const Matrix<double>& matrix, const MultiFab& x, const Weighted& term) {
  return matrix.reduce_rows(survey_label, Sum{}, term, x);
}

}  // namespace

Equation::Equation(const Layout& layout, const Walls& walls, Matrix<double> matrix)
    : walls_(walls), matrix_(std::move(matrix)), x_(layout, 1, matrix_.reach) {
  const double greatest = matrix_.reduce_rows(survey_label, Max{}, Diagonal{}, std::as_const(x_));
  require(std::isfinite(greatest), "Multigrid: a A + b B / dx^2 is ", greatest, "; it must be finite");
  if (greatest > 0) unit_ = std::ldexp(1.0, std::ilogb(greatest));
  coupled_ = total(matrix_, x_, {.by_sink = false, .of_x = false});
  // What is made at first use is made now. The walls are not evaluated, as no time is known yet.
  x_.fill_boundary(walls_.geometry(), star);
  WallPlan::get(storage(x_), walls_, star);
}

void Equation::apply(MultiFab& result, double time) {
  x_.fill_boundary(walls_, time, star);
  matrix_.for_each_row("ashlar::multigrid_apply", Product{}, result, std::as_const(x_));
}

double Equation::store_residual(LevelField& out, double& scale, const Forcing& forcing) {
  x_.fill_boundary(walls_, forcing.time, star);
  while (true) {
    const double norm = std::sqrt(matrix_.reduce_rows("ashlar::multigrid_residual", Sum{},
                                                      StoreResidual{{forcing.mean}, scale}, out,
                                                      std::as_const(x_), forcing.f));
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

void Equation::balance(double supply) {
  const double taken = total(matrix_, x_, {.by_sink = true, .of_x = true});
  add_to_x((supply - taken) / total(matrix_, x_, {.by_sink = true, .of_x = false}));
}

void Equation::require_none_stranded(const MultiFab& f) const {
  const Box domain = walls_.geometry().domain();
  if (coupled_ == static_cast<double>(domain.num_points())) return;
  const std::int64_t place =
      matrix_.reduce_rows(survey_label, Min{}, PlaceIfStranded{domain.lo(), domain.size()}, f);
  if (place == domain.num_points()) return;
  throw Error(cat("Multigrid: the right-hand side is inconsistent: at cell ", nth_point(domain, place),
                  ", a A and b B on every face are zero, so f must be zero too"));
}

double Equation::mean_residual(const Forcing& forcing) {
  x_.fill_boundary(walls_, forcing.time, star);
  return matrix_.reduce_rows(survey_label, Sum{}, Residual{forcing.mean}, std::as_const(x_), forcing.f) /
         std::max(1.0, coupled_);
}

double Equation::mean_of_x() const {
  return total(matrix_, x_, {.by_sink = false, .of_x = true}) / std::max(1.0, coupled_);
}

void Equation::add_to_x(double constant) { matrix_.for_each_row(survey_label, AddToCoupled{constant}, x_); }

}  // namespace ashlar::detail::multigrid
