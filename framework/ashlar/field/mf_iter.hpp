// A walk over this rank's boxes of a field, whole or in tiles.
#pragma once

#include <iterator>
#include <utility>

#include "ashlar/core/error.hpp"
#include "ashlar/field/layout.hpp"

namespace ashlar {
namespace detail {
class TileRange;
}

/// One tile of one box. It serves any field whose Layout matches, though its boxes are always in the indices
/// of the field being walked. It never waits for kernels.
class MFIter {
 public:
  /// The box's place in the BoxArray, and among this rank's boxes.
  int index() const { return layout_.local_boxes()[local_index_]; }
  int local_index() const { return local_index_; }

  const Layout& layout() const { return layout_; }

  /// The whole box, in the centring of the field being walked.
  Box validbox() const { return convert(cells(), type_); }

  /// The whole box with its ghosts.
  Box fabbox() const { return grow(validbox(), nghost_); }

  /// This tile. A box's tiles cover its valid points once each, whatever the centring.
  Box tilebox() const { return tilebox(type_); }

  /// This tile in another centring, such as the faces that hold its fluxes.
  Box tilebox(IndexType type) const {
    const Box box = cells();
    const IntVect lo = box.lo() + tile_ * tile_size_;
    IntVect hi = lo + min(tile_size_ - 1, box.hi() - lo);
    for (int axis = 0; axis < 3; ++axis) {
      if (hi[axis] == box.hi()[axis]) hi[axis] += type.nodal()[axis];
    }
    return {lo, hi, type};
  }

  const MFIter& operator*() const { return *this; }

  MFIter& operator++() {
    const IntVect tiles = detail::ceil_div(cells().size(), tile_size_);
    for (int axis = 0; axis < 3; ++axis) {
      if (++tile_[axis] < tiles[axis]) return *this;
      tile_[axis] = 0;
    }
    ++local_index_;
    return *this;
  }

  bool operator==(std::default_sentinel_t /*end*/) const {
    return local_index_ == static_cast<int>(layout_.local_boxes().size());
  }

 private:
  friend class detail::TileRange;

  MFIter(Layout layout, IndexType type, const IntVect& nghost, const IntVect& tile_size)
      : layout_(std::move(layout)), type_(type), nghost_(nghost), tile_size_(tile_size) {}

  Box cells() const { return layout_.boxes()[index()]; }

  Layout layout_;
  IndexType type_;
  IntVect nghost_;
  IntVect tile_size_;
  int local_index_ = 0;
  IntVect tile_;
};

namespace detail {

class TileRange {
 public:
  TileRange(const Layout& layout, IndexType type, const IntVect& nghost, const IntVect& tile_size)
      : first_(layout, type, nghost, tile_size) {
    require(all_le(1, tile_size), "mfiter: the tile size must be 1 or more, and is ", tile_size);
    FieldWatch::begin_sweep(layout.comm(), Access::data(layout)->fingerprint, Access::data(layout)->family);
  }

  MFIter begin() const { return first_; }
  static std::default_sentinel_t end() { return {}; }

 private:
  MFIter first_;
};

}  // namespace detail
}  // namespace ashlar
