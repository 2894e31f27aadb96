// Exact sums over one or two axes: profiles and projections.
#pragma once

#include <functional>

#include "ashlar/field/fused.hpp"
#include "ashlar/field/host_fab.hpp"
#include "ashlar/kernel/sum_grid.hpp"

namespace ashlar {
namespace detail {

/// The axes that `sum_to_line` and `sum_to_plane` keep, as in a SumGrid.
IntVect line_axes(int axis);
IntVect plane_axes(int normal);

/// Makes the sums a bounded number at a time, has `add` launch a kernel for each lot, and joins the ranks'.
/// The terms' magnitudes are 0, or from `least` to `greatest`.
HostFab<double> sum_in_lots(const FieldShape& shape, const IntVect& kept, const Periodicity& periodicity,
                            double least, double greatest,
                            const std::function<void(const SumGrid&, const WorkTable&)>& add);

/// A kernel's magnitude for a Min that passes over zeros, and for a Max.
template <class F>
struct Magnitudes {
  F f;

  template <class... Views>
  KOKKOS_FORCEINLINE_FUNCTION std::tuple<double, double> operator()(int i, int j, int k,
                                                                    const Views&... views) const {
    const double magnitude = Kokkos::fabs(static_cast<double>(f(i, j, k, views...)));
    return {magnitude == 0 ? std::numeric_limits<double>::infinity() : magnitude, magnitude};
  }
};

/// A first pass finds the range of the terms, so that each sum needs only a few words.
template <class List, class F>
HostFab<double> sum_over_axes(const List& list, const IntVect& kept, const F& f,
                              const Periodicity& periodicity, const Label& label) {
  check_fused<F>(static_cast<const List*>(nullptr));
  const FieldShape& shape = storage(std::get<0>(list));
  using Range = ReduceOps<Min, Max>;
  const auto [least, greatest] =
      join_ranks<Range>(list, reduce_locally<std::tuple<double, double>, Range>(
                                  grown_table(shape, 0).work(), fuse(Magnitudes<F>{f}, 0, list), label));
  const auto body = fuse(f, 0, list);
  return sum_in_lots(
      shape, kept, periodicity, least, greatest,
      [&](const SumGrid& grid, const WorkTable& table) { add_to_grid(grid, table, body, label); });
}

}  // namespace detail

// All are collective, and each sum has the guarantees of FabArray::sum. The result is on every rank. It spans
// the field's boxes along the axes that remain, and has index 0 along the others. To count the two end faces
// of a periodic axis that is summed over as one, pass the Geometry.

/// For each index along `axis`, the sum over the other two axes.
template <class T>
HostFab<double> sum_to_line(const FabArray<T>& field, int axis, int comp = 0,
                            const Periodicity& periodicity = {});

/// For each point of a plane, the sum along its `normal`.
template <class T>
HostFab<double> sum_to_plane(const FabArray<T>& field, int normal, int comp = 0,
                             const Periodicity& periodicity = {});

/// The same of `f(i, j, k, views...)`, as in a fused ParallelReduce. It is called twice for each point, and
/// must give the same value both times.
template <detail::FieldList Fields, class F>
  requires std::is_class_v<F>
HostFab<double> sum_to_line(Fields&& fields, int axis, const F& f, const Periodicity& periodicity = {},
                            const Label& label = Label::here()) {
  return detail::sum_over_axes(detail::tied(fields), detail::line_axes(axis), f, periodicity, label);
}

template <detail::FieldList Fields, class F>
  requires std::is_class_v<F>
HostFab<double> sum_to_plane(Fields&& fields, int normal, const F& f, const Periodicity& periodicity = {},
                             const Label& label = Label::here()) {
  return detail::sum_over_axes(detail::tied(fields), detail::plane_axes(normal), f, periodicity, label);
}

}  // namespace ashlar
