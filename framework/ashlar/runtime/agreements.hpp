// What the ranks of a Comm have already agreed on, so that they need not communicate about it again.
#pragma once

#include <bit>
#include <cstdint>
#include <deque>
#include <set>
#include <utility>

#include "ashlar/core/cache.hpp"
#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// A rank's caches must not decide whether it joins a collective call, since ranks may rebuild equal objects
/// at different times. This record changes only in collective calls, so every rank decides alike. It keeps
/// the latest agreements only.
class Agreements {
 public:
  /// It lasts as long as any copy of `comm`.
  static Agreements& of(const Comm& comm);

  /// Calls `agree`, which is collective and throws on all ranks or on none, unless it has lately succeeded
  /// for `topic` at `time`.
  template <class Agree>
  void reach(const CacheKey& topic, double time, const Agree& agree) {
    const Entry entry(std::bit_cast<std::uint64_t>(time), topic);
    if (reached_.contains(entry)) return;
    agree();
    oldest_first_.push_back(reached_.insert(entry).first);
    if (oldest_first_.size() <= most_kept) return;
    reached_.erase(oldest_first_.front());
    oldest_first_.pop_front();
  }

 private:
  using Entry = std::pair<std::uint64_t, CacheKey>;
  static constexpr std::size_t most_kept = 1024;

  std::set<Entry> reached_;
  std::deque<std::set<Entry>::const_iterator> oldest_first_;
};

}  // namespace ashlar::detail
