#include "ashlar/runtime/host_memory.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <limits>
#include <numeric>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/cgroup.hpp"
#include "ashlar/runtime/device.hpp"

namespace ashlar::detail {
namespace {

constexpr double boundless = std::numeric_limits<double>::infinity();

// Cached files count as used, and give way to anything else.
MemoryRoom cgroup_room(const Cgroup& group) {
  const bool is_v1 = group.version == 1;
  const std::string files = group.folder + "/memory.";
  const std::string limit_file = files + (is_v1 ? "limit_in_bytes" : "max");
  const double limit = number_in(limit_file).value_or(boundless);
  if (limit > 0x1p62) return {boundless, limit_file};  // There is none, and the statistics are slow to read.
  const auto cached = [&](const char* kind) {
    return number_in(files + "stat", cat(is_v1 ? "total_" : "", kind)).value_or(0);
  };
  const double used = number_in(files + (is_v1 ? "usage_in_bytes" : "current")).value_or(0);
  return {std::max(0.0, limit - used + cached("active_file") + cached("inactive_file")), limit_file};
}

}  // namespace

MemoryRoom memory_room(const std::string& root) {
  const std::string meminfo = root + "/proc/meminfo";
  MemoryRoom least{1024 * (number_in(meminfo, "MemAvailable:").value_or(boundless) +
                           number_in(meminfo, "SwapFree:").value_or(0)),
                   meminfo};
  for (const Cgroup& group : cgroups_for("memory", root)) {
    const MemoryRoom room = cgroup_room(group);
    if (room.bytes < least.bytes) least = room;
  }
  return least;
}

HostMemory::HostMemory(const Comm& comm, std::string root)
    : root_(std::move(root)),
      room_(memory_room(root_)),
      sharers_(ranks_on_node(comm).split(static_cast<int>(std::hash<std::string>()(room_.limit) % INT_MAX))) {
  // With one figure, the sharers all fail at the same field.
  room_.bytes = sharers_.all_reduce(room_.bytes, [](double a, double b) { return std::min(a, b); });
}

std::vector<int> HostMemory::sharers_in(const Comm& comm) const {
  MPI_Group from = MPI_GROUP_NULL;
  MPI_Group to = MPI_GROUP_NULL;
  check_mpi(MPI_Comm_group(sharers_.native(), &from), "MPI_Comm_group");
  check_mpi(MPI_Comm_group(comm.native(), &to), "MPI_Comm_group");
  std::vector<int> own(sharers_.size());
  std::vector<int> ranks(own.size());
  std::iota(own.begin(), own.end(), 0);
  check_mpi(MPI_Group_translate_ranks(from, sharers_.size(), own.data(), to, ranks.data()),
            "MPI_Group_translate_ranks");
  for (MPI_Group* spent : {&from, &to}) check_mpi(MPI_Group_free(spent), "MPI_Group_free");
  std::erase(ranks, MPI_UNDEFINED);
  std::sort(ranks.begin(), ranks.end());
  return ranks;
}

void HostMemory::require_room(double bytes) {
  if (claimed_ + bytes <= room_.bytes) return;
  free_unused_memory();
  MemoryRoom now = memory_room(root_);
  now.bytes += touched_;
  if (now.bytes > room_.bytes) room_ = now;
  if (claimed_ + bytes <= room_.bytes) return;
  const auto mebibytes = [](double count) { return std::llround(std::min(count / 0x1p20, 1e18)); };
  throw Error(cat("out of memory: the fields of a node's ", sharers_.size(), " rank(s) need at least ",
                  mebibytes(claimed_ + bytes), " MiB, and by ", room_.limit, " there is room for ",
                  mebibytes(room_.bytes), " MiB; use fewer cells or more nodes"));
}

void HostMemory::claim(double bytes, double touched) {
  require_room(bytes);
  claimed_ += bytes;
  touched_ += touched;
}

void HostMemory::release(double bytes, double touched) {
  claimed_ -= bytes;
  touched_ -= touched;
}

bool HostMemory::can_keep(double idle) const { return claimed_ + idle * sharers_.size() <= room_.bytes; }

bool HostMemory::can_touch(double bytes) const { return bytes <= memory_room(root_).bytes; }

}  // namespace ashlar::detail
