#include "ashlar/io/file_content.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "ashlar/io/header_tree.hpp"

namespace ashlar::detail {

Content content_of(const std::string& path) {
  if (!std::filesystem::exists(path)) return Content::nothing;
  if (!std::filesystem::is_regular_file(path)) return Content::other;
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  std::string start(signature.size(), '\0');
  std::ifstream bytes(path, std::ios::binary);
  start.resize(bytes.read(start.data(), std::ssize(start)).gcount());
  require(bytes.is_open() && !bytes.bad(), "cannot read ", path, ": ",
          std::generic_category().message(errno));
  if (start.empty()) return Content::nothing;
  if (!signature.starts_with(start)) return Content::other;
  Content content = Content::other;
  try {
    read_file(path, [&](hid_t file) {
      if (!h5::exists(file, "ashlar")) return;
      content = h5::exists(file, "VTKHDF") ? Content::plotfile : Content::checkpoint;
    });
  } catch (const DamagedFile&) {
    return Content::damaged;
  }
  return content;
}

std::string describe(Content content) {
  if (content == Content::plotfile) return "a plotfile";
  return content == Content::checkpoint ? "a checkpoint" : "neither a plotfile nor a checkpoint";
}

}  // namespace ashlar::detail
