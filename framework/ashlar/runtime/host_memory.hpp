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

/// The room at the start, and the ranks whose fields share it.
class HostMemory {
 public:
  /// Collective.
  explicit HostMemory(const Comm& comm);

  /// Collective. From now on a rank counts only the ranks of its own place.
  void part_by(Place place);

  /// The sharers' ranks in `comm`, this one's included, in rising order.
  std::vector<int> sharers_in(const Comm& comm) const;

  /// Counts `bytes` more for all the sharers together, or throws an Error that gives the need and the room.
  void claim(double bytes);
  void release(double bytes) { claimed_ -= bytes; }

 private:
  MemoryRoom room_;
  Comm sharers_;
  double claimed_ = 0;
};

}  // namespace ashlar::detail
