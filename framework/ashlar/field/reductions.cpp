#include "ashlar/field/reductions.hpp"

#include <cmath>

#include "ashlar/field/fused.hpp"

namespace ashlar {
namespace {

template <class T>
struct ValueThrice {
  int n;
  KOKKOS_FUNCTION std::tuple<T, T, T> operator()(int i, int j, int k, const Array4<const T>& u) const {
    const T value = u(i, j, k, n);
    return {value, value, value};
  }
};

template <class T>
struct Magnitude {
  int n;
  KOKKOS_FUNCTION double operator()(int i, int j, int k, const Array4<const T>& u) const {
    return Kokkos::fabs(static_cast<double>(u(i, j, k, n)));
  }
};

template <class T>
struct Product {
  int n;
  double scale;
  KOKKOS_FUNCTION double operator()(int i, int j, int k, const Array4<const T>& x,
                                    const Array4<const T>& y) const {
    return (scale * x(i, j, k, n)) * (scale * y(i, j, k, n));
  }
};

// A point's place in memory order within `bounds`, if it holds `wanted`.
template <class T>
struct PlaceOf {
  T wanted;
  int n;
  Box bounds;
  KOKKOS_FUNCTION std::int64_t operator()(int i, int j, int k, const Array4<const T>& u) const {
    const T value = u(i, j, k, n);
    return value == wanted || detail::is_nan(value) ? detail::place_in(bounds, {i, j, k}) : INT64_MAX;
  }
};

template <class Op, class T, class F>
auto reduce(const FabArray<T>& field, int comp, const Periodicity& periodicity, const F& f,
            const char* name) {
  detail::storage(field).checked(comp, name);
  return ParallelReduce(field, periodicity, Op{}, f, name);
}

template <class T>
Extreme<T> locate(const FabArray<T>& field, T value, int comp, const Periodicity& periodicity) {
  const Box bounds = convert(field.layout().boxes().bounds(), field.type());
  detail::require(!bounds.empty(), "a field with no boxes has no least or greatest value");
  const PlaceOf<T> place{value, comp, bounds};
  return {value, detail::nth_point(bounds, reduce<Min>(field, comp, periodicity, place, "ashlar::locate"))};
}

// Joins `term(n)` over the points of `fields` and the components n, and rounds once.
template <class Op, class Fields, class Term>
double over_components(const Fields& fields, Components comps, const Periodicity& periodicity,
                       const Term& term, const char* name) {
  const detail::FieldShape& shape = detail::storage(std::get<0>(fields));
  comps = shape.checked(comps, name);
  std::conditional_t<std::is_same_v<Op, Sum>, detail::ExactSum, double> local{};
  for (int n = comps.first; n < comps.first + comps.count; ++n) {
    local = Op{}(local, detail::reduce_locally<double, Op>(detail::owned_table(shape, periodicity).work(),
                                                           detail::fuse(term(n), 0, fields), name));
  }
  return detail::join_ranks<Op>(fields, local);
}

template <class T>
double scaled_dot(const FabArray<T>& x, const FabArray<T>& y, Components comps, double scale,
                  const Periodicity& periodicity) {
  detail::storage(x).require_alike(detail::storage(y), "dot");
  detail::storage(y).checked(detail::storage(x).checked(comps, "dot"), "dot");
  return over_components<Sum>(
      std::tie(x, y), comps, periodicity, [scale](int n) { return Product<T>{n, scale}; }, "ashlar::dot");
}

}  // namespace

template <class T>
typename FabArray<T>::sum_type FabArray<T>::sum(int comp, const Periodicity& periodicity) const {
  return reduce<Sum>(*this, comp, periodicity, detail::ComponentOf<T>{comp}, "ashlar::sum");
}

template <class T>
T FabArray<T>::min(int comp, const Periodicity& periodicity) const {
  return reduce<Min>(*this, comp, periodicity, detail::ComponentOf<T>{comp}, "ashlar::min");
}

template <class T>
T FabArray<T>::max(int comp, const Periodicity& periodicity) const {
  return reduce<Max>(*this, comp, periodicity, detail::ComponentOf<T>{comp}, "ashlar::max");
}

template <class T>
detail::MinMaxSum<T> detail::min_max_sum(const FabArray<T>& field, int comp, const Periodicity& periodicity) {
  const auto [least, greatest, total] =
      reduce<ReduceOps<Min, Max, Sum>>(field, comp, periodicity, ValueThrice<T>{comp}, "ashlar::min_max_sum");
  return {least, greatest, total};
}

template <class T>
Extreme<T> min_location(const FabArray<T>& field, int comp, const Periodicity& periodicity) {
  return locate(field, field.min(comp, periodicity), comp, periodicity);
}

template <class T>
Extreme<T> max_location(const FabArray<T>& field, int comp, const Periodicity& periodicity) {
  return locate(field, field.max(comp, periodicity), comp, periodicity);
}

template <class T>
double dot(const FabArray<T>& x, const FabArray<T>& y, Components comps, const Periodicity& periodicity) {
  return scaled_dot(x, y, comps, 1, periodicity);
}

template <class T>
double norm1(const FabArray<T>& field, Components comps, const Periodicity& periodicity) {
  return over_components<Sum>(
      std::tie(field), comps, periodicity, [](int n) { return Magnitude<T>{n}; }, "ashlar::norm1");
}

template <class T>
double norm2(const FabArray<T>& field, Components comps, const Periodicity& periodicity) {
  const double squares = dot(field, field, comps, periodicity);
  if (std::isnan(squares) || (squares > 0x1p-900 && std::isfinite(squares))) return std::sqrt(squares);
  const double scale = squares < 1 ? 0x1p600 : 0x1p-600;
  return std::sqrt(scaled_dot(field, field, comps, scale, periodicity)) / scale;
}

template <class T>
double norm_inf(const FabArray<T>& field, Components comps, const Periodicity& periodicity) {
  return over_components<Max>(
      std::tie(field), comps, periodicity, [](int n) { return Magnitude<T>{n}; }, "ashlar::norm_inf");
}

#define ASHLAR_INSTANTIATE(T)                                                                     \
  template FabArray<T>::sum_type FabArray<T>::sum(int, const Periodicity&) const;                 \
  template T FabArray<T>::min(int, const Periodicity&) const;                                     \
  template T FabArray<T>::max(int, const Periodicity&) const;                                     \
  template detail::MinMaxSum<T> detail::min_max_sum(const FabArray<T>&, int, const Periodicity&); \
  template Extreme<T> min_location(const FabArray<T>&, int, const Periodicity&);                  \
  template Extreme<T> max_location(const FabArray<T>&, int, const Periodicity&);                  \
  template double dot(const FabArray<T>&, const FabArray<T>&, Components, const Periodicity&);    \
  template double norm1(const FabArray<T>&, Components, const Periodicity&);                      \
  template double norm2(const FabArray<T>&, Components, const Periodicity&);                      \
  template double norm_inf(const FabArray<T>&, Components, const Periodicity&);
ASHLAR_DETAIL_FOR_FIELD_TYPES(ASHLAR_INSTANTIATE)
#undef ASHLAR_INSTANTIATE

}  // namespace ashlar
