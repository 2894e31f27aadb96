// A ghost fill whose messages are on their way.
#pragma once

#include <functional>
#include <memory>

#include "ashlar/exchange/exchange.hpp"
#include "ashlar/field/fab_array.hpp"

namespace ashlar {
namespace detail {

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

  using FillWalls = std::function<void(const detail::Storage<T>&)>;

  PendingFill(std::shared_ptr<detail::Storage<T>> field, const Geometry& geom, const FillOptions& options,
              FillWalls fill_walls);

  std::shared_ptr<detail::Storage<T>> field_;
  detail::Ends<T> ends_;
  detail::Exchange* exchange_;
  detail::Exchange::UnderWay messages_;
  FillWalls fill_walls_;
};

}  // namespace ashlar
