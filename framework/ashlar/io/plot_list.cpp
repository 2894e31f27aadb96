#include "ashlar/io/plot_list.hpp"

#include <filesystem>
#include <fstream>

#include "ashlar/core/error.hpp"
#include "ashlar/inputs/input_text.hpp"
#include "ashlar/inputs/json.hpp"
#include "ashlar/io/draft.hpp"
#include "ashlar/io/numbered_files.hpp"
#include "ashlar/io/real_path.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {
namespace {

constexpr std::string_view series_opening = R"({"file-series-version": "1.0", "files": [)";
constexpr std::string_view series_closing = "\n]}\n";

// A shorter list costs nothing to replace whole, which no reader can catch half done.
constexpr std::size_t long_series = 256;

std::string series_text(const std::string& prefix) {
  const std::string path = series_path(real_prefix(prefix));
  if (!std::filesystem::exists(path)) return {};
  std::ifstream file(path, std::ios::binary);
  std::string text(std::filesystem::file_size(path), '\0');
  require(file.read(text.data(), std::ssize(text)).good(), "cannot read ", series_path(prefix), ": ",
          std::generic_category().message(errno));
  return text;
}

}  // namespace

bool is_series_or_absent(const std::string& prefix) {
  const auto status = std::filesystem::status(series_path(real_prefix(prefix)));
  if (!is_regular_file(status)) return !exists(status);
  const std::string text = series_text(prefix);
  return series_opening.starts_with(text) || text.find("file-series-version") != text.npos;
}

ListedPlots read_series(const std::string& prefix) {
  std::string text = series_text(prefix);
  if (text.empty()) return {};
  // An append that was killed half way leaves some of its blanks, and no closing.
  if (const std::size_t last = text.rfind("},\n"); text.starts_with(series_opening) && text.ends_with(' ') &&
                                                   last != text.npos && !trimmed(text).ends_with("]}")) {
    text = text.substr(0, last + 1).append(series_closing);
  }
  ListedPlots listed;
  try {
    for (const std::vector<std::string>& row : json_rows(text, "files", {"name", "time"})) {
      const auto step = step_named(prefix, row[0]);
      const auto time = parse_decimal<double>(row[1]);
      if (step && time) {
        listed.plots.push_back({*step, *time});
      } else {
        listed.has_others = true;
      }
    }
  } catch (const InputError& error) {
    throw InputError(cat("cannot continue ", series_path(prefix), ": ", error.what(), "; mend or remove it"));
  }
  return listed;
}

void PlotList::resume(std::vector<ListedPlot> plots, std::int64_t step) {
  plots_ = std::move(plots);
  std::erase_if(plots_, [&](const ListedPlot& plot) { return plot.step > step; });
  saved_plots_ = 0;
}

void PlotList::add(const ListedPlot& plot) {
  const auto is_replaced = [&](const ListedPlot& old) {
    return old.step == plot.step || old.time == plot.time;
  };
  if (std::erase_if(plots_, is_replaced) > 0) saved_plots_ = 0;
  plots_.push_back(plot);
}

void PlotList::save(const Comm& comm) {
  const InPhase phase(Phase::output, "ashlar::write_series");
  bool appended = false;
  on_first_rank(comm, [&] { appended = append(); });
  if (comm.all_reduce(appended, std::logical_or())) return;
  saved_plots_ = 0;
  Draft draft(comm, series_path(prefix_));
  draft.on_first_rank([&] {
    const std::string text = cat(series_opening, entries_from(0), series_closing);
    std::ofstream out(draft.name());
    out << text;
    out.close();
    require(out.good(), std::generic_category().message(errno));
    saved_bytes_ = text.size();
  });
  draft.publish();
  saved_plots_ = plots_.size();
}

std::string PlotList::entries_from(std::size_t first) const {
  std::string text;
  for (std::size_t n = first; n < plots_.size(); ++n) {
    const std::string name = std::filesystem::path(numbered_path(prefix_, plots_[n].step)).filename();
    text +=
        cat(n == 0 ? "\n" : ",\n", R"(  {"name": )", json_string(name), R"(, "time": )", plots_[n].time, '}');
  }
  return text;
}

// False unless the file is long and is as it was left.
bool PlotList::append() {
  const std::string path = series_path(prefix_);
  std::error_code absent;
  if (saved_plots_ < long_series || std::filesystem::file_size(path, absent) != saved_bytes_) return false;
  const std::string entries = entries_from(std::exchange(saved_plots_, 0));
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::ate);
  // Blanks take the room first, so that a full disk leaves the JSON valid.
  file << std::string(entries.size(), ' ') << std::flush;
  file.seekp(static_cast<std::streamoff>(saved_bytes_ - series_closing.size())) << entries << series_closing;
  file.close();
  require(file.good(), "cannot write ", path, ": ", std::generic_category().message(errno));
  sync_file(path);
  saved_plots_ = plots_.size();
  saved_bytes_ += entries.size();
  return true;
}

}  // namespace ashlar::detail
