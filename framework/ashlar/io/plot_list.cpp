#include "ashlar/io/plot_list.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <iomanip>

#include "ashlar/core/error.hpp"
#include "ashlar/inputs/input_text.hpp"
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

// The length of the UTF-8 character at the start of `text`, or 0 if there is none.
std::size_t utf8_length(std::string_view text) {
  const auto byte = [&](std::size_t n) { return n < text.size() ? static_cast<unsigned char>(text[n]) : 0; };
  const int lead = byte(0);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  const int least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const int most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  bool is_valid = lead >= 0xc2 && lead <= 0xf4 && byte(1) >= least && byte(1) <= most;
  for (std::size_t n = 2; n < length; ++n) is_valid = is_valid && (byte(n) & 0xc0) == 0x80;
  return is_valid ? length : 0;
}

// JSON is UTF-8, and a file's name need not be. Such a byte becomes \udcXX, which Python maps back to it.
std::string json_string(std::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    const int c = static_cast<unsigned char>(text[0]);
    const std::size_t length = utf8_length(text);
    if (length == 0 || c < ' ' || c == '"' || c == '\\') {
      json += cat("\\u", std::hex, std::setfill('0'), std::setw(4), length == 0 ? 0xdc00 + c : c);
    } else {
      json += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return json + '"';
}

// yaml-cpp refuses \udcXX, and passes the byte itself.
std::string with_raw_bytes(const std::string& json) {
  std::string raw;
  for (std::size_t at = 0; at < json.size(); ++at) {
    unsigned char byte = json[at];
    if (json.compare(at, 4, "\\udc") == 0 && at + 6 <= json.size()) {
      std::from_chars(json.data() + at + 4, json.data() + at + 6, byte, 16);
      at += 5;
    }
    raw += static_cast<char>(byte);
  }
  return raw;
}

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

// JSON is YAML.
ListedPlots read_series(const std::string& prefix) {
  std::string text = with_raw_bytes(series_text(prefix));
  if (text.empty()) return {};
  // An append that was killed half way leaves some of its blanks, and no closing.
  if (const std::size_t last = text.rfind("},\n"); text.starts_with(series_opening) && text.ends_with(' ') &&
                                                   last != text.npos && !trimmed(text).ends_with("]}")) {
    text = text.substr(0, last + 1).append(series_closing);
  }
  const auto broken = [&](const char* why) {
    return InputError(cat("cannot continue ", series_path(prefix), ": ", why, "; mend or remove it"));
  };
  ListedPlots listed;
  try {
    const YAML::Node series = YAML::Load(text);
    if (!series.IsMap() || !series["files"] || !series["files"].IsSequence())
      throw broken("it lists no files");
    for (const YAML::Node& entry : series["files"]) {
      const auto step = step_named(prefix, entry["name"].as<std::string>());
      const auto number = entry["time"].as<std::string>();
      double time = 0;
      if (step && std::from_chars(number.data(), number.data() + number.size(), time).ec == std::errc()) {
        listed.plots.push_back({*step, time});
      } else {
        listed.has_others = true;
      }
    }
  } catch (const YAML::Exception& error) {
    throw broken(error.what());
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
