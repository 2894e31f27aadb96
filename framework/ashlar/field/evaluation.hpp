// Sets a field to an expression, in kernels.
#pragma once

#include <limits>

#include "ashlar/expression/formula.hpp"
#include "ashlar/field/storage.hpp"

namespace ashlar::detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool can_hold(double value) {
  return value >= std::numeric_limits<T>::lowest() && value <= std::numeric_limits<T>::max();
}

/// Throws the InputError for a `value` that a field cannot hold.
[[noreturn]] void refuse_to_store(const Formula& formula, double value, const IntVect& index,
                                  const RealVect& position, double time);

/// On this rank's valid points. `variables` may be null, or `field` itself.
template <class T>
void evaluate_on_boxes(const Storage<T>& field, int comp, const Formula& expression, const Geometry& geom,
                       double time, const Storage<double>* variables);

}  // namespace ashlar::detail
