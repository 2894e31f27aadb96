#include "ashlar/io/plot_skeleton.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ashlar/io/field_writer.hpp"
#include "ashlar/io/header_tree.hpp"

namespace ashlar::detail {
namespace {

using h5::list;

h5::Shape slowest_first(const IntVect& v) {
  return {static_cast<hsize_t>(v[2]), static_cast<hsize_t>(v[1]), static_cast<hsize_t>(v[0])};
}

void add_vtk_tree(hid_t file, const FileHeader& header, const std::vector<Box>& boxes, hsize_t cells) {
  const h5::Handle root = h5::group(file, "VTKHDF");
  h5::attribute(root, "Version", std::vector{1, 0});
  h5::attribute(root, "Type", "OverlappingAMR");
  h5::attribute(root, "Origin", list(header.geom.lo()));
  const h5::Handle level = h5::group(root, "Level0");
  h5::attribute(level, "Spacing", list(header.geom.cell_size()));
  h5::array(level, "AMRBox", {boxes.size(), 6}, box_rows(boxes, header.geom.domain()));
  for (const char* name : {"CellData", "PointData", "FieldData"}) h5::group(level, name);
  for (const std::string& name : header.names)
    h5::reserve(file, plot_data_path(name), H5T_NATIVE_DOUBLE, cells);
}

void add_view(hid_t fields, const std::string& name, const Box& domain, const std::vector<Box>& boxes,
              hsize_t cells) {
  const h5::Shape shape = slowest_first(domain.size());
  const h5::Handle whole = h5::space(shape);
  const h5::Handle stored = h5::space({cells});
  const h5::Handle properties(H5Pcreate(H5P_DATASET_CREATE), "H5Pcreate");
  const double missing = std::numeric_limits<double>::quiet_NaN();
  h5::check(H5Pset_fill_value(properties, H5T_NATIVE_DOUBLE, &missing), "H5Pset_fill_value");
  std::string source;  // HDF5 reads this name as a format
  for (const char c : plot_data_path(name)) source.append(c == '%' ? 2 : 1, c);
  hsize_t start = 0;
  for (const Box& box : boxes) {
    h5::select(whole, slowest_first(box.lo() - domain.lo()), slowest_first(box.size()));
    h5::select(stored, {start}, {static_cast<hsize_t>(box.num_points())});
    h5::check(H5Pset_virtual(properties, whole, ".", source.c_str(), stored), "H5Pset_virtual");
    start += box.num_points();
  }
  h5::dataset(fields, name, H5T_NATIVE_DOUBLE, shape, properties);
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

void add_yt_tree(hid_t file, const FileHeader& header) {
  const Geometry& geom = header.geom;
  const IntVect size = geom.domain().size();
  h5::group(file, "gridded_data_format");
  const h5::Handle parameters = h5::group(file, "simulation_parameters");
  h5::attribute(parameters, "dimensionality", 3);
  h5::attribute(parameters, "domain_dimensions", list(size));
  const auto [lo, hi] = corners_for_yt(geom);
  h5::attribute(parameters, "domain_left_edge", list(lo));
  h5::attribute(parameters, "domain_right_edge", list(hi));
  h5::attribute(parameters, "current_time", header.time);
  h5::attribute(parameters, "refine_by", 2);
  h5::attribute(parameters, "field_ordering", 1);
  h5::attribute(parameters, "num_ghost_zones", 0);
  h5::attribute(parameters, "cosmological_simulation", 0);
  h5::attribute(parameters, "unique_identifier", cat("ashlar-step-", header.step));
  std::vector<int> sides;
  for (int axis = 0; axis < 3; ++axis) sides.insert(sides.end(), 2, geom.is_periodic(axis) ? 0 : 2);
  h5::attribute(parameters, "boundary_conditions", sides);

  const h5::Handle types = h5::group(file, "field_types");
  for (const std::string& name : header.names) h5::group(types, name);
  h5::array<std::int64_t>(file, "grid_level", {1}, {0});
  h5::array<std::int64_t>(file, "grid_left_index", {1, 3}, {0, 0, 0});
  h5::array<std::int64_t>(file, "grid_dimensions", {1, 3}, {size[0], size[1], size[2]});
  h5::array<std::int64_t>(file, "grid_parent_id", {1}, {-1});
  h5::array<std::int64_t>(file, "grid_particle_count", {1, 1}, {0});
  h5::check(
      H5Lcreate_hard(file, "fields", h5::group(file, "data"), "grid_0000000000", H5P_DEFAULT, H5P_DEFAULT),
      "H5Lcreate_hard");
}

}  // namespace

std::string plot_data_path(const std::string& name) { return "/VTKHDF/Level0/CellData/" + name; }

void add_plot_trees(hid_t file, const FileHeader& header, const Layout& layout, bool views) {
  std::vector<Box> boxes;
  for (const int b : stored_order(layout)) boxes.push_back(layout.boxes()[b]);
  const hsize_t cells = layout.boxes().num_cells();
  add_vtk_tree(file, header, boxes, cells);
  if (!views) return;
  const h5::Handle fields = h5::group(file, "fields");
  for (const std::string& name : header.names) add_view(fields, name, header.geom.domain(), boxes, cells);
  add_yt_tree(file, header);
}

StoredValues plotted_values(hid_t file, const std::string& name, const Geometry& geom) {
  if (h5::exists(file, "checkpoint")) throw InputError("it is a checkpoint, not a plotfile");
  if (!h5::exists(file, "VTKHDF") || !h5::exists(file, "VTKHDF/Level0")) {
    throw InputError("it has Ashlar's header, but is not a plotfile");
  }
  const BoxArray boxes = boxes_from_rows(h5::read_array<int>(file, "/VTKHDF/Level0/AMRBox"), geom.domain());
  std::vector<std::int64_t> starts;
  std::int64_t at = 0;
  for (const Box& box : boxes) starts.push_back(std::exchange(at, at + box.num_points()));
  require(static_cast<hsize_t>(at) == h5::num_values(h5::open(file, plot_data_path(name))),
          "its boxes do not match the values of '", name, "'");
  return {plot_data_path(name), boxes, IndexType::cell(), std::move(starts)};
}

}  // namespace ashlar::detail
