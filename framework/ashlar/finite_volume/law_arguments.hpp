// The cell and the face that a conservation law's lambdas are given.
#pragma once

#include "ashlar/finite_volume/flux_pass.hpp"

namespace ashlar::detail {

/// Where and when a lambda is called. What it does not ask for is never worked out.
class LawPoint {
 public:
  /// It is always in the domain: a ghost has that of its periodic image, or of the nearest point inside a
  /// wall. Face i lies between cells i - 1 and i.
  KOKKOS_FORCEINLINE_FUNCTION IntVect index() const { return {wrapped(0), wrapped(1), wrapped(2)}; }

  /// Of its centre.
  KOKKOS_FORCEINLINE_FUNCTION RealVect position() const {
    return by_elements(setting_.geom.position(index(), type_));
  }
  KOKKOS_FORCEINLINE_FUNCTION RealVect cell_size() const { return by_elements(setting_.geom.cell_size()); }
  KOKKOS_FORCEINLINE_FUNCTION double time() const { return time_; }

 protected:
  KOKKOS_FORCEINLINE_FUNCTION LawPoint(const FluxSetting& setting, const IntVect& index, IndexType type,
                                       double time)
      : setting_(setting), index_(index), type_(type), time_(time) {}

  KOKKOS_FORCEINLINE_FUNCTION int reach() const { return setting_.reach; }

 private:
  // g++ 12 leaves a whole copy into a const variable in memory, and then cannot vectorise the loop.
  KOKKOS_FORCEINLINE_FUNCTION static RealVect by_elements(RealVect v) { return {v[0], v[1], v[2]}; }

  // No point is more than a period away.
  KOKKOS_FORCEINLINE_FUNCTION int wrapped(int axis) const {
    const bool is_periodic = setting_.geom.is_periodic(axis);
    const int lo = setting_.geom.domain().lo()[axis];
    const int hi = setting_.geom.domain().hi()[axis] + (is_periodic ? 0 : type_.nodal()[axis]);
    const int below = is_periodic ? index_[axis] + (hi - lo + 1) : lo;
    const int above = is_periodic ? index_[axis] - (hi - lo + 1) : hi;
    return index_[axis] < lo ? below : index_[axis] > hi ? above : index_[axis];
  }

  const FluxSetting& setting_;
  IntVect index_;
  IndexType type_;
  double time_;
};

/// `ConservationLaw::Cell`.
template <int NComp>
class LawCell : public LawPoint {
 public:
  /// Its primitive variables.
  Kokkos::Array<double, NComp> state;

  KOKKOS_FORCEINLINE_FUNCTION LawCell(const Kokkos::Array<double, NComp>& primitive,
                                      const FluxSetting& setting, const IntVect& index, double time)
      : LawPoint(setting, index, IndexType::cell(), time), state(primitive) {}
};

/// `ConservationLaw::Face`.
template <int NComp>
class LawFace : public LawPoint {
 public:
  using State = Kokkos::Array<double, NComp>;

  /// The axis that crosses it, which is a constant once the lambda is inlined.
  int axis;

  /// The primitive variables on its low and high sides.
  State left, right;

  /// Whether they are just the two cells' own, because a step would otherwise not be admissible.
  bool is_fallback;

  /// The conserved variables of a cell in line with the face, at the start of the stage: -1 is the one on its
  /// left, and 0 the one on its right.
  KOKKOS_FORCEINLINE_FUNCTION State conserved(int along) const {
    return conserved(IntVect::unit(axis) * along);
  }

  /// The same for any offset from the one on its right. Along a flat axis every offset gives the same cell.
  KOKKOS_FORCEINLINE_FUNCTION State conserved(const IntVect& offset) const {
    if (!cell_in_reach(offset, axis, reach())) return {};
    return right_cell_.moved(offset).template load<NComp>();
  }

  KOKKOS_FORCEINLINE_FUNCTION LawFace(int across, const State& low_side, const State& high_side,
                                      const FluxSetting& setting, const CellInField& right_cell,
                                      bool falls_back)
      : LawPoint(setting, right_cell.index, IndexType::face(across), setting.time),
        axis(across),
        left(low_side),
        right(high_side),
        is_fallback(falls_back),
        right_cell_(right_cell) {}

 private:
  CellInField right_cell_;
};

}  // namespace ashlar::detail
