// A DiffusionProblem in finite volumes: its coefficients for one phi and time, and the rate at which cells
// gain heat.
#pragma once

#include "ashlar/diffusion/conductivity.hpp"
#include "ashlar/diffusion/source.hpp"
#include "ashlar/diffusion/stored_heat.hpp"
#include "ashlar/diffusion/wall_flux.hpp"
#include "ashlar/field/reductions.hpp"
#include "ashlar/multigrid/multigrid.hpp"

namespace ashlar::detail::diffusion {

/// What a step of forward Euler has found.
struct ExplicitStep {
  double limit;           ///< the stability limit at its start
  bool is_large = false;  ///< whether it changed phi anywhere by more than a hundredth of itself
};

/// All is collective. After `update`, the rest are for that phi and time.
class Conduction {
 public:
  /// Only one whose purpose is the slope may be asked for it.
  Conduction(const DiffusionProblem& problem, const Layout& layout, Purpose purpose);

  const Geometry& geometry() const { return insulated_.geometry(); }
  bool is_linear() const { return is_linear_; }
  bool slope_varies_in_time() const;
  bool source_follows_phi() const { return follows_phi(source_.values().formula()); }

  /// Samples the coefficients, and fills phi's ghosts. An InputError for a value that is not allowed.
  void update(MultiFab& phi, double time);
  /// The same for a phi that has the values of the last one, and so its materials.
  void update_time(MultiFab& phi, double time);

  /// Whether a wall that holds a temperature all over conducts anywhere.
  bool holds_a_temperature() const;

  /// div(conductivity grad phi) + source, with what the walls bring in.
  void set_rate(MultiFab& rate, const MultiFab& phi) const;

  /// The heat a second from the source and the walls, and the sum of those flows' magnitudes.
  std::pair<double, double> power(const Cover& cover = {});

  /// The heat that takes the body from `from` to `sampled`, which the last `update` was for. `phi` is either.
  double heat_between(const MultiFab& from, const MultiFab& sampled, const MultiFab& phi,
                      const Cover& cover = {}) const;

  /// The heat a second from each of the source and the walls that varies in time. The rest then need an
  /// `update_time`.
  std::vector<double> varying_flows(const MultiFab& phi, double time, const Cover& cover);

  /// The longest stable step of forward Euler.
  double stability_limit(const MultiFab& phi) const;

  /// A step of forward Euler.
  void advance(MultiFab& next, const MultiFab& phi, double dt) const;

  const CellValues& capacity() const { return capacity_; }
  const Conductivity& conductivity() const { return conductivity_; }
  Conductivity& conductivity() { return conductivity_; }
  Source& source() { return source_; }

  /// Fills phi's ghosts, so that its mean with a cell is the temperature of the wall between them.
  void fill_for_slopes(MultiFab& phi, double time);

  /// Forward Euler, unless `dt` is unstable at the step's start, or far too long for its end. If `dt` is
  /// refused, the result is a shorter one to try.
  struct Attempt {
    bool is_taken;
    double limit;
    bool has_moved_on = false;  ///< whether the last `update` was for `next`
  };
  Attempt try_to_advance(MultiFab& next, const MultiFab& phi, double dt);

  /// Calls `f` with a FixedCapacity or a VaryingCapacity, for changes to or from `phi`.
  template <class F>
  auto with_capacity_law(const MultiFab& phi, const F& f) const {
    if (!follows_phi(capacity_.formula())) return f(FixedCapacity{});
    return f(varying_capacity(phi));
  }

  /// How `capacity_weight` times the stored heat, less the rate, changes with phi. The conductivity is held
  /// fixed, and a source that grows with phi too. It refers to `sink`, which it sets, and goes with
  /// `slope_walls`.
  EllipticOperator slope(MultiFab& sink, const MultiFab& phi, double capacity_weight);
  Walls slope_walls() const;

 private:
  ExplicitStep advance_and_check(MultiFab& next, const MultiFab& phi, double dt) const;
  VaryingCapacity varying_capacity(const MultiFab& phi) const {
    return {capacity_.coefficient().view(0), geometry(), norm_inf(phi)};
  }
  template <class Launch>
  auto with_euler_update(MultiFab& next, const MultiFab& phi, std::optional<double> dt,
                         const Launch& launch) const;
  void set_wall_heating(MultiFab& cells) const;
  void add_source_slope(MultiFab& sink, const MultiFab& phi) const;

  Walls insulated_;
  Conductivity conductivity_;
  CellValues capacity_;
  Source source_;
  std::vector<WallFlux> walls_;
  Box interior_;  // the cells beside none of those walls
  bool is_linear_;
  double time_ = 0;
};

/// Gives `phi` ghosts if it lacks them. An Error unless it has one component on all the cells of `geom`.
MultiFab& with_ghosts(MultiFab& phi, const Geometry& geom);

/// Whether `dt` is over a stability limit by more than rounding.
inline bool is_unstable(double dt, double limit) { return dt > limit * (1 + 1e-14); }

}  // namespace ashlar::detail::diffusion
