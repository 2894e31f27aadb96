// Where a path leads, however it is spelled.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>

namespace ashlar::detail {

/// The absolute path, with no link, `.` or `..`, that `path` leads to once its missing folders are made.
std::filesystem::path real_path(const std::filesystem::path& path);

/// The same for the start of some files' names. Only its folder is resolved.
std::string real_prefix(const std::string& prefix);

/// Whether the two lead to one file or folder, which need not exist yet. Hard links count.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// stdout or stderr, if `path` is the file that it writes to, or else null.
std::FILE* standard_stream(const std::filesystem::path& path);

/// Whether it is one of those, a terminal, a pipe or the like, which holds nothing that could be lost.
bool is_stream(const std::filesystem::path& path);

}  // namespace ashlar::detail
