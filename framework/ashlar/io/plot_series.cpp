// PlotSeries, and the list of plots and times that it keeps for ParaView.
#include <yaml-cpp/yaml.h>

#include <charconv>
#include <filesystem>
#include <fstream>
#include <iomanip>

#include "ashlar/io/draft.hpp"
#include "ashlar/io/numbered_files.hpp"
#include "ashlar/io/plotfile.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar {
namespace detail {
namespace {

using PlotList = std::vector<std::pair<std::int64_t, double>>;

std::string series_path(const std::string& prefix) { return prefix + ".hdf.series"; }

std::string json_string(const std::string& text) {
  std::ostringstream out;
  out << '"' << std::hex << std::setfill('0');
  for (const unsigned char c : text) {
    if (c < ' ' || c == '"' || c == '\\') {
      out << "\\u" << std::setw(4) << static_cast<int>(c);
    } else {
      out << c;
    }
  }
  return out.str() + '"';
}

void write_series(const Comm& comm, const std::string& prefix, const PlotList& plots) {
  const InPhase phase(Phase::output, "ashlar::write_series");
  Draft draft(comm, series_path(prefix));
  draft.on_first_rank([&] {
    std::ofstream out(draft.name());
    out << R"({"file-series-version": "1.0", "files": [)";
    const char* separator = "\n";
    for (const auto& [step, time] : plots) {
      const std::string name = std::filesystem::path(numbered_path(prefix, step)).filename();
      out << std::exchange(separator, ",\n") << R"(  {"name": )" << json_string(name) << R"(, "time": )"
          << shortest(time) << '}';
    }
    out << "\n]}\n";
    out.close();
    require(out.good(), std::generic_category().message(errno));
  });
  draft.publish();
}

// JSON is YAML.
PlotList read_series(const std::string& prefix) {
  PlotList plots;
  try {
    const YAML::Node series = YAML::LoadFile(series_path(prefix));
    for (const YAML::Node& entry : series["files"]) {
      const auto step = step_named(prefix, entry["name"].as<std::string>());
      const auto text = entry["time"].as<std::string>();
      double time = 0;
      if (step && std::from_chars(text.data(), text.data() + text.size(), time).ec == std::errc())
        plots.emplace_back(*step, time);
    }
  } catch (const YAML::Exception& error) {
    throw Error(cat("cannot continue ", series_path(prefix), ": ", error.what(), "; mend or remove it"));
  }
  return plots;
}

}  // namespace
}  // namespace detail

void PlotSeries::write(const std::vector<NamedField>& fields, const Geometry& geom, double time,
                       std::int64_t step) {
  write_plotfile(detail::numbered_path(prefix_, step), fields, geom, time, step, options_);
  std::erase_if(written_, [&](const auto& entry) { return entry.first == step || entry.second == time; });
  written_.emplace_back(step, time);
  detail::write_series(detail::shape_of(fields[0]).layout.comm(), prefix_, written_);
}

int PlotSeries::resume(std::int64_t step, const Comm& comm) {
  written_.clear();
  bool exists = false;
  detail::on_first_rank(comm, [&] {
    exists = std::filesystem::exists(detail::series_path(prefix_));
    if (exists) written_ = detail::read_series(prefix_);
  });
  std::erase_if(written_, [&](const auto& entry) { return entry.first > step; });
  if (comm.all_reduce(exists, std::logical_or())) detail::write_series(comm, prefix_, written_);
  return comm.all_reduce(comm.rank() == 0 ? static_cast<int>(written_.size()) : 0, std::plus());
}

}  // namespace ashlar
