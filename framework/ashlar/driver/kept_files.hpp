// Where a run keeps the files that it would otherwise drop or replace.
#pragma once

#include <map>
#include <string>

namespace ashlar::detail {

/// A file keeps its name, in a new folder kept_1, kept_2, ... beside it, which no other run writes to. It is
/// on disk when a member returns. For one rank only.
class KeptFiles {
 public:
  /// An Error unless `path` could be kept. It changes nothing.
  static void check(const std::string& path);

  /// What `path` is kept as. It makes the folder.
  std::string place_for(const std::string& path);

  /// These return that place.
  std::string copy(const std::string& path);
  std::string move(const std::string& path);

  /// Gives it a second name there, if the file system can. That is not synced.
  void link(const std::string& path);

 private:
  std::map<std::string, std::string> folders_;  // by the real path of the folder above
};

}  // namespace ashlar::detail
