// How much memory a node has for fields. Linux grants more than it has, and kills whoever touches it.
#pragma once

#include <string>
#include <vector>

#include "ashlar/runtime/comm.hpp"
#include "ashlar/runtime/place.hpp"

namespace ashlar::detail {

struct MemoryRoom {
  double bytes;
  std::string limit;  ///< the file that says so
};

/// What this process could still touch: the least that the node and its cgroups allow. Infinite if the
/// system does not say. `root` holds proc and sys.
MemoryRoom memory_room(const std::string& root = "");

/// The room for fields, and the ranks that share it. They do not communicate, so a rank that measures the
/// room again cannot tell which of the others' pages are in the figure. It relies only on what holds either
/// way.
class HostMemory {
 public:
  /// Collective. `root` is as for `memory_room`.
  explicit HostMemory(const Comm& comm, std::string root = "");

  /// Collective. From now on a rank counts only the ranks of its own place.
  void part_by(Place place) { sharers_ = sharers_.split(static_cast<int>(place)); }

  /// The sharers' ranks in `comm`, this one's included, in rising order.
  std::vector<int> sharers_in(const Comm& comm) const;

  /// Throws an Error that gives the need and the room, unless the sharers together can have `bytes` more.
  /// Before it does, it frees the idle memory and measures the room again.
  void require_room(double bytes);

  /// Counts `bytes` more for the sharers together, of which this rank is about to touch `touched`.
  void claim(double bytes, double touched);
  void release(double bytes, double touched);

  /// Whether the fields leave room for each sharer to keep `idle` bytes in its pool.
  bool can_keep(double idle) const;

  /// Whether this rank can touch `bytes` more now. It measures the room.
  bool can_touch(double bytes) const;

 private:
  std::string root_;
  MemoryRoom room_;
  Comm sharers_;
  double claimed_ = 0;
  double touched_ = 0;
};

}  // namespace ashlar::detail
