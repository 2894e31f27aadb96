#include "ashlar/runtime/host_memory.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>
#include <numeric>
#include <optional>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/device.hpp"

namespace ashlar::detail {
namespace {

constexpr double boundless = std::numeric_limits<double>::infinity();

// The number after the word `key`, or at the start if there is no key.
std::optional<double> number_in(const std::string& path, const std::string& key = "") {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  for (std::string word; word != key && file >> word;) continue;
  double number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

struct CgroupFiles {
  const char* controller;
  const char* mount;
  const char* limit;
  const char* usage;
  std::string statistic_prefix;
};

// Cached files count as used, and give way to anything else.
MemoryRoom cgroup_room(const std::string& folder, const CgroupFiles& files) {
  const auto cached = [&](const char* kind) {
    return number_in(folder + "/memory.stat", files.statistic_prefix + kind).value_or(0);
  };
  const double used =
      number_in(folder + files.usage).value_or(0) - cached("active_file") - cached("inactive_file");
  return {std::max(0.0, number_in(folder + files.limit).value_or(boundless) - used), folder + files.limit};
}

// The ranks on this node that give the same `key`.
Comm neighbours_with(std::size_t key, const Comm& comm) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm part = MPI_COMM_NULL;
  const auto colour = static_cast<int>(key % std::numeric_limits<int>::max());
  check_mpi(MPI_Comm_split_type(comm.native(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node),
            "MPI_Comm_split_type");
  check_mpi(MPI_Comm_split(node, colour, 0, &part), "MPI_Comm_split");
  Comm sharers(part);
  for (MPI_Comm* spent : {&part, &node}) check_mpi(MPI_Comm_free(spent), "MPI_Comm_free");
  return sharers;
}

}  // namespace

MemoryRoom memory_room(const std::string& root) {
  const std::string meminfo = root + "/proc/meminfo";
  MemoryRoom least{1024 * (number_in(meminfo, "MemAvailable:").value_or(boundless) +
                           number_in(meminfo, "SwapFree:").value_or(0)),
                   meminfo};
  const CgroupFiles versions[] = {
      {":memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes", "total_"},
      {"::", "/sys/fs/cgroup", "/memory.max", "/memory.current", ""}};
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    line.erase(0, line.find(':'));
    for (const CgroupFiles& files : versions) {
      if (!line.starts_with(files.controller)) continue;
      for (std::filesystem::path group = line.substr(std::strlen(files.controller));;
           group = group.parent_path()) {
        const bool is_top = !group.has_relative_path();
        const MemoryRoom room = cgroup_room(root + files.mount + (is_top ? "" : group.string()), files);
        if (room.bytes < least.bytes) least = room;
        if (is_top) break;
      }
    }
  }
  return least;
}

HostMemory::HostMemory(const Comm& comm, std::string root)
    : root_(std::move(root)),
      room_(memory_room(root_)),
      sharers_(neighbours_with(std::hash<std::string>()(room_.limit), comm)) {
  // With one figure, the sharers all fail at the same field.
  room_.bytes = sharers_.all_reduce(room_.bytes, [](double a, double b) { return std::min(a, b); });
}

void HostMemory::part_by(Place place) {
  sharers_ = neighbours_with(static_cast<std::size_t>(place), sharers_);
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
