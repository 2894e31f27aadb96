#include "ashlar/io/numbered_files.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <iomanip>

#include "ashlar/core/text.hpp"
#include "ashlar/io/draft.hpp"
#include "ashlar/io/real_path.hpp"

namespace ashlar::detail {
namespace {

// What lies in the prefix's folder. A folder that is missing is empty.
std::vector<std::filesystem::directory_entry> entries_beside(const std::string& prefix) {
  const std::filesystem::path folder = std::filesystem::path(real_prefix(prefix)).parent_path();
  std::error_code ignored;
  if (!std::filesystem::is_directory(folder, ignored)) return {};
  return {std::filesystem::directory_iterator(folder), {}};
}

}  // namespace

std::string numbered_path(const std::string& prefix, std::int64_t step) {
  return cat(prefix, '_', std::setfill('0'), std::setw(5), step, ".hdf");
}

std::string series_path(const std::string& prefix) { return prefix + ".hdf.series"; }

std::optional<std::int64_t> step_named(const std::string& prefix, const std::string& name) {
  std::int64_t step = 0;
  std::from_chars(name.data() + (name.rfind('_') + 1), name.data() + name.size(), step);
  if (std::filesystem::path(numbered_path(prefix, step)).filename() != name) return std::nullopt;
  return step;
}

std::vector<std::int64_t> steps_on_disk(const std::string& prefix) {
  std::vector<std::int64_t> steps;
  for (const auto& entry : entries_beside(prefix)) {
    if (const auto step = step_named(prefix, entry.path().filename())) steps.push_back(*step);
  }
  std::sort(steps.begin(), steps.end());
  return steps;
}

bool is_draft_name(const std::string& prefix, const std::string& name) {
  if (std::filesystem::path(series_path(prefix) + draft_suffix).filename() == name) return true;
  const std::size_t dot = name.rfind(cat(".hdf", draft_suffix));
  if (dot == name.npos || !step_named(prefix, name.substr(0, dot) + ".hdf")) return false;
  const std::string rest = name.substr(name.rfind(draft_suffix));
  return rest == draft_suffix || rest.find(".loc") != rest.npos;
}

void remove_drafts(const std::string& prefix) {
  for (const auto& entry : entries_beside(prefix)) {
    if (is_draft_name(prefix, entry.path().filename()) && (entry.is_symlink() || entry.is_regular_file()))
      std::filesystem::remove(entry);
  }
}

}  // namespace ashlar::detail
