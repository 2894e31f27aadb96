// What a DiffusionProblem's source and walls do to one phi.
#pragma once

#include <memory>

#include "ashlar/amr/field_level.hpp"
#include "ashlar/diffusion/problem.hpp"

namespace ashlar {

/// It holds fields only on the walls. Everything is collective.
class HeatFlows {
 public:
  /// `phi` must outlive it, and keep its layout.
  HeatFlows(const MultiFab& phi, const DiffusionProblem& problem);

  /// For the finest cells at each place. A regrid outdates it.
  HeatFlows(const std::vector<FieldLevel>& phi, DiffusionProblem problem);

  HeatFlows(HeatFlows&&) noexcept;
  HeatFlows& operator=(HeatFlows&&) noexcept;
  ~HeatFlows();

  /// The heat a second into the body. A flat axis is as thick as the Geometry says, and a periodic side gives
  /// 0.
  double source(double time);
  double wall(int axis, Side side, double time);

  /// The greatest temperature on a wall that is not insulated, and where that is.
  std::optional<std::pair<double, RealVect>> wall_peak(double time);

  /// The mean of the temperatures that the walls draw phi towards, or 0 if there are none. It is a first
  /// guess for a steady state.
  double mean_ambient(double time);

 private:
  struct Parts;
  Parts& parts() const;

  std::unique_ptr<Parts> parts_;
};

/// The problem's walls, with which `probe` finds the temperature of a `heat_transfer` wall. They are slow for
/// filling whole fields.
Walls walls_for_probes(const DiffusionProblem& problem);

}  // namespace ashlar
