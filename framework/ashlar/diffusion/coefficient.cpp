#include "ashlar/diffusion/coefficient.hpp"

namespace ashlar::detail::diffusion {

Coefficient::Coefficient(Formula formula, const Layout& layout, const Geometry& geom, const Allowed& allowed)
    : formula_(std::move(formula)), geom_(geom), allowed_(allowed) {
  require_variables(formula_, 1);
  if (Access::data(formula_) && (follows_phi(formula_) || formula_.varies_in_time()))
    compiled_.emplace(formula_, layout, geom);
}

bool Coefficient::update(MultiFab& field, int comp, const MultiFab& phi, double time) {
  if (time_ && !follows_phi(formula_) && (!formula_.varies_in_time() || *time_ == time)) return false;
  time_.reset();
  const Program* program = compiled_ ? &Access::data(*compiled_) : nullptr;
  set_to_formula(storage(field), comp, {formula_, geom_, time, &storage(phi), allowed_, program});
  time_ = time;
  return true;
}

double Coefficient::uniform_value(double time) const {
  const IntVect first = geom_.domain().lo();
  const double value = formula_(geom_.position(first), time);
  if (!allowed_.range.holds(value)) allowed_.refuse(formula_, value, first, geom_.position(first), time);
  return value;
}

}  // namespace ashlar::detail::diffusion
