#include "ashlar/io/real_path.hpp"

#include <sys/stat.h>

#include <deque>

namespace ashlar::detail {

// weakly_canonical follows no link that dangles, or that comes after a missing folder.
std::filesystem::path real_path(const std::filesystem::path& path) {
  constexpr int most_links = 40;
  const std::filesystem::path whole = std::filesystem::absolute(path);
  std::deque<std::filesystem::path> parts(whole.begin(), whole.end());
  std::filesystem::path real;
  std::error_code ignored;
  for (int links = 0; !parts.empty();) {
    const std::filesystem::path part = parts.front();
    parts.pop_front();
    if (part.empty() || part == ".") continue;
    const std::filesystem::path next = part == ".." ? real.parent_path() : real / part;
    if (std::filesystem::is_symlink(next, ignored) && links++ < most_links) {
      const std::filesystem::path target = std::filesystem::read_symlink(next);
      for (auto last = target.end(); last != target.begin();) parts.push_front(*--last);
    } else {
      real = next;
    }
  }
  return real;
}

std::string real_prefix(const std::string& prefix) {
  const std::size_t name = prefix.rfind('/') + 1;
  return real_path(prefix.substr(0, name) + '.') / prefix.substr(name);
}

bool same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  const std::filesystem::path real_a = real_path(a);
  const std::filesystem::path real_b = real_path(b);
  std::error_code absent;
  return real_a == real_b || std::filesystem::equivalent(real_a, real_b, absent);
}

std::FILE* standard_stream(const std::filesystem::path& path) {
  struct stat named{};
  if (stat(path.c_str(), &named) != 0) return nullptr;
  for (std::FILE* stream : {stdout, stderr}) {
    struct stat held{};
    if (fstat(fileno(stream), &held) == 0 && held.st_dev == named.st_dev && held.st_ino == named.st_ino)
      return stream;
  }
  return nullptr;
}

bool is_stream(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::is_other(path, absent) || standard_stream(path) != nullptr;
}

}  // namespace ashlar::detail
