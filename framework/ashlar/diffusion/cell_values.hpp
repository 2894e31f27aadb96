// A coefficient in each cell: a field, or just a number if it is uniform.
#pragma once

#include "ashlar/diffusion/coefficient.hpp"

namespace ashlar::detail::diffusion {

/// A kernel's way to CellValues, given a cell of their `field_or`.
class CellReader {
 public:
  /// With no `uniform` value it reads the field.
  constexpr explicit CellReader(std::optional<double> uniform)
      : mask_(uniform ? 0 : ~std::uint64_t{0}), uniform_(std::bit_cast<std::uint64_t>(uniform.value_or(0))) {}

  // It chooses with a mask, because g++ does not vectorise a choice that is the same throughout a loop.
  KOKKOS_FORCEINLINE_FUNCTION double operator()(double stored) const {
    return elementary::from_bits((elementary::to_bits(stored) & mask_) | uniform_);
  }

  /// The same, with no load of a uniform value.
  KOKKOS_FORCEINLINE_FUNCTION double load(const double* stored) const {
    return mask_ != 0 ? *stored : elementary::from_bits(uniform_);
  }

 private:
  std::uint64_t mask_;
  std::uint64_t uniform_;
};

/// All is collective.
class CellValues {
 public:
  CellValues(const Formula& formula, const Layout& layout, const Geometry& geom, const Allowed& allowed)
      : coefficient_(formula, layout, geom, allowed) {
    if (!is_uniform(formula)) field_.emplace(layout, 1, 0);
  }

  const Coefficient& coefficient() const { return coefficient_; }
  const Formula& formula() const { return coefficient_.formula(); }

  /// Returns whether they may have changed. An InputError for a value that is not allowed.
  bool update(const MultiFab& phi, double time) {
    if (field_) return coefficient_.update(*field_, 0, phi, time);
    uniform_ = coefficient_.uniform_value(time);
    return true;
  }

  void forget() { coefficient_.forget(); }

  /// After an `update` they have one or the other.
  std::optional<double> uniform() const { return uniform_; }
  MultiFab* field() { return field_ ? &*field_ : nullptr; }

  /// One kernel serves both cases. If it reads `stand_in` anyway, uniform values add nothing to its traffic.
  const MultiFab& field_or(const MultiFab& stand_in) const { return field_ ? *field_ : stand_in; }
  CellReader reader() const { return CellReader(uniform_); }

 private:
  Coefficient coefficient_;
  std::optional<MultiFab> field_;
  std::optional<double> uniform_;
};

}  // namespace ashlar::detail::diffusion
