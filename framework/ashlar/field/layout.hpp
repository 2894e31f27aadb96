// Boxes, their owners and the ranks: what fields that work together have in common.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ashlar/core/cache.hpp"
#include "ashlar/mesh/distribution_mapping.hpp"
#include "ashlar/runtime/comm.hpp"

namespace ashlar {
namespace detail {

struct LayoutData {
  BoxArray boxes;
  DistributionMapping owners;
  Comm comm;
  std::vector<int> local_boxes;
  std::uint64_t fingerprint;
  mutable Cache cache;  ///< exchange plans and work tables
};

/// The way in to what public classes keep private.
struct Access {
  template <class Object>
  static const auto& data(const Object& object) {
    return object.data();
  }
};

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

 private:
  friend struct detail::Access;
  const std::shared_ptr<const detail::LayoutData>& data() const { return data_; }

  std::shared_ptr<const detail::LayoutData> data_;
};

}  // namespace ashlar
