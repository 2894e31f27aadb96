// A rectangular range of indices, and its algebra.
#pragma once

#include "ashlar/index/index_type.hpp"

namespace ashlar {

/// The points from `lo` to `hi`, both included. A box never changes: the functions below make new ones.
class Box {
 public:
  /// An empty box.
  constexpr Box() = default;
  KOKKOS_FUNCTION constexpr Box(const IntVect& lo, const IntVect& hi, IndexType type = {})
      : lo_(lo), hi_(hi), type_(type) {}

  KOKKOS_FUNCTION constexpr IntVect lo() const { return lo_; }
  KOKKOS_FUNCTION constexpr IntVect hi() const { return hi_; }
  KOKKOS_FUNCTION constexpr IndexType type() const { return type_; }

  KOKKOS_FUNCTION constexpr bool empty() const { return !all_le(lo_, hi_); }
  /// Points along each axis; never negative.
  KOKKOS_FUNCTION constexpr IntVect size() const { return max(hi_ - lo_ + 1, 0); }
  KOKKOS_FUNCTION constexpr std::int64_t num_points() const { return size().product(); }

  KOKKOS_FUNCTION constexpr bool contains(const IntVect& index) const {
    return all_le(lo_, index) && all_le(index, hi_);
  }
  KOKKOS_FUNCTION constexpr bool contains(const Box& other) const {
    return other.empty() || (contains(other.lo_) && contains(other.hi_));
  }

  KOKKOS_FUNCTION friend constexpr bool operator==(const Box& a, const Box& b) {
    return a.lo_ == b.lo_ && a.hi_ == b.hi_ && a.type_ == b.type_;
  }

  friend std::ostream& operator<<(std::ostream& out, const Box& box) {
    return out << box.type_ << ' ' << box.lo_ << ".." << box.hi_;
  }

 private:
  IntVect lo_ = 0;
  IntVect hi_ = -1;
  IndexType type_;
};

/// `width` more layers on both sides of each axis. A negative width shrinks.
[[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr Box grow(const Box& box, const IntVect& width) {
  return {box.lo() - width, box.hi() + width, box.type()};
}

[[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr Box shift(const Box& box, const IntVect& offset) {
  return {box.lo() + offset, box.hi() + offset, box.type()};
}

/// The indices in both boxes, with the centring of `a`. It may be empty.
[[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr Box intersect(const Box& a, const Box& b) {
  return {max(a.lo(), b.lo()), min(a.hi(), b.hi()), a.type()};
}

/// The same cells' points of another centring: n cells have n + 1 nodes.
[[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr Box convert(const Box& box, IndexType type) {
  if (box.empty()) return {0, -1, type};
  return {box.lo(), box.hi() - box.type().nodal() + type.nodal(), type};
}

/// The smallest coarse box that covers `box`.
[[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr Box coarsen(const Box& box, const IntVect& ratio) {
  if (box.empty()) return box;
  const IntVect nodal = box.type().nodal();
  return {coarsen(box.lo(), ratio), coarsen(box.hi() - nodal, ratio) + nodal, box.type()};
}

/// The fine box that covers the same space.
[[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr Box refine(const Box& box, const IntVect& ratio) {
  const IntVect centred = 1 - box.type().nodal();
  return {box.lo() * ratio, (box.hi() + centred) * ratio - centred, box.type()};
}

/// The part of `box` from `lo` to `hi` along `axis`. It may be empty.
[[nodiscard]] KOKKOS_INLINE_FUNCTION constexpr Box slice(const Box& box, int axis, int lo, int hi) {
  return intersect(box, Box(box.lo().with(axis, lo), box.hi().with(axis, hi)));
}

}  // namespace ashlar
