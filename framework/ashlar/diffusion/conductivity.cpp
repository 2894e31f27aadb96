#include "ashlar/diffusion/conductivity.hpp"

#include <algorithm>

namespace ashlar::detail::diffusion {

bool is_isotropic(const std::array<Formula, 3>& conductivity) {
  const Formula& first = conductivity[0];
  return std::ranges::all_of(conductivity, [&](const Formula& each) {
    if (is_uniform(each) && is_uniform(first)) return each({}, 0) == first({}, 0);
    return Access::data(each) && Access::data(each) == Access::data(first);
  });
}

Conductivity::Conductivity(const DiffusionProblem& problem, const Layout& layout, Purpose purpose)
    : geom_(problem.walls.geometry()) {
  for (const Formula& each : problem.conductivity) {
    require(!each.varies_in_time(), "Diffusion: the conductivity must not depend on the time");
    require_variables(each, 1);
  }
  const int count = is_isotropic(problem.conductivity) ? 1 : 3;
  for (int n = 0; n < count; ++n)
    coefficients_.emplace_back(problem.conductivity[n], layout, geom_, not_negative);
  if (is_for_a_level(purpose) || !std::ranges::all_of(problem.conductivity, is_uniform))
    cells_.emplace(layout, count, geom_.reach(1));
  if (is_for_a_level(purpose)) cells_->set(0);
  for (int axis = 0; axis < 3; ++axis) {
    if (geom_.is_flat(axis)) continue;
    weights_[axis] = 2 / (geom_.cell_size()[axis] * geom_.cell_size()[axis]);
    if ((purpose == Purpose::slope || purpose == Purpose::slope_of_level) && (cells_ || count > 1))
      faces_[axis].emplace(layout, 1, 0, IndexType::face(axis));
  }
}

void Conductivity::update(const MultiFab& phi, const Walls& mirrors) {
  if (!cells_) {
    for (int axis = 0; axis < 3; ++axis) uniform_[axis] = coefficients_[comp_for(axis)].uniform_value(0);
    return;
  }
  for (int n = 0; n < cells_->ncomp(); ++n) are_ghosts_stale_ |= coefficients_[n].update(*cells_, n, phi, 0);
  if (!std::exchange(are_ghosts_stale_, false)) return;
  cells_->fill_boundary(mirrors, 0, {.faces_only = true});
  are_faces_stale_ = true;
}

EllipticOperator Conductivity::elliptic_operator() {
  if (!cells_ && coefficients_.size() == 1) return {.b = uniform_[0]};
  EllipticOperator op;
  for (int axis = 0; axis < 3; ++axis) {
    if (geom_.is_flat(axis)) continue;
    MultiFab& faces = faces_[axis].value();
    op.b_faces[axis] = &faces;
    if (!are_faces_stale_) continue;
    if (cells_) {
      set_harmonic_means(faces, *cells_, comp_for(axis));
    } else {
      faces.set(uniform_[axis]);
    }
  }
  are_faces_stale_ = false;
  return op;
}

void Conductivity::set_edge_faces(const Conductivity& coarse, const LevelPair& levels) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!geom_.is_flat(axis))
      set_edge_means(faces_[axis].value(), cells_.value(), coarse.cells_.value(), comp_for(axis), levels);
  }
}

}  // namespace ashlar::detail::diffusion
