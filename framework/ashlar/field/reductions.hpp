// Norms, dot products, and where a field's extremes lie.
#pragma once

#include "ashlar/field/fab_array.hpp"

// All are collective, and have the guarantees of FabArray::sum. They work in double, and are not scaled by
// the cell's volume or the number of cells.
namespace ashlar {

template <class T>
struct Extreme {
  T value;
  IntVect index;  ///< of several, the one with the lowest k, then j, then i
};

/// If the field holds a NaN, these give the first one.
template <class T>
Extreme<T> min_location(const FabArray<T>& field, int comp = 0, const Periodicity& periodicity = {});
template <class T>
Extreme<T> max_location(const FabArray<T>& field, int comp = 0, const Periodicity& periodicity = {});

/// These four take all components unless told otherwise. Each product is rounded, and their sum is exact.
template <class T>
double dot(const FabArray<T>& x, const FabArray<T>& y, Components comps = {},
           const Periodicity& periodicity = {});

template <class T>
double norm1(const FabArray<T>& field, Components comps = {}, const Periodicity& periodicity = {});

/// It is right even where the squares would overflow or vanish.
template <class T>
double norm2(const FabArray<T>& field, Components comps = {}, const Periodicity& periodicity = {});

template <class T>
double norm_inf(const FabArray<T>& field, Components comps = {}, const Periodicity& periodicity = {});

namespace detail {

template <class T>
struct MinMaxSum {
  T min;
  T max;
  typename FabArray<T>::sum_type sum;
};

/// What the field's `min`, `max` and `sum` give, to the bit, in one pass.
template <class T>
MinMaxSum<T> min_max_sum(const FabArray<T>& field, int comp = 0, const Periodicity& periodicity = {});

}  // namespace detail
}  // namespace ashlar
