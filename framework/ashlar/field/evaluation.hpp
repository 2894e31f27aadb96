// Sets a field to an expression, in kernels.
#pragma once

#include <limits>

#include "ashlar/expression/formula.hpp"
#include "ashlar/field/storage.hpp"

namespace ashlar::detail {

class Program;

/// The values that a formula may have. NaN is never one.
struct Range {
  double lowest = std::numeric_limits<double>::lowest();
  double highest = std::numeric_limits<double>::max();

  KOKKOS_FORCEINLINE_FUNCTION bool holds(double value) const { return value >= lowest && value <= highest; }
};

struct Allowed {
  Range range{};
  const char* rule = "";  ///< such as "it must be above 0"

  /// Throws the InputError for a `value` that is not.
  [[noreturn]] void refuse(const Formula& formula, double value, const IntVect& index,
                           const RealVect& position, double time, const std::string& note = "") const;
};

/// What to set a component to.
struct Sampling {
  const Formula& formula;
  const Geometry& geom;
  double time = 0;
  const Storage<double>* variables = nullptr;  ///< It may be the field itself.
  Allowed allowed{};
  const Program* program = nullptr;  ///< the formula's, with its arrays loaded, if the caller keeps one
};

/// Collective.
template <class T>
void set_to_formula(const Storage<T>& field, int comp, Sampling sampling);

/// The same for an expression, on this rank's valid points.
template <class T>
void evaluate_on_boxes(const Storage<T>& field, int comp, const Sampling& sampling);

}  // namespace ashlar::detail
