#include "ashlar/driver/kept_files.hpp"

#include <filesystem>

#include "ashlar/core/error.hpp"
#include "ashlar/io/draft.hpp"
#include "ashlar/io/real_path.hpp"

namespace ashlar::detail {
namespace {

namespace fs = std::filesystem;

// The same target, as seen from a folder below. An absolute one is unchanged.
fs::path target_from_below(const std::string& link) { return ".." / fs::read_symlink(link); }

}  // namespace

void KeptFiles::check(const std::string& path) {
  require_writable(fs::path(path).replace_filename("kept_1"));
}

std::string KeptFiles::place_for(const std::string& path) {
  std::string& name = folders_[fs::path(real_prefix(path)).parent_path()];
  for (int n = 1; name.empty(); ++n) {
    const fs::path folder = fs::path(path).replace_filename(cat("kept_", n));
    if (fs::exists(fs::symlink_status(folder)) || !fs::create_directory(folder)) continue;
    sync_file(folder);
    name = folder.filename();
  }
  return fs::path(path).replace_filename(name) / fs::path(path).filename();
}

std::string KeptFiles::copy(const std::string& path) {
  std::string place = place_for(path);
  const std::string draft = place + draft_suffix;
  std::error_code failure;
  fs::copy_file(path, draft, failure);
  require(!failure, "cannot keep ", path, " as ", place, ": ", failure.message());
  sync_file(draft);
  fs::rename(draft, place);
  sync_file(place);
  return place;
}

std::string KeptFiles::move(const std::string& path) {
  std::string place = place_for(path);
  if (fs::is_symlink(path)) {
    fs::create_symlink(target_from_below(path), place);
    fs::remove(path);
  } else {
    fs::rename(path, place);
  }
  sync_file(fs::path(place).parent_path());
  return place;
}

void KeptFiles::link(const std::string& path) {
  std::error_code ignored;
  if (fs::is_symlink(path)) {
    fs::create_symlink(target_from_below(path), place_for(path), ignored);
  } else {
    fs::create_hard_link(path, place_for(path), ignored);
  }
}

}  // namespace ashlar::detail
