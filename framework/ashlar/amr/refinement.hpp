// What an app tells the Driver so that it can refine: the initial state, and where to refine.
#pragma once

#include "ashlar/amr/amr_mesh.hpp"
#include "ashlar/field/fused.hpp"

namespace ashlar {

/// Sets cells of `tags` to 1 where `state`, whose ghosts are filled, needs refining. It leaves the rest
/// alone.
using Tagger = std::function<void(FabArray<int>& tags, const FieldLevel& state, double time)>;

struct Refinement {
  /// Sets the valid cells of one level at time 0. It is called afresh for each, level 0 too.
  std::function<void(MultiFab& state, const Geometry& geom)> initial;
  /// Beside the inputs' `amr.refine`.
  Tagger tag{};
  BlockCost cost{};
};

/// What `tag_where` tells its lambda.
class TagCell {
 public:
  KOKKOS_FORCEINLINE_FUNCTION TagCell(const Array4<const double>& values, const IntVect& index,
                                      const Geometry& geom, int level, double time)
      : values_(values), index_(index), geom_(geom), level_(level), time_(time) {}

  /// A component of the state, here or in a cell that touches this one. Along a flat axis every offset gives
  /// the same cell.
  KOKKOS_FORCEINLINE_FUNCTION double value(int comp = 0) const { return values_(index_, comp); }
  KOKKOS_FORCEINLINE_FUNCTION double value(int comp, const IntVect& offset) const {
    return values_(index_ + offset * geom_.reach(1), comp);
  }

  /// Half the length of the vector of central differences: about the change over one cell.
  KOKKOS_FORCEINLINE_FUNCTION double gradient(int comp = 0) const {
    const auto squared = [&](int axis) {
      const double difference = value(comp, IntVect::unit(axis)) - value(comp, -IntVect::unit(axis));
      return difference * difference;
    };
    return Kokkos::sqrt(squared(0) + squared(1) + squared(2)) / 2;
  }

  KOKKOS_FORCEINLINE_FUNCTION RealVect position() const { return geom_.position(index_); }
  KOKKOS_FORCEINLINE_FUNCTION int level() const { return level_; }
  KOKKOS_FORCEINLINE_FUNCTION double time() const { return time_; }

 private:
  const Array4<const double>& values_;
  IntVect index_;
  const Geometry& geom_;
  int level_;
  double time_;
};

namespace detail {

template <class F>
struct TagWhere {
  F holds;
  Geometry geom;
  int level;
  double time;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<int>& tags,
                                              const Array4<const double>& state) const {
    tags(i, j, k) |= holds(TagCell(state, {i, j, k}, geom, level, time)) ? 1 : 0;
  }
};

}  // namespace detail

template <class F>
inline constexpr bool safe_on_device<detail::TagWhere<F>> = true;  // F is checked for itself.

/// Tags the cells for which the kernel `holds(const TagCell&)` is true.
template <class F>
Tagger tag_where(const F& holds, const Label& label = Label::here()) {
  detail::check_kernel<F, const TagCell&>();
  return [holds, name = label.text()](FabArray<int>& tags, const FieldLevel& state, double time) {
    ParallelFor(std::tie(tags, state.field), detail::TagWhere<F>{holds, state.geom, state.level, time}, name);
  };
}

}  // namespace ashlar
