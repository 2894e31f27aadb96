// A name for a file that every MPI-IO can open.
#pragma once

#include <filesystem>

namespace ashlar::detail {

/// ROMIO takes whatever comes before a colon for a kind of file system, and Open MPI copies a path into 256
/// bytes. Where that matters, this reaches the folder through /proc, and the file through a symbolic link
/// beside it. Both names stay in the file's folder, where MPI-IO puts files that all ranks must see.
class MpiIoName {
 public:
  /// The folder must exist. One process is the `maker` of the link, which lasts as long as its name.
  MpiIoName(const std::filesystem::path& path, bool maker);
  ~MpiIoName();
  MpiIoName(const MpiIoName&) = delete;
  MpiIoName& operator=(const MpiIoName&) = delete;

  /// It holds for this process alone.
  const char* c_str() const { return name_.c_str(); }

  /// An Error unless `path` could be given such a name. It is tried in `folder`, which exists.
  static void require_possible(const std::filesystem::path& path, const std::filesystem::path& folder);

 private:
  std::filesystem::path name_;
  std::filesystem::path link_;
  int folder_ = -1;
};

}  // namespace ashlar::detail
