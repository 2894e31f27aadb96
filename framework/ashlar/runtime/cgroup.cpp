#include "ashlar/runtime/cgroup.hpp"

#include <filesystem>
#include <fstream>

namespace ashlar::detail {

std::vector<Cgroup> cgroups_for(const std::string& controller, const std::string& root) {
  std::vector<Cgroup> groups;
  std::ifstream list(root + "/proc/self/cgroup");
  // A line is "4:cpu,cpuacct:/job/step". Version 2 names no controllers.
  for (std::string id, names, path;
       std::getline(list, id, ':') && std::getline(list, names, ':') && std::getline(list, path);) {
    const int version = names.empty() ? 2 : 1;
    if (version == 1 && (',' + names + ',').find(',' + controller + ',') == std::string::npos) continue;
    const std::string mount = root + "/sys/fs/cgroup" + (version == 1 ? '/' + controller : "");
    for (std::filesystem::path group = path; group.has_relative_path(); group = group.parent_path()) {
      groups.push_back({mount + group.string(), version});
    }
    groups.push_back({mount, version});
  }
  return groups;
}

std::optional<double> number_in(const std::string& path, const std::string& key) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  for (std::string word; word != key && file >> word;) continue;
  double number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

}  // namespace ashlar::detail
