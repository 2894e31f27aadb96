#include "ashlar/io/plotfile.hpp"

#include <algorithm>
#include <optional>

#include "ashlar/inputs/input_text.hpp"
#include "ashlar/io/field_reader.hpp"
#include "ashlar/io/field_writer.hpp"
#include "ashlar/io/header_tree.hpp"
#include "ashlar/io/plot_levels.hpp"
#include "ashlar/io/plot_skeleton.hpp"
#include "ashlar/io/plot_staggered.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar {
namespace detail {
namespace {

// A mark for each cell, and a group of views for each finer box.
std::uintmax_t bytes_for_levels(const std::vector<LevelFields>& levels, bool views) {
  std::uintmax_t bytes = 0;
  for (const LevelFields& level : levels) {
    if (levels.size() == 1 || level.fields.empty()) continue;
    const BoxArray& boxes = shape_of(level.fields[0]).layout.boxes();
    bytes += boxes.num_cells();
    if (views && &level != levels.data()) bytes += 512 * (1 + names_of(level.fields).size()) * boxes.size();
  }
  return bytes;
}

bool has_no_boxes(const LevelFields& level) {
  return !level.fields.empty() && shape_of(level.fields[0]).layout.boxes().size() == 0;
}

void require_chosen_from(const std::vector<std::string>& chosen, const std::vector<std::string>& names,
                         const std::string& path) {
  for (const std::string& name : chosen) {
    if (std::ranges::count(names, name) == 0)
      throw InputError(cat("cannot write ", path, ": there is no component ", excerpt(name), ' ',
                           suggestion(name, names)));
    if (std::ranges::count(chosen, name) > 1)
      throw InputError(cat("cannot write ", path, ": its fields list ", excerpt(name), " twice"));
  }
}

void drop_unchosen(std::vector<NamedField>& fields, const std::vector<std::string>& chosen) {
  std::erase_if(fields, [&](const NamedField& field) {
    return std::ranges::find_first_of(field.names(), chosen) == field.names().end();
  });
}

}  // namespace
}  // namespace detail

using namespace detail;

void write_plotfile(const std::string& path, std::vector<LevelFields> levels, double time, std::int64_t step,
                    const PlotOptions& options) {
  const InPhase phase(Phase::output, "ashlar::write_plotfile");
  require(!levels.empty(), "cannot write ", path, ": there are no levels");
  while (levels.size() > 1 && has_no_boxes(levels.back())) levels.pop_back();  // ParaView aborts on one.
  const bool is_refined = levels.size() > 1;
  std::vector<std::string> names = names_of(levels[0].fields);
  if (!options.fields.empty()) {
    require_chosen_from(options.fields, names, path);
    names = options.fields;
    for (LevelFields& level : levels) drop_unchosen(level.fields, names);
  }
  const FileHeader header{levels[0].geom, time, step, names, options.inputs};
  std::optional<StaggeredValues> staggered;
  const auto check = [&] {
    require_plottable(levels);
    for (const auto& [name, quantity] : options.quantities) {
      if (!quantity.name.empty()) require_storable_name(quantity.name, "quantity");
    }
    if (options.staggered) staggered.emplace(levels, names);
  };
  const auto more_bytes = [&] {
    return bytes_for_levels(levels, options.views) + (staggered ? staggered->bytes() : 0);
  };
  const auto add_structure = [&](hid_t file, const StoredLevels& stored) {
    add_plot_trees(file, header, stored, options);
    if (staggered) staggered->add_structure(file, options.views);
  };
  const auto finish = [&](hid_t file, const StoredLevels& stored) {
    for (std::size_t level = 0; is_refined && level < levels.size(); ++level)
      write_covered(file, stored, level, shape_of(levels[level].fields[0]));
    if (staggered) staggered->write(file);
  };
  write_fields(path, levels, header,
               {.version = is_refined ? 2 : 1,
                .exact = false,
                .only = options.fields,
                .more_bytes = more_bytes,
                .dataset_of = plot_data_path,
                .check = check,
                .add_structure = add_structure,
                .finish = finish});
}

std::vector<SavedLevel> levels_of_plotfile(const std::string& path) {
  StoredLevels stored;
  read_file(path, [&](hid_t file) { stored = plotted_levels(file, header_of(file)); });
  return outline_of(stored);
}

FileHeader read_plotfile(const std::string& path, const std::vector<LevelFields>& levels) {
  const InPhase phase(Phase::output, "ashlar::read_plotfile");
  std::optional<FileHeader> header;
  read_fields(path, levels,
              [&](hid_t file) { return plotted_levels(file, header.emplace(header_of(file))); });
  return *header;
}

void write_plotfile(const std::string& path, const std::vector<NamedField>& fields, const Geometry& geom,
                    double time, std::int64_t step, const PlotOptions& options) {
  write_plotfile(path, std::vector<LevelFields>{{geom, fields}}, time, step, options);
}

FileHeader read_plotfile(const std::string& path, MultiFab& field, const std::vector<std::string>& names,
                         const Geometry& geom) {
  require(std::ssize(names) == field.ncomp(), "read_plotfile: there are ", names.size(), " name(s) for ",
          field.ncomp(), " component(s)");
  return read_plotfile(path, {{geom, {{field, names}}}});
}

}  // namespace ashlar
