// A DiffusionProblem in finite volumes: its coefficients for one phi and time, and the rate at which cells
// gain heat.
#pragma once

#include "ashlar/diffusion/source.hpp"
#include "ashlar/diffusion/stored_heat.hpp"
#include "ashlar/diffusion/wall_flux.hpp"
#include "ashlar/field/reductions.hpp"
#include "ashlar/multigrid/multigrid.hpp"

namespace ashlar::detail::diffusion {

/// All is collective. After `update`, the rest are for that phi and time.
class Conduction {
 public:
  Conduction(const DiffusionProblem& problem, const Layout& layout);

  const Geometry& geometry() const { return insulated_.geometry(); }
  bool is_linear() const { return is_linear_; }
  bool slope_varies_in_time() const;
  bool source_follows_phi() const { return follows_phi(source_.coefficient().formula()); }

  /// Samples the coefficients, and fills phi's ghosts. An InputError for a value that is not allowed.
  void update(MultiFab& phi, double time);
  /// The same for a phi that has the values of the last one, and so its materials.
  void update_time(MultiFab& phi, double time);

  /// Whether a wall that holds a temperature all over conducts anywhere.
  bool holds_a_temperature() const;

  /// div(conductivity grad phi) + source, with what the walls bring in.
  void set_rate(MultiFab& rate, const MultiFab& phi) const;

  /// The heat a second from the source and the walls, and the sum of those flows' magnitudes.
  std::pair<double, double> power();

  /// The heat a second from each of the source and the walls that varies in time. The rest then need an
  /// `update_time`.
  std::vector<double> varying_flows(const MultiFab& phi, double time);

  /// The longest stable step of forward Euler.
  double stability_limit(const MultiFab& phi) const;

  const MultiFab& capacity() const { return capacity_values_; }

  /// Calls `f` with a FixedCapacity or a VaryingCapacity, for changes to or from `phi`.
  template <class F>
  auto with_capacity_law(const MultiFab& phi, const F& f) const {
    if (!follows_phi(capacity_.formula())) return f(FixedCapacity{});
    return f(VaryingCapacity{capacity_.view(0), geometry(), norm_inf(phi)});
  }

  /// How `capacity_weight` times the stored heat, less the rate, changes with phi. The conductivity is held
  /// fixed, and a source that grows with phi too. It refers to `sink`, which it sets, and goes with
  /// `slope_walls`.
  EllipticOperator slope(MultiFab& sink, const MultiFab& phi, double capacity_weight) const;
  Walls slope_walls() const;

 private:
  void update_conductivity(const MultiFab& phi);
  void add_source_slope(MultiFab& sink, const MultiFab& phi) const;
  const MultiFab& faces(int axis) const { return faces_[axis] ? *faces_[axis] : conductivity_values_; }
  RealVect inverse_squares() const;

  Walls insulated_;
  std::vector<Coefficient> conductivity_;  // one, or one for each axis
  Coefficient capacity_;
  MultiFab conductivity_values_;
  MultiFab capacity_values_;
  std::array<std::optional<MultiFab>, 3> faces_;  // on axes that are not flat; a wall has its cell's
  Source source_;
  std::vector<WallFlux> walls_;
  bool is_linear_;
  bool are_faces_stale_ = true;
  double time_ = 0;
};

}  // namespace ashlar::detail::diffusion
