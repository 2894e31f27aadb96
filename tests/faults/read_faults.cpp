// Preloaded into a program, it makes the calls that read or lock the files *.hdf in FAULT_FOLDER go wrong.
//
//   FAULT_READ   "RANK CALL WHAT NUMBER", for that rank's open, stat or read of that number. They are counted
//                from 0, and afresh whenever the program changes the variable:
//                  fail ERRNO      it and all later ones fail
//                  once ERRNO      it alone fails
//                  stall SECONDS   it takes that long
//   FAULT_FLOCK  if set, the errno with which every flock in the folder fails
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <sstream>

#include "preload.hpp"

namespace {

bool in_folder(const std::string& path) {
  return std::filesystem::absolute(path).native().starts_with(setting("FAULT_FOLDER"));
}

// Whether a call on `path` is to fail, in which case errno is set.
bool read_fails(const std::string& path) {
  if (!path.ends_with(".hdf") || !in_folder(path)) return false;
  static std::string fault;
  static long calls = 0;
  if (fault != setting("FAULT_READ")) calls = 0;
  fault = setting("FAULT_READ");
  std::string victim;
  std::string what;
  long at = 0;
  int number = 0;
  std::istringstream(fault) >> victim >> at >> what >> number;
  const long now = calls++;
  if (fault.empty() || victim != own_rank() || now < at || (now > at && what != "fail")) return false;
  if (what == "stall") {
    sleep(number);
    return false;
  }
  errno = number;
  return true;
}

bool read_fails(int file) { return !setting("FAULT_READ").empty() && read_fails(path_of(file)); }

template <class Open>
int open_unless_it_fails(Open* next, const char* path, int flags, std::va_list rest) {
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  return (flags & O_ACCMODE) == O_RDONLY && read_fails(path) ? -1 : next(path, flags, mode);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" {

int open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const int file = open_unless_it_fails(real(open, "open"), path, flags, rest);
  va_end(rest);
  return file;
}

int open64(const char* path, int flags, ...) __attribute__((alias("open")));

int fstat(int file, struct stat* status) noexcept {
  return read_fails(file) ? -1 : real(fstat, "fstat")(file, status);
}

int fstat64(int file, struct stat64* status) noexcept {
  return read_fails(file) ? -1 : real(fstat64, "fstat64")(file, status);
}

int lstat64(const char* path, struct stat64* status) noexcept {
  return read_fails(path) ? -1 : real(lstat64, "lstat64")(path, status);
}

int lstat(const char* path, struct stat* status) noexcept {
  return read_fails(path) ? -1 : real(lstat, "lstat")(path, status);
}

ssize_t read(int file, void* bytes, size_t count) {
  return read_fails(file) ? -1 : real(read, "read")(file, bytes, count);
}

ssize_t pread(int file, void* bytes, size_t count, off_t at) {
  return read_fails(file) ? -1 : real(pread, "pread")(file, bytes, count, at);
}

ssize_t pread64(int file, void* bytes, size_t count, off64_t at) { return pread(file, bytes, count, at); }

int flock(int file, int operation) noexcept {
  const std::string code = setting("FAULT_FLOCK");
  if (code.empty() || !path_of(file).starts_with(setting("FAULT_FOLDER"))) {
    return real(flock, "flock")(file, operation);
  }
  errno = std::stoi(code);
  return -1;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
