// The limits that Linux's control groups put on this process.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ashlar::detail {

struct Cgroup {
  std::string folder;
  int version;  ///< 1 or 2, which name their files differently
};

/// This process's groups for a `controller`, such as "memory", and all those above them, whose limits hold
/// too. `root` holds proc and sys.
std::vector<Cgroup> cgroups_for(const std::string& controller, const std::string& root = "");

/// The number after the word `key` in a file, or at its start if there is no key.
std::optional<double> number_in(const std::string& path, const std::string& key = "");

}  // namespace ashlar::detail
