// The heat through each face of one wall, in fields on the layer of cells beside it.
#pragma once

#include <vector>

#include "ashlar/amr/composite.hpp"
#include "ashlar/diffusion/coefficient.hpp"
#include "ashlar/diffusion/problem.hpp"
#include "ashlar/diffusion/wall_law.hpp"
#include "ashlar/field/reductions.hpp"

namespace ashlar::detail::diffusion {

/// The layer of cells beside a wall. Each part stays with its box's owner, so copies to and from it send
/// nothing.
Layout layout_beside(const WallSide& side, const Layout& layout);

/// Its cells are that layer's, with their centres on the wall itself.
Geometry geometry_on(const WallSide& side);

/// All is collective.
class WallFlux {
 public:
  /// One for each wall that is not insulated. An InputError for a kind that Diffusion does not take.
  static std::vector<WallFlux> of_each_wall(const DiffusionProblem& problem, const Layout& layout);

  WallFlux(const WallSide& side, const ThermalWall& wall, const Formula& conductivity, const Layout& layout);

  const WallSide& side() const { return side_; }
  bool radiates() const { return !is_zero(terms_[WallLaw::emissivity].formula()); }
  bool is_dirichlet() const;
  bool varies_in_time() const;
  bool conductance_varies_in_time() const;

  /// An InputError for a value that is not allowed, or radiation below zero. A caller that has sampled the
  /// conductivity for this phi, in component `comp` of a field, can spare it that.
  void update(const MultiFab& phi, double time, const MultiFab* conductivity = nullptr, int comp = 0);

  /// These give what the last `update` found. The first two add to the cells beside the wall, per volume.
  void add_heating(MultiFab& cells) const { cells.add_from(state_, {.src_comps = heating}); }
  void add_conductance(MultiFab& cells) const { cells.add_from(state_, {.src_comps = conductance}); }
  double flow(const Cover& cover = {}) const {
    return uncovered_sum(state_, heating, cover) * cell_volume(side_.geom);
  }
  bool conducts() const { return state_.max(conductance) > 0; }
  auto hottest_face(const Cover& cover) const { return uncovered_peak(state_, temperature, cover); }

  /// Gives the first ghosts beyond the wall the values whose mean with phi is its temperature.
  void set_ghosts(MultiFab& phi);

  /// The sum over the faces of the temperatures that they are drawn towards, and the number of those.
  std::pair<double, double> sum_of_ambients(double time);

  /// The components of the state. The last is the temperature where the wall radiates, and elsewhere 0.
  static constexpr int heating = 0, conductance = 1, temperature = 2, radiating_at = 3;

  /// A kernel's way to the terms: each is a number, or a component of a field.
  struct Terms {
    WallLaw uniform{};
    int comps[WallLaw::num_terms] = {};  ///< or -1

    KOKKOS_FUNCTION WallLaw at(const IntVect& cell, const Array4<const double>& values) const {
      WallLaw law = uniform;
      ASHLAR_DETAIL_UNROLL
      for (int n = 0; n < WallLaw::num_terms; ++n) {
        if (comps[n] >= 0) law.values[n] = values(cell, comps[n]);
      }
      return law;
    }
  };

 private:
  Terms update_terms(double time);
  void require_a_solution(double time) const;

  WallSide side_;
  MultiFab phi_;
  MultiFab state_;
  MultiFab values_;  // the conductivity, and then the terms that are not uniform
  Coefficient conductivity_;
  std::vector<Coefficient> terms_;
  std::optional<MultiFab> ghosts_;  // on the layer beyond the wall
  bool is_checked_ = false;
};

}  // namespace ashlar::detail::diffusion
