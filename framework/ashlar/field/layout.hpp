// Boxes, their owners and the ranks: what fields that work together have in common.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ashlar/check/checks.hpp"
#include "ashlar/check/field_watch.hpp"
#include "ashlar/core/access.hpp"
#include "ashlar/core/cache.hpp"
#include "ashlar/mesh/distribution_mapping.hpp"
#include "ashlar/runtime/comm.hpp"

namespace ashlar {

class Layout;

namespace detail {

struct LayoutData {
  BoxArray boxes;
  DistributionMapping owners;
  Comm comm;
  std::vector<int> local_boxes;
  std::uint64_t fingerprint;
  std::uint64_t family;  ///< the fingerprint of the layout that it was coarsened or refined from, or its own
  Cache cache;           ///< exchange plans and work tables
};

/// A layout that matches `layout`, with `boxes` in place of its own, one for one.
Layout matching_layout(const Layout& layout, const BoxArray& boxes);

}  // namespace detail

/// It never changes, and copies share their data and cached plans. Every rank must make it from the same
/// values.
class Layout {
 public:
  /// Balances the boxes over the ranks of `comm`.
  Layout(const BoxArray& boxes, const Comm& comm);
  Layout(const BoxArray& boxes, DistributionMapping owners, const Comm& comm);

  const BoxArray& boxes() const { return data_->boxes; }
  const DistributionMapping& owners() const { return data_->owners; }
  const Comm& comm() const { return data_->comm; }

  /// The indices of this rank's boxes, in rising order.
  const std::vector<int>& local_boxes() const { return data_->local_boxes; }

  /// Whether they have the same boxes on the same ranks.
  friend bool operator==(const Layout& a, const Layout& b) {
    return a.comm() == b.comm() && a.data_->fingerprint == b.data_->fingerprint;
  }

  /// Whether they are equal, or `coarsen` and `refine` have made them from each other or from one layout.
  /// Box b of one then lies over box b of the other, on the same rank.
  bool matches(const Layout& other) const {
    return comm() == other.comm() &&
           (data_->family == other.data_->family || data_->fingerprint == other.data_->fingerprint);
  }

 private:
  friend struct detail::Access;
  friend Layout detail::matching_layout(const Layout& layout, const BoxArray& boxes);

  const std::shared_ptr<detail::LayoutData>& data() const { return data_; }

  std::shared_ptr<detail::LayoutData> data_;
};

/// Each box coarsened or refined, on the rank that it was on. The result matches `layout`.
[[nodiscard]] Layout coarsen(const Layout& layout, const IntVect& ratio);
[[nodiscard]] Layout refine(const Layout& layout, const IntVect& ratio);

namespace detail {

/// Tells a checked build that a fused launch or a transfer starts on `layout`.
inline void begin_sweep(const Layout& layout) {
  extra_check([&] { FieldWatch::begin_sweep(layout.comm(), Access::data(layout)->fingerprint); });
}

}  // namespace detail
}  // namespace ashlar
