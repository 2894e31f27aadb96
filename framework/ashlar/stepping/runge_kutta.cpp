#include "ashlar/stepping/runge_kutta.hpp"

#include "ashlar/field/fused.hpp"
#include "ashlar/field/uncovered_ghosts.hpp"
#include "ashlar/walls/wall_plan.hpp"

namespace ashlar {
namespace {

// Moves `share` of the way from the start to a forward-Euler step from `from`. Written as a difference, it
// conserves sums even though 2/3 is rounded.
struct SspStage {
  double dt, share;
  int n;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& to,
                                  const Array4<const double>& start, const Array4<const double>& from,
                                  const Array4<const double>& slope) const {
    const double u = start(i, j, k, n);
    to(i, j, k, n) = u + share * (from(i, j, k, n) - u + dt * slope(i, j, k, n));
  }
};

struct Rk4MiddleStage {
  double dt;
  int n;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& stage,
                                  const Array4<double>& slopes, const Array4<const double>& start,
                                  const Array4<const double>& slope) const {
    stage(i, j, k, n) = start(i, j, k, n) + dt * slope(i, j, k, n);
    slopes(i, j, k, n) += 2 * slope(i, j, k, n);
  }
};

struct Rk4LastStage {
  double sixth;
  int n;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& u,
                                  const Array4<const double>& slopes,
                                  const Array4<const double>& slope) const {
    u(i, j, k, n) += sixth * (slopes(i, j, k, n) + slope(i, j, k, n));
  }
};

}  // namespace

RungeKutta::RungeKutta(MultiFab& field, Walls walls, Method method, const FillOptions& fill)
    : field_(field),
      walls_(std::move(walls)),
      method_(method),
      fill_(fill),
      stage_(field.layout(), field.ncomp(), field.nghost(), field.type()),
      slope_(field.layout(), field.ncomp(), 0, field.type()) {
  if (method == Method::rk4) slopes_.emplace(field.layout(), field.ncomp(), 0, field.type());
  // Plans and message buffers are made now, and a wall with no condition shows before the first step.
  stage_.fill_boundary(walls_.geometry(), fill_);
  detail::WallPlan::get(detail::storage(stage_), walls_, fill_)->prepare();
}

void RungeKutta::set_wall_points(double time) {
  const detail::Storage<double>& field = detail::storage(field_);
  detail::WallPlan::get(field, walls_, fill_)->set_wall_points(field, time);
}

void RungeKutta::take_stages(double time, double dt,
                             const std::function<void(MultiFab&, const MultiFab&, double)>& rhs) {
  detail::storage(stage_).require_alike(detail::storage(field_), "RungeKutta::step");
  detail::require(
      field_.ncomp() == stage_.ncomp() && field_.nghost() == stage_.nghost(),
      "RungeKutta::step: the field's components or ghosts have changed since the RungeKutta was made");
  const auto evaluate = [&](MultiFab& dudt, MultiFab& u, double fraction) {
    u.fill_boundary(walls_, time + fraction * dt, fill_);
    rhs(dudt, u, time + fraction * dt);
  };
  const auto update = [&](const auto& fields, auto kernel) {
    for (; kernel.n < field_.ncomp(); ++kernel.n) ParallelFor(fields, kernel, "ashlar::runge_kutta");
  };

  MultiFab& first_slope = slopes_ ? *slopes_ : slope_;
  evaluate(first_slope, field_, 0);
  detail::copy_uncovered_ghosts(stage_, field_, walls_.geometry());
  stage_.linear_combination(1, field_, slopes_ ? dt / 2 : dt, first_slope);
  if (method_ == Method::rk4) {
    for (const double next : {0.5, 1.0}) {
      evaluate(slope_, stage_, 0.5);
      update(std::tie(stage_, *slopes_, field_, slope_), Rk4MiddleStage{next * dt, 0});
    }
    evaluate(slope_, stage_, 1);
    return update(std::tie(field_, *slopes_, slope_), Rk4LastStage{dt / 6, 0});
  }
  evaluate(slope_, stage_, 1);
  if (method_ == Method::ssp3) {
    update(std::tie(stage_, field_, stage_, slope_), SspStage{dt, 0.25, 0});
    evaluate(slope_, stage_, 0.5);
  }
  update(std::tie(field_, field_, stage_, slope_), SspStage{dt, method_ == Method::ssp3 ? 2.0 / 3 : 0.5, 0});
}

}  // namespace ashlar
