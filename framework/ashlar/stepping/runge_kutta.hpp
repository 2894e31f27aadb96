// Explicit Runge-Kutta steps of du/dt = f(u, t).
#pragma once

#include <functional>
#include <optional>

#include "ashlar/field/fab_array.hpp"
#include "ashlar/walls/walls.hpp"

namespace ashlar {

/// Steps one field of any centring in place. The field must outlive it, and keep its shape. All members are
/// collective.
class RungeKutta {
 public:
  enum class Method : std::uint8_t {
    ssp2,  ///< Heun's: second order, and strong-stability preserving at forward Euler's step
    ssp3,  ///< Shu and Osher's: third order, and likewise
    rk4,   ///< the classical one: fourth order
  };

  /// `fill` says which ghosts the right-hand side reads. It keeps two more fields, or three for `rk4`.
  RungeKutta(MultiFab& field, Walls walls, Method method, const FillOptions& fill = {});

  /// Takes the field from `time` to `time + dt`. At each stage, `rhs(MultiFab& dudt, const MultiFab& u,
  /// double t)` must set every valid point of `dudt`, which has no ghosts. Those of `u` are filled for time
  /// t, and those over no box are the field's own. Points on a Dirichlet wall end with its value at
  /// `time + dt`.
  template <class Rhs>
  void step(double time, double dt, const Rhs& rhs) {
    take_stages(time, dt, std::cref(rhs));
    set_wall_points(time + dt);
  }

 private:
  void take_stages(double time, double dt,
                   const std::function<void(MultiFab&, const MultiFab&, double)>& rhs);
  void set_wall_points(double time);

  MultiFab& field_;
  Walls walls_;
  Method method_;
  FillOptions fill_;
  MultiFab stage_;
  MultiFab slope_;
  std::optional<MultiFab> slopes_;  // rk4's weighted sum
};

}  // namespace ashlar
