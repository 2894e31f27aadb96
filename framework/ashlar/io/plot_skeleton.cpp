#include "ashlar/io/plot_skeleton.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <map>

#include "ashlar/io/header_tree.hpp"
#include "ashlar/io/plot_levels.hpp"
#include "ashlar/io/plot_units.hpp"
#include "ashlar/io/stored_particles.hpp"

namespace ashlar::detail {
namespace {

using h5::list;
using h5::slowest_first;

// Boxes by where their values begin, and so in the order of those.
using PlacedBoxes = std::map<hsize_t, Box>;

PlacedBoxes placed_boxes(const StoredValues& stored) {
  PlacedBoxes boxes;
  for (int b = 0; b < stored.boxes.size(); ++b) boxes.emplace(stored.starts[b], stored.boxes[b]);
  return boxes;
}

void add_vtk_tree(hid_t file, const StoredLevels& levels) {
  const h5::Handle root = h5::group(file, "VTKHDF");
  h5::attribute(root, "Version", std::vector{1, 0});
  h5::attribute(root, "Type", "OverlappingAMR");
  h5::attribute(root, "Origin", list(levels[0].geom.lo()));
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const auto& [geom, components] = levels[level];
    const h5::Handle group = h5::group(root, level_name(level));
    h5::attribute(group, "Spacing", list(geom.cell_size()));
    std::vector<Box> boxes;
    for (const auto& [start, box] : placed_boxes(components[0])) boxes.push_back(box);
    h5::array(group, "AMRBox", {boxes.size(), 6}, box_rows(boxes, geom.domain()));
    for (const char* name : {"CellData", "PointData", "FieldData"}) h5::group(group, name);
    const hsize_t cells = components[0].num_points();
    for (const StoredValues& stored : components)
      h5::reserve(file, stored.dataset, stored.number_type, cells);
    if (levels.size() > 1) h5::reserve(file, plot_data_path(level, covered_name), H5T_NATIVE_UINT8, cells);
  }
}

// An array over `region` that shows the values of `boxes`.
h5::Handle add_view(hid_t group, const StoredValues& values, const Box& region, const PlacedBoxes& boxes) {
  const h5::Shape shape = slowest_first(region.size());
  const h5::Handle whole = h5::space(shape);
  const h5::Handle stored = h5::space({static_cast<hsize_t>(values.boxes.num_cells())});
  const h5::Handle properties(H5Pcreate(H5P_DATASET_CREATE), "H5Pcreate");
  const double missing = std::numeric_limits<double>::quiet_NaN();
  h5::check(H5Pset_fill_value(properties, H5T_NATIVE_DOUBLE, &missing), "H5Pset_fill_value");
  std::string source;  // HDF5 reads this name as a format
  for (const char c : values.dataset) source.append(c == '%' ? 2 : 1, c);
  for (const auto& [start, box] : boxes) {
    h5::select(whole, slowest_first(box.lo() - region.lo()), slowest_first(box.size()));
    h5::select(stored, {start}, {static_cast<hsize_t>(box.num_points())});
    h5::check(H5Pset_virtual(properties, whole, ".", source.c_str(), stored), "H5Pset_virtual");
  }
  return h5::dataset(group, values.name, H5T_NATIVE_DOUBLE, shape, properties);
}

// yt adds up cells in floating point, and refuses a region that then ends beyond a wall. So the corners move
// outwards until they and the cell size are multiples of a quantum with which every such sum is exact.
std::pair<RealVect, RealVect> corners_for_yt(const Geometry& geom) {
  RealVect lo = geom.lo();
  RealVect hi = geom.hi();
  for (int axis = 0; axis < 3; ++axis) {
    const double largest = std::max({std::abs(lo[axis]), std::abs(hi[axis]), hi[axis] - lo[axis]});
    const double quantum = 2 * (std::nextafter(largest, HUGE_VAL) - largest);
    const auto first = static_cast<std::int64_t>(std::floor(lo[axis] / quantum));
    const auto last = static_cast<std::int64_t>(std::ceil(hi[axis] / quantum));
    const std::int64_t cells = geom.domain().size()[axis];
    const std::int64_t cell_size = (last - first + cells - 1) / cells;
    lo[axis] = quantum * static_cast<double>(first);
    hi[axis] = quantum * static_cast<double>(first + cells * cell_size);
  }
  return {lo, hi};
}

void add_hard_link(hid_t from, const std::string& name, hid_t to, const std::string& new_name) {
  h5::check(H5Lcreate_hard(from, name.c_str(), to, new_name.c_str(), H5P_DEFAULT, H5P_DEFAULT),
            "H5Lcreate_hard");
}

// The component that each of yt's fields shows. A component's own name comes before another's usual one.
using YtFields = std::map<std::string, std::string>;

YtFields yt_fields(const std::vector<std::string>& names, const PlotOptions& options) {
  YtFields fields;
  for (const std::string& name : names) fields.emplace(name, name);
  for (const auto& [name, quantity] : options.quantities) {
    if (!quantity.name.empty() && std::ranges::count(names, name) > 0) fields.emplace(quantity.name, name);
  }
  return fields;
}

// Level 0 is one grid, and each finer box is another. /fields is the first, less yt's own names.
void add_yt_grids(hid_t file, const StoredLevels& levels, const YtFields& fields) {
  const h5::Handle data = h5::group(file, "data");
  std::vector<std::int64_t> grid_levels, left_indices, dimensions;
  const auto add_grid = [&](std::size_t level, const Box& region, const PlacedBoxes& boxes) {
    const h5::Handle grid =
        h5::group(data, cat("grid_", std::setfill('0'), std::setw(10), grid_levels.size()));
    for (const StoredValues& values : levels[level].components) add_view(grid, values, region, boxes);
    for (const auto& [field, name] : fields) {
      if (field != name) add_hard_link(grid, name, grid, field);
    }
    grid_levels.push_back(static_cast<std::int64_t>(level));
    for (int axis = 0; axis < 3; ++axis) {
      left_indices.push_back(region.lo()[axis] - levels[level].geom.domain().lo()[axis]);
      dimensions.push_back(region.size()[axis]);
    }
  };
  add_grid(0, levels[0].geom.domain(), placed_boxes(levels[0].components[0]));
  for (std::size_t level = 1; level < levels.size(); ++level) {
    for (const auto& [start, box] : placed_boxes(levels[level].components[0]))
      add_grid(level, box, {{start, box}});
  }
  const hsize_t grids = grid_levels.size();
  h5::array(file, "grid_level", {grids}, grid_levels);
  h5::array(file, "grid_left_index", {grids, 3}, left_indices);
  h5::array(file, "grid_dimensions", {grids, 3}, dimensions);
  h5::array(file, "grid_parent_id", {grids}, std::vector<std::int64_t>(grids, -1));
  h5::array(file, "grid_particle_count", {grids, 1}, std::vector<std::int64_t>(grids, 0));
  if (fields.size() == levels[0].components.size())
    return add_hard_link(data, "grid_0000000000", file, "fields");
  const h5::Handle own = h5::group(file, "fields");
  for (const StoredValues& values : levels[0].components)
    add_hard_link(data, "grid_0000000000/" + values.name, own, values.name);
}

void add_yt_tree(hid_t file, const FileHeader& header, const StoredLevels& levels,
                 const PlotOptions& options) {
  const Geometry& geom = header.geom;
  h5::group(file, "gridded_data_format");
  const h5::Handle parameters = h5::group(file, "simulation_parameters");
  h5::attribute(parameters, "dimensionality", 3);
  h5::attribute(parameters, "domain_dimensions", list(geom.domain().size()));
  const auto [lo, hi] = corners_for_yt(levels.back().geom);
  h5::attribute(parameters, "domain_left_edge", list(lo));
  h5::attribute(parameters, "domain_right_edge", list(hi));
  h5::attribute(parameters, "current_time", header.time);
  h5::attribute(parameters, "refine_by", levels.size() > 1 ? ratio_between(geom, levels[1].geom)[0] : 2);
  h5::attribute(parameters, "field_ordering", 1);
  h5::attribute(parameters, "num_ghost_zones", 0);
  h5::attribute(parameters, "cosmological_simulation", 0);
  h5::attribute(parameters, "unique_identifier", cat("ashlar-step-", header.step));
  std::vector<int> sides;
  for (int axis = 0; axis < 3; ++axis) sides.insert(sides.end(), 2, geom.is_periodic(axis) ? 0 : 2);
  h5::attribute(parameters, "boundary_conditions", sides);

  const h5::Handle types = h5::group(file, "field_types");
  const YtFields fields = yt_fields(header.names, options);
  for (const auto& [field, name] : fields) {
    const h5::Handle type = h5::group(types, field);
    if (const std::string unit = yt_unit_of(name, options); !unit.empty())
      h5::attribute(type, "field_units", unit);
  }
  add_yt_base_units(file, options);
  add_yt_grids(file, levels, fields);
}

}  // namespace

std::string plot_data_path(std::size_t level, const std::string& name) {
  return cat("/VTKHDF/", level_name(level), "/CellData/", name);
}

void add_plot_trees(hid_t file, const FileHeader& header, const StoredLevels& levels,
                    const PlotOptions& options) {
  add_vtk_tree(file, levels);
  add_unit_texts(file, header.names, options);
  if (options.views) add_yt_tree(file, header, levels, options);
}

h5::Handle add_view(hid_t group, const StoredValues& values, const Box& region) {
  return add_view(group, values, region, placed_boxes(values));
}

StoredLevels plotted_levels(hid_t file, const FileHeader& header) {
  if (h5::exists(file, "checkpoint")) throw InputError("it is a checkpoint, not a plotfile");
  if (h5::exists(file, particles_description)) throw InputError("it holds particles, and no fields");
  if (!h5::exists(file, "VTKHDF") || !h5::exists(file, "VTKHDF/Level0")) {
    throw InputError("it has Ashlar's header, but is not a plotfile");
  }
  StoredLevels levels;
  for (const Geometry& geom : geometries_of(file, header.geom)) {
    const h5::Handle group = h5::open(file, "VTKHDF/" + level_name(levels.size()));
    const BoxArray boxes = boxes_from_rows(h5::read_array<int>(group, "AMRBox"), geom.domain());
    std::vector<StoredValues> components;
    for (const std::string& name : header.names) {
      const std::string dataset = plot_data_path(levels.size(), name);
      require(static_cast<hsize_t>(boxes.num_cells()) == h5::num_values(h5::open(file, dataset)),
              "its boxes do not match the values of '", name, "'");
      components.push_back(packed_doubles(name, dataset, boxes));
    }
    levels.push_back({geom, std::move(components)});
  }
  return levels;
}

}  // namespace ashlar::detail
