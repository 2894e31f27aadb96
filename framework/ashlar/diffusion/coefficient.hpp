// A formula that is sampled into a field again only when it may have changed.
#pragma once

#include <optional>

#include "ashlar/field/device_formula.hpp"
#include "ashlar/field/evaluation.hpp"
#include "ashlar/field/fab_array.hpp"

namespace ashlar::detail::diffusion {

inline constexpr Allowed not_negative{{.lowest = 0}, "it must not be negative"};
inline constexpr Allowed positive{{.lowest = std::numeric_limits<double>::min()}, "it must be above 0"};

inline bool follows_phi(const Formula& formula) { return formula.uses_variable(0); }
inline bool is_uniform(const Formula& formula) { return !formula.varies_in_space() && !follows_phi(formula); }

inline double cell_volume(const Geometry& geom) {
  return geom.cell_size()[0] * geom.cell_size()[1] * geom.cell_size()[2];
}

class Coefficient {
 public:
  /// Collective.
  Coefficient(Formula formula, const Layout& layout, const Geometry& geom, const Allowed& allowed = {});

  const Formula& formula() const { return formula_; }

  /// Brings component `comp` of `field`, which nothing else writes, up to date. Returns whether it had to.
  /// Collective. An InputError for a value that is not allowed.
  bool update(MultiFab& field, int comp, const MultiFab& phi, double time);

  /// For a caller that has written the field after all.
  void forget() { time_.reset(); }

  /// The value of one that `is_uniform`, likewise checked.
  double uniform_value(double time) const;

  /// For one that `follows_phi`.
  FormulaView view(double time) const { return compiled_.value().at(time); }

 private:
  Formula formula_;
  Geometry geom_;
  Allowed allowed_;
  std::optional<DeviceFormula> compiled_;  // of an expression that changes, so that its arrays are read once
  std::optional<double> time_;             // of the values in the field
};

}  // namespace ashlar::detail::diffusion
