#include "ashlar/diffusion/composite_field.hpp"

#include <cmath>

#include "ashlar/field/reductions.hpp"
#include "ashlar/kernel/reduce_ops.hpp"

namespace ashlar::detail::diffusion {

CompositeField::CompositeField(const CompositeField& like, const IntVect& nghost)
    : children_(like.children_) {
  owned_.reserve(like.size());
  for (const MultiFab* each : like.fields_)
    fields_.push_back(&owned_.emplace_back(each->layout(), 1, nghost));
  // Ghosts over the level below conduct nothing, but are read, so a checked build must see them set.
  for (int level = 1; level < size(); ++level) owned_[level].set(0);
}

void CompositeField::set(double value) {
  for (MultiFab* field : fields_) field->set(value);
}

void CompositeField::copy_from(const CompositeField& other) {
  for (int level = 0; level < size(); ++level) fields_[level]->copy_from(other[level]);
}

void CompositeField::linear_combination(double a, const CompositeField& x, double b,
                                        const CompositeField& y) {
  for (int level = 0; level < size(); ++level) fields_[level]->linear_combination(a, x[level], b, y[level]);
}

void CompositeField::swap_values(CompositeField& other) {
  for (int level = 0; level < size(); ++level) std::swap(*fields_[level], other[level]);
}

template <class Join>
double CompositeField::fold(double start, const Join& join) const {
  double volume = 1;
  for (int level = 0; level < size(); ++level, volume /= children_)
    start = join(start, *fields_[level], level, volume);
  return start;
}

double CompositeField::min() const {
  return fold(Min::identity<double>,
              [](double least, const MultiFab& u, int, double) { return Min{}(least, u.min()); });
}

double CompositeField::max() const {
  return fold(Max::identity<double>,
              [](double most, const MultiFab& u, int, double) { return Max{}(most, u.max()); });
}

double CompositeField::norm_inf() const {
  return fold(0,
              [](double most, const MultiFab& u, int, double) { return Max{}(most, ashlar::norm_inf(u)); });
}

double CompositeField::norm1() const {
  return fold(
      0, [](double sum, const MultiFab& u, int, double volume) { return sum + volume * ashlar::norm1(u); });
}

double CompositeField::norm2() const {
  return fold(0, [](double norm, const MultiFab& u, int, double volume) {
    return std::hypot(norm, std::sqrt(volume) * ashlar::norm2(u));
  });
}

double CompositeField::dot(const CompositeField& other) const {
  return fold(0, [&](double sum, const MultiFab& u, int level, double volume) {
    return sum + volume * ashlar::dot(u, other[level]);
  });
}

}  // namespace ashlar::detail::diffusion
