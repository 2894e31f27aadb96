#include "ashlar/io/draft.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <filesystem>
#include <future>

#include "ashlar/core/error.hpp"
#include "ashlar/io/mpi_io_name.hpp"

namespace ashlar::detail {
namespace {

namespace fs = std::filesystem;

std::string system_cause(int code) { return std::generic_category().message(code); }

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

// The folder of `path`, or the first above it that exists.
fs::path existing_folder_of(const fs::path& path) {
  fs::path folder = folder_of(path);
  std::error_code ignored;
  while (!fs::exists(fs::symlink_status(folder, ignored)) && folder != folder_of(folder)) {
    folder = folder_of(folder);
  }
  return folder;
}

void sync_one(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  // EINVAL means that there is nothing to sync, as for a pipe or on some file systems a folder.
  const int cause = file < 0 || (fsync(file) != 0 && errno != EINVAL) ? errno : 0;
  if (file >= 0) close(file);
  require(cause == 0, "syncing ", path.string(), ": ", system_cause(cause));
}

// The errno with which writing a new file beside `path` fails, or 0.
int trial_write(const fs::path& path) {
  // Its name is at least as long as a draft's, and is no other file's.
  std::string name = existing_folder_of(path) / (path.filename().string() + "XXXXXX");
  const int file = mkstemp(name.data());
  if (file < 0) return errno;
  unlink(name.c_str());
  const int cause = write(file, "?", 1) < 0 ? errno : 0;
  return close(file) != 0 && cause == 0 ? errno : cause;
}

// Whether the system would refuse `path`, or the name of a folder that is yet to be made for it.
bool is_too_long(const fs::path& path) {
  const long longest = pathconf(existing_folder_of(path).c_str(), _PC_NAME_MAX);
  const fs::path missing = folder_of(path).lexically_relative(existing_folder_of(path));
  const auto exceeds = [&](const fs::path& name) {
    return longest > 0 && std::ssize(name.native()) > longest;
  };
  return path.native().size() >= PATH_MAX || std::any_of(missing.begin(), missing.end(), exceeds);
}

bool is_storage_error(int code) { return code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO; }

// Ends the process if the disk refuses writes, or half an hour passes, before `done` is ready.
void watch(const std::string& path, const std::future<void>& done) {
  constexpr std::chrono::seconds interval(2);
  constexpr std::chrono::minutes patience(30);
  for (auto waited = interval; done.wait_for(interval) == std::future_status::timeout; waited += interval) {
    const int cause = waited < patience ? trial_write(path) : ETIMEDOUT;
    if (!is_storage_error(cause) && cause != EROFS && cause != ETIMEDOUT) continue;
    std::fprintf(stderr, "error: cannot write %s: %s\n", path.c_str(), system_cause(cause).c_str());
    unlink((path + draft_suffix).c_str());
    std::_Exit(1);  // This thread may not call MPI. The launcher ends the other ranks.
  }
}

}  // namespace

Draft::Draft(Comm comm, std::string path)
    : comm_(std::move(comm)), path_(std::move(path)), name_(path_ + draft_suffix) {
  on_first_rank([&] { make_folders_for(path_); });
}

Draft::~Draft() {
  if (published_ || comm_.rank() != 0) return;
  unlink(name_.c_str());
}

void Draft::on_all_ranks(const std::function<void()>& work) const {
  const auto explained = [&] {
    errno = 0;
    try {
      work();
    } catch (const std::exception& error) {
      // MPI-IO does not pass on why a write failed, and one that was cut short sets no errno either.
      const int cause = is_storage_error(errno) ? errno : trial_write(path_);
      throw Error(
          cat("cannot write ", path_, ": ", is_storage_error(cause) ? system_cause(cause) : error.what()));
    }
  };
  succeed_together(comm_, explained, brief_patience);
}

void Draft::collectively(const std::function<void()>& work) const {
  on_all_ranks([&] {
    std::future<void> watcher;
    std::promise<void> done;  // Its destruction releases the watcher.
    if (comm_.rank() == 0) watcher = std::async(std::launch::async, watch, path_, done.get_future());
    work();
  });
}

void Draft::on_first_rank(const std::function<void()>& work) const {
  on_all_ranks([&] {
    if (comm_.rank() == 0) work();
  });
}

void Draft::publish() {
  on_first_rank([&] {
    sync_one(name_);
    fs::rename(name_, path_);
    sync_one(folder_of(path_));
  });
  published_ = true;
}

void make_folders_for(const std::string& path) {
  const fs::path top = existing_folder_of(path);
  fs::create_directories(folder_of(path));
  for (fs::path made = folder_of(path); made != top; made = folder_of(made)) sync_one(folder_of(made));
}

void sync_file(const std::string& path) {
  sync_one(path);
  sync_one(folder_of(path));
}

void require_writable(const std::string& path) {
  const fs::path folder = existing_folder_of(path);
  const std::string draft = path + draft_suffix;
  try {
    const int cause = is_too_long(draft) ? ENAMETOOLONG : trial_write(path);
    require(cause == 0, system_cause(cause));
    if (path.ends_with(".hdf")) MpiIoName::require_possible(draft, folder);
  } catch (const Error& error) {
    throw Error(cat("cannot write ", path, " in the folder ",
                    fs::absolute(folder).lexically_normal().string(), ": ", error.what()));
  }
}

}  // namespace ashlar::detail
