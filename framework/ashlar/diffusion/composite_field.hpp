// A field on each level of a mesh, with the algebra of one field.
#pragma once

#include <vector>

#include "ashlar/field/fab_array.hpp"

namespace ashlar::detail::diffusion {

/// Norms and products take covered cells too. Where that matters, those hold 0, or the means of the cells
/// over them. All is collective.
class CompositeField {
 public:
  /// It refers to `fields`. A cell of each level has `children` cells of the next.
  CompositeField(std::vector<MultiFab*> fields, double children)
      : fields_(std::move(fields)), children_(children) {}

  /// Fields of its own, on the layouts of `like`, and 0 in their ghosts too.
  CompositeField(const CompositeField& like, const IntVect& nghost);

  int size() const { return static_cast<int>(fields_.size()); }
  MultiFab& operator[](int level) { return *fields_[level]; }
  const MultiFab& operator[](int level) const { return *fields_[level]; }
  const std::vector<MultiFab*>& addresses() const { return fields_; }

  void set(double value);
  void copy_from(const CompositeField& other);
  void linear_combination(double a, const CompositeField& x, double b, const CompositeField& y);
  void add(const CompositeField& x, double a) { linear_combination(1, *this, a, x); }
  void swap_values(CompositeField& other);

  double min() const;
  double max() const;
  double norm_inf() const;

  /// These weight each cell by its volume over that of a cell of level 0.
  double norm1() const;
  double norm2() const;
  double dot(const CompositeField& other) const;

 private:
  /// Calls `join(so far, field, level, volume)` for each level.
  template <class Join>
  double fold(double start, const Join& join) const;

  std::vector<MultiFab> owned_;
  std::vector<MultiFab*> fields_;
  double children_;
};

}  // namespace ashlar::detail::diffusion
