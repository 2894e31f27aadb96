#include "ashlar/io/locks.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "ashlar/io/real_path.hpp"

namespace ashlar::detail {
namespace {

constexpr int lock_file_flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

std::string hidden_beside(const std::filesystem::path& path) {
  return path.parent_path() / ('.' + path.filename().string());
}

bool is_locked_elsewhere(int file, int mode) {
  return flock(file, mode | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool is_still_named(int file, const std::string& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(file, &opened) == 0 && lstat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

}  // namespace

std::string lock_for_prefix(const std::string& prefix) {
  return hidden_beside(real_prefix(prefix) + ".prefix.lock");
}

std::string lock_for_file(const std::string& path) { return hidden_beside(real_path(path) += ".file.lock"); }

bool Locks::take(const std::string& lock) {
  // A job that ends may remove the file between its opening here and its locking.
  for (int tries = 0; tries < 10 && !files_.contains(lock); ++tries) {
    const int file = open(lock.c_str(), O_RDWR | O_CREAT | lock_file_flags, 0666);
    if (file < 0) return is_free(lock);
    const bool is_taken = is_locked_elsewhere(file, LOCK_EX);
    if (!is_taken && is_still_named(file, lock)) {
      files_[lock] = file;
    } else {
      close(file);
    }
    if (is_taken) return false;
  }
  return true;
}

bool Locks::is_free(const std::string& lock) {
  const int file = open(lock.c_str(), O_RDONLY | lock_file_flags);
  if (file < 0) return true;
  const bool is_taken = is_locked_elsewhere(file, LOCK_SH);
  close(file);
  return !is_taken;
}

void Locks::release() {
  for (const auto& [lock, file] : files_) {
    if (is_still_named(file, lock) && lseek(file, 0, SEEK_END) == 0) unlink(lock.c_str());
    close(file);
  }
  files_.clear();
}

}  // namespace ashlar::detail
