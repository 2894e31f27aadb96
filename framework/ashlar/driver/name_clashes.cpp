#include "ashlar/driver/name_clashes.hpp"

#include "ashlar/driver/defined_files.hpp"
#include "ashlar/inputs/definitions.hpp"
#include "ashlar/io/numbered_files.hpp"
#include "ashlar/io/real_path.hpp"

namespace ashlar::detail {
namespace {

namespace fs = std::filesystem;

// Whether `test` holds for the real path of `path`, or for a folder above it.
template <class Test>
bool at_or_above(const std::string& path, const Test& test) {
  for (fs::path real = real_path(path); real.has_relative_path(); real = real.parent_path()) {
    if (test(real)) return true;
  }
  return false;
}

// `file` may be a link, but its folder is resolved.
bool is_named_by(const std::string& prefix, const fs::path& file) {
  const fs::path series = series_path(real_prefix(prefix));
  const std::string name = file.filename();
  return (step_named(prefix, name) || is_draft_name(prefix, name) || name == series.filename()) &&
         same_file(file.parent_path(), series.parent_path());
}

bool is_taken_by(const std::string& prefix, const std::string& path) {
  return at_or_above(path, [&](const fs::path& real) { return is_named_by(prefix, real); });
}

}  // namespace

void refuse_name_clashes(const Inputs& inputs, const std::string& checkpoint_prefix,
                         const std::optional<std::string>& plot_prefix,
                         const std::optional<std::string>& history_path) {
  std::vector<std::pair<std::string, std::string>> defined_files;  // Each has its path, and what it is.
  for (const Definitions::FromFile& defined : Definitions::of(inputs).from_files()) {
    const std::string path = path_of_defined_file(inputs, defined.file);
    defined_files.emplace_back(path, cat(path, ", which define.", defined.name, " reads"));
    if (history_path && same_file(path, *history_path))
      inputs["history.file"].fail(cat("the history would replace ", defined_files.back().second));
  }
  const auto check = [&](const std::string& prefix, const std::string& section) {
    const InputValue key = inputs[section + ".prefix"];
    if (const std::string& path = Access::data(inputs).file_name; !path.empty() && is_taken_by(prefix, path))
      key.fail(cat("the ", section, "s ", prefix, "_*.hdf would replace the input file ", path));
    for (const auto& [path, what] : defined_files) {
      if (is_taken_by(prefix, path) || is_named_by(prefix, real_prefix(path)))
        key.fail(cat("the ", section, "s ", prefix, "_*.hdf would replace ", what, "; give another prefix"));
    }
    if (const InputValue restart = inputs["restart"]; restart.present()) {
      const fs::path real = real_path(restart.text());
      if (is_draft_name(prefix, real.filename()) && is_taken_by(prefix, real))
        restart.fail(
            cat(restart.text(), " is named as a half-written file, which the run removes; rename it"));
    }
    std::error_code absent;
    const auto is_history = [&](const fs::path& real) { return same_file(real, *history_path); };
    if (history_path && (is_taken_by(prefix, *history_path) ||
                         (!fs::exists(*history_path, absent) && at_or_above(prefix + '.', is_history)))) {
      inputs["history.file"].fail(
          cat("the ", section, "s ", prefix, "_*.hdf need the name ", *history_path, "; give another"));
    }
  };
  check(checkpoint_prefix, "checkpoint");
  if (!plot_prefix) return;
  check(*plot_prefix, "plot");
  const auto first_of = [](const std::string& prefix) { return numbered_path(prefix, 0); };
  if (is_taken_by(checkpoint_prefix, first_of(*plot_prefix)) ||
      is_taken_by(*plot_prefix, first_of(checkpoint_prefix))) {
    const InputValue prefix = inputs["checkpoint.prefix"];
    (prefix.present() ? prefix : inputs["plot.prefix"])
        .fail(cat("plots and checkpoints would both be ", *plot_prefix,
                  "_*.hdf; give them different prefixes"));
  }
}

}  // namespace ashlar::detail
