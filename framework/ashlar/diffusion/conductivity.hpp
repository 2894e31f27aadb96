// The conductivity in each cell, and on the faces between cells.
#pragma once

#include "ashlar/diffusion/conduction_kernels.hpp"
#include "ashlar/diffusion/problem.hpp"
#include "ashlar/multigrid/multigrid.hpp"

namespace ashlar::detail::diffusion {

bool is_isotropic(const std::array<Formula, 3>& conductivity);

/// Explicit steps or implicit ones, and the same for one level among several.
enum class Purpose : std::uint8_t { steps, slope, steps_of_level, slope_of_level };

inline bool is_for_a_level(Purpose purpose) {
  return purpose == Purpose::steps_of_level || purpose == Purpose::slope_of_level;
}

/// All is collective.
class Conductivity {
 public:
  /// It holds fields on faces only for a slope. For one value everywhere it holds none at all, except on a
  /// level, whose ghosts over the level below conduct nothing.
  Conductivity(const DiffusionProblem& problem, const Layout& layout, Purpose purpose);

  /// An InputError for a value that is not allowed. A ghost beyond one of `mirrors` takes its cell's value.
  void update(const MultiFab& phi, const Walls& mirrors);

  /// Null if it is uniform.
  const MultiFab* cells() const { return cells_ ? &*cells_ : nullptr; }
  int comp_for(int axis) const { return axis % static_cast<int>(coefficients_.size()); }

  /// Calls `f` with a SevenPoint, and the field that it takes as the conductivity, which may be `stand_in`.
  template <class F>
  auto with_stencil(const MultiFab& stand_in, const F& f) const {
    const IntVect reach = geom_.reach(1);
    if (cells_) return f(SevenPoint<HarmonicFaces>{{weights_, comp_for(1)}, reach}, *cells_);
    const RealVect scales(weights_[0] * uniform_[0], weights_[1] * uniform_[1], weights_[2] * uniform_[2]);
    return f(SevenPoint<UniformFaces>{{scales}, reach}, stand_in);
  }

  /// -div(conductivity grad phi). It refers to this object's fields.
  EllipticOperator elliptic_operator();

  /// Completes that for a fine level, whose edge it leaves shut.
  void set_edge_faces(const Conductivity& coarse, const LevelPair& levels);

 private:
  Geometry geom_;
  std::vector<Coefficient> coefficients_;  // one, or one for each axis
  RealVect weights_;                       // 2 / dx^2, or 0 on a flat axis
  RealVect uniform_;
  std::optional<MultiFab> cells_;
  std::array<std::optional<MultiFab>, 3> faces_;  // on axes that are not flat; a wall has its cell's
  bool are_ghosts_stale_ = true;
  bool are_faces_stale_ = true;
};

}  // namespace ashlar::detail::diffusion
