#include "ashlar/diffusion/source.hpp"

#include <cmath>

#include "ashlar/index/box_pieces.hpp"

namespace ashlar::detail::diffusion {

Geometry shifted(const Geometry& geom, const RealVect& cells) {
  RealVect lo = geom.lo();
  RealVect hi = geom.hi();
  for (int axis = 0; axis < 3; ++axis) {
    const double shift = geom.is_flat(axis) ? 0 : cells[axis] * geom.cell_size()[axis];
    lo[axis] += shift;
    hi[axis] += shift;
  }
  return {geom.domain(), lo, hi, {false, false, false}};
}

Source::Source(const DiffusionProblem& problem, const Layout& layout, bool is_scaled_by_caller)
    : geom_(problem.walls.geometry()),
      cells_(layout.boxes().num_cells()),
      values_(problem.source, layout, geom_, problem.total_source ? not_negative : Allowed{}),
      is_scaled_by_caller_(is_scaled_by_caller) {
  if (!problem.total_source) return;
  total_.emplace(*problem.total_source, layout, geom_);
  if (!is_uniform(total_->formula()))
    throw InputError(total_->formula().name() + ": is an integral over the grid, so it may depend only on t");
  require_variables(problem.source, 0);
}

void Source::update(const MultiFab& phi, double time) {
  if (values_.update(phi, time)) {
    forget_integral();
    is_between_centres_ = false;
  }
  if (!total_ || is_scaled_by_caller_) return;
  scale_ = total_->uniform_value(time);
  if (scale_ == 0 && values_.formula().varies_in_time()) return;  // It may have left the grid.
  if (integral() == 0 && values_.field() != nullptr) sample_between_centres(*values_.field(), time);
  scale_ /= integral();
  if (!std::isfinite(scale_)) refuse_empty_shape(time);
}

double Source::sample_shape(const MultiFab& phi, double time, bool between_centres, const Cover& cover) {
  if (!between_centres && is_between_centres_ && !misses_centres_) values_.forget();
  update(phi, time);
  if (!between_centres && is_between_centres_) return 0;
  if (between_centres && !is_between_centres_ && values_.field() != nullptr) {
    misses_centres_ = integral(cover) == 0;
    sample_between_centres(*values_.field(), time);
    is_between_centres_ = true;
  }
  return integral(cover);
}

void Source::refuse_empty_shape(double time) const {
  throw InputError(cat(values_.formula().name(), ": is 0 all over the grid at t = ", time,
                       ", so it cannot be scaled to a total; check that it lies in the domain, and use more "
                       "cells if it is small"));
}

double Source::power_at(const MultiFab& phi, double time, const Cover& cover) {
  if (total_) return total_->uniform_value(time);
  update(phi, time);
  return power(cover);
}

double Source::integral(const Cover& cover) {
  if (integral_) return *integral_;
  const MultiFab* field = values_.field();
  const auto cells = static_cast<double>(cover.cells_left_of(cells_));
  return integral_.emplace(
      (field != nullptr ? uncovered_sum(*field, 0, cover) : values_.uniform().value() * cells) *
      cell_volume(geom_));
}

// The trapezoid rule over each cell, for a shape that misses every centre.
void Source::sample_between_centres(MultiFab& values, double time) {
  MultiFab samples = MultiFab::scratch(values.layout(), 1, 0);
  for_each_point(grow(Box(0, 0), geom_.reach(2)), [&](const IntVect& point) {
    RealVect offset;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      offset[axis] = point[axis] * near_the_face / 2;
      if (std::abs(point[axis]) == 2) weight /= 2;
    }
    const Geometry moved = shifted(geom_, offset);
    set_to_formula(storage(samples), 0, {values_.formula(), moved, time, nullptr, not_negative});
    values.add(samples, weight);
  });
  integral_.reset();
}

}  // namespace ashlar::detail::diffusion
