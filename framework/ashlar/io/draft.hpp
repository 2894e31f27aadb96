// Files that appear whole or not at all, and are on disk once they have.
#pragma once

#include <functional>
#include <string>

#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

inline constexpr const char* draft_suffix = ".part";

/// A file beside `path`, which takes its place when published and is otherwise removed. All members but
/// `name` are collective, and throw on every rank an Error that names `path` and the cause.
class Draft {
 public:
  /// Makes missing folders.
  Draft(Comm comm, std::string path);
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const std::string& name() const { return name_; }

  /// One stage of the writing.
  void on_all_ranks(const std::function<void()>& work) const;
  void on_first_rank(const std::function<void()>& work) const;

  /// A stage that is a collective call of HDF5's. If rank 0 fails to write metadata in one, the ranks lose
  /// step and none returns, so a thread watches the disk meanwhile, and ends the job if that fails.
  void collectively(const std::function<void()>& work) const;

  /// Syncs the file, renames it, and syncs its folder.
  void publish();

 private:
  Comm comm_;
  std::string path_;
  std::string name_;
  bool published_ = false;
};

/// Makes the missing folders above `path`, durably.
void make_folders_for(const std::string& path);

/// Waits until a file, and its entry in its folder, are on disk.
void sync_file(const std::string& path);

/// An Error that names `path` unless a file could be written there. It leaves nothing behind.
void require_writable(const std::string& path);

}  // namespace ashlar::detail
