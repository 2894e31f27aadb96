// Keeps two jobs from writing the same files.
#pragma once

#include <map>
#include <string>

namespace ashlar::detail {

/// The lock file for all the files of a prefix, or for one file.
std::string lock_for_prefix(const std::string& prefix);
std::string lock_for_file(const std::string& path);

/// One process's locks. Each is a `flock` on an empty file, so it ends with the process, however that ends.
/// Where the file cannot be made, or its file system has no locks, nobody holds it.
class Locks {
 public:
  Locks() = default;
  ~Locks() { release(); }
  Locks(const Locks&) = delete;
  Locks& operator=(const Locks&) = delete;

  /// False if another process holds it.
  bool take(const std::string& lock);

  /// What `take` would return. It changes nothing.
  static bool is_free(const std::string& lock);

  /// Removes their files too.
  void release();

 private:
  std::map<std::string, int> files_;
};

}  // namespace ashlar::detail
