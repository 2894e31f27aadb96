// A ghost fill whose messages are on their way.
#pragma once

#include <memory>

#include "ashlar/exchange/exchange.hpp"
#include "ashlar/field/fab_array.hpp"

namespace ashlar {
namespace detail {

class WallPlan;

/// The exchange that fills a field's ghosts, from the layout's cache.
Exchange& ghost_exchange(const FieldShape& shape, const Geometry& geom, const FillOptions& options);

}  // namespace detail

/// What `start_fill_boundary` returns. Its destructor finishes the fill if nothing else has.
template <class T>
class PendingFill {
 public:
  PendingFill(PendingFill&&) noexcept = default;
  PendingFill& operator=(PendingFill&&) = delete;
  ~PendingFill() noexcept(false);

  /// Waits for the messages, and fills the remaining ghosts. A second call does nothing.
  void finish();

 private:
  friend class FabArray<T>;

  PendingFill(std::shared_ptr<detail::Storage<T>> field, const Geometry& geom, const FillOptions& options,
              std::shared_ptr<detail::WallPlan> walls, double time);

  std::shared_ptr<detail::Storage<T>> field_;
  detail::Ends<T> ends_;
  detail::Exchange* exchange_;
  detail::Exchange::Messages* messages_;
  std::shared_ptr<detail::WallPlan> walls_;
  double time_;
};

}  // namespace ashlar
