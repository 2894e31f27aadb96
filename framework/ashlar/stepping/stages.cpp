#include "ashlar/stepping/stages.hpp"

namespace ashlar::detail {

// Each row is the form, time, weight, dt, share and is_last.

std::vector<RungeKuttaStage> ssp2_stages(double time, double dt) {
  return {{RungeKuttaStage::Form::first, time, dt / 2, dt},
          {RungeKuttaStage::Form::ssp, time + dt, dt / 2, dt, 0.5, true}};
}

std::vector<RungeKuttaStage> ssp3_stages(double time, double dt) {
  return {{RungeKuttaStage::Form::first, time, dt / 6, dt},
          {RungeKuttaStage::Form::ssp, time + dt, dt / 6, dt, 0.25},
          {RungeKuttaStage::Form::ssp, time + dt / 2, 2 * dt / 3, dt, 2.0 / 3, true}};
}

std::vector<RungeKuttaStage> rk4_stages(double time, double dt) {
  return {{RungeKuttaStage::Form::first, time, dt / 6, dt / 2},
          {RungeKuttaStage::Form::rk4_middle, time + dt / 2, dt / 3, dt / 2},
          {RungeKuttaStage::Form::rk4_middle, time + dt / 2, dt / 3, dt},
          {RungeKuttaStage::Form::rk4_last, time + dt, dt / 6, dt / 6, 1, true}};
}

}  // namespace ashlar::detail
