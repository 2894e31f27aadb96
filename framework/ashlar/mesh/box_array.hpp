// The boxes of one level, with a fast search for those that meet a region.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ashlar/core/access.hpp"
#include "ashlar/mesh/box_search.hpp"

namespace ashlar {

/// Disjoint boxes of cells, which need not cover a domain. It never changes, and copies share their data.
class BoxArray {
 public:
  /// The most boxes that one BoxArray holds.
  static constexpr int max_boxes = 1 << 24;

  /// `domain` cut as evenly as can be into boxes no longer than `max_grid_size`.
  BoxArray(const Box& domain, const IntVect& max_grid_size);

  /// Boxes of the caller's choice. Empty or overlapping ones are an error.
  explicit BoxArray(std::vector<Box> boxes);

  /// `domain` in the boxes that run fastest on `nranks` ranks: one each at most, with little surface and long
  /// rows.
  static BoxArray for_ranks(const Box& domain, int nranks);

  int size() const { return static_cast<int>(data_->boxes().size()); }
  const Box& operator[](int index) const { return data_->boxes()[index]; }
  auto begin() const { return data_->boxes().begin(); }
  auto end() const { return data_->boxes().end(); }

  std::int64_t num_cells() const { return num_cells_; }
  /// The smallest box that holds them all.
  Box bounds() const { return data_->bounds(); }

  /// The boxes that share a point with `region` once given its centring, in rising order.
  std::vector<int> intersecting(const Box& region) const;

  friend bool operator==(const BoxArray& a, const BoxArray& b) {
    return a.data_ == b.data_ || a.data_->boxes() == b.data_->boxes();
  }

 private:
  friend struct detail::Access;
  const std::shared_ptr<const detail::BoxSearch>& data() const { return data_; }

  void take(std::vector<Box> boxes);

  std::shared_ptr<const detail::BoxSearch> data_;
  std::int64_t num_cells_ = 0;
};

/// Each box coarsened or refined, in the same order. A box that does not hold whole coarse cells is an error.
[[nodiscard]] BoxArray coarsen(const BoxArray& boxes, const IntVect& ratio);
[[nodiscard]] BoxArray refine(const BoxArray& boxes, const IntVect& ratio);

}  // namespace ashlar
