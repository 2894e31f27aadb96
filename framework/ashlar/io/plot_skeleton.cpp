#include "ashlar/io/plot_skeleton.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "ashlar/core/version.hpp"
#include "ashlar/io/hdf5.hpp"

namespace ashlar::detail {
namespace {

constexpr int format_version = 1;

std::vector<double> list(const RealVect& v) { return {v[0], v[1], v[2]}; }
std::vector<int> list(const IntVect& v) { return {v[0], v[1], v[2]}; }

h5::Shape slowest_first(const IntVect& v) {
  return {static_cast<hsize_t>(v[2]), static_cast<hsize_t>(v[1]), static_cast<hsize_t>(v[0])};
}

// In the order of the data, and counted from the domain's low corner, as both readers expect.
std::vector<Box> boxes_as_stored(const PlotContents& contents) {
  const Layout& layout = contents.layout;
  std::vector<int> order(layout.boxes().size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return layout.owners()[a] < layout.owners()[b]; });
  std::vector<Box> boxes;
  boxes.reserve(order.size());
  for (const int b : order) boxes.push_back(shift(layout.boxes()[b], -contents.geom.domain().lo()));
  return boxes;
}

void add_vtk_tree(hid_t file, const PlotContents& contents, const std::vector<Box>& boxes) {
  const h5::Handle root = h5::group(file, "VTKHDF");
  h5::attribute(root, "Version", std::vector{1, 0});
  h5::attribute(root, "Type", "OverlappingAMR");
  h5::attribute(root, "Origin", list(contents.geom.lo()));
  const h5::Handle level = h5::group(root, "Level0");
  h5::attribute(level, "Spacing", list(contents.geom.cell_size()));
  std::vector<int> corners;
  for (const Box& box : boxes) {
    for (int axis = 0; axis < 3; ++axis) corners.insert(corners.end(), {box.lo()[axis], box.hi()[axis]});
  }
  h5::array(level, "AMRBox", {boxes.size(), 6}, corners);
  for (const char* name : {"CellData", "PointData", "FieldData"}) h5::group(level, name);

  // With the space set aside now, the ranks' writes change no metadata.
  const h5::Handle properties(H5Pcreate(H5P_DATASET_CREATE), "H5Pcreate");
  h5::check(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY), "H5Pset_alloc_time");
  h5::check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER), "H5Pset_fill_time");
  for (const std::string& name : contents.names) {
    h5::dataset(file, plot_data_path(name), H5T_NATIVE_DOUBLE,
                {static_cast<hsize_t>(contents.layout.boxes().num_cells())}, properties);
  }
}

void add_view(hid_t fields, const std::string& name, const PlotContents& contents,
              const std::vector<Box>& boxes) {
  const h5::Shape shape = slowest_first(contents.geom.domain().size());
  const h5::Handle whole = h5::space(shape);
  const h5::Handle stored = h5::space({static_cast<hsize_t>(contents.layout.boxes().num_cells())});
  const h5::Handle properties(H5Pcreate(H5P_DATASET_CREATE), "H5Pcreate");
  const double missing = std::numeric_limits<double>::quiet_NaN();
  h5::check(H5Pset_fill_value(properties, H5T_NATIVE_DOUBLE, &missing), "H5Pset_fill_value");
  std::string source;  // HDF5 reads this name as a format
  for (const char c : plot_data_path(name)) source.append(c == '%' ? 2 : 1, c);
  hsize_t start = 0;
  for (const Box& box : boxes) {
    h5::select(whole, slowest_first(box.lo()), slowest_first(box.size()));
    h5::select(stored, {start}, {static_cast<hsize_t>(box.num_points())});
    h5::check(H5Pset_virtual(properties, whole, ".", source.c_str(), stored), "H5Pset_virtual");
    start += box.num_points();
  }
  h5::dataset(fields, name, H5T_NATIVE_DOUBLE, shape, properties);
}

void add_yt_tree(hid_t file, const PlotContents& contents) {
  const Geometry& geom = contents.geom;
  const IntVect size = geom.domain().size();
  h5::group(file, "gridded_data_format");
  const h5::Handle parameters = h5::group(file, "simulation_parameters");
  h5::attribute(parameters, "dimensionality", 3);
  h5::attribute(parameters, "domain_dimensions", list(size));
  h5::attribute(parameters, "domain_left_edge", list(geom.lo()));
  h5::attribute(parameters, "domain_right_edge", list(geom.hi()));
  h5::attribute(parameters, "current_time", contents.time);
  h5::attribute(parameters, "refine_by", 2);
  h5::attribute(parameters, "field_ordering", 1);
  h5::attribute(parameters, "num_ghost_zones", 0);
  h5::attribute(parameters, "cosmological_simulation", 0);
  h5::attribute(parameters, "unique_identifier", cat("ashlar-step-", contents.step));
  std::vector<int> sides;
  for (int axis = 0; axis < 3; ++axis) sides.insert(sides.end(), 2, geom.is_periodic(axis) ? 0 : 2);
  h5::attribute(parameters, "boundary_conditions", sides);

  const h5::Handle types = h5::group(file, "field_types");
  for (const std::string& name : contents.names) h5::group(types, name);
  h5::array<std::int64_t>(file, "grid_level", {1}, {0});
  h5::array<std::int64_t>(file, "grid_left_index", {1, 3}, {0, 0, 0});
  h5::array<std::int64_t>(file, "grid_dimensions", {1, 3}, {size[0], size[1], size[2]});
  h5::array<std::int64_t>(file, "grid_parent_id", {1}, {-1});
  h5::array<std::int64_t>(file, "grid_particle_count", {1, 1}, {0});
  h5::check(
      H5Lcreate_hard(file, "fields", h5::group(file, "data"), "grid_0000000000", H5P_DEFAULT, H5P_DEFAULT),
      "H5Lcreate_hard");
}

void add_own_tree(hid_t file, const PlotContents& contents) {
  const Geometry& geom = contents.geom;
  const h5::Handle own = h5::group(file, "ashlar");
  h5::attribute(own, "format_version", format_version);
  h5::attribute(own, "version", ashlar_version);
  h5::attribute(own, "step", contents.step);
  h5::attribute(own, "time", contents.time);
  h5::attribute(own, "domain_lo", list(geom.domain().lo()));
  h5::attribute(own, "domain_hi", list(geom.domain().hi()));
  h5::attribute(own, "lo", list(geom.lo()));
  h5::attribute(own, "hi", list(geom.hi()));
  h5::attribute(own, "periodic", list(min(Periodicity(geom).period(), 1)));
  std::string names;
  for (const std::string& name : contents.names) names += name + '\n';
  for (const auto& [name, text] : {std::pair("names", names), std::pair("inputs", contents.options.inputs)}) {
    h5::write_dataset(own, name, h5::text_type(text, H5T_CSET_UTF8), {}, text.c_str());
  }
}

}  // namespace

std::string plot_data_path(const std::string& name) { return "/VTKHDF/Level0/CellData/" + name; }

void create_plot_skeleton(const std::string& path, const PlotContents& contents) {
  const h5::Handle access(H5Pcreate(H5P_FILE_ACCESS), "H5Pcreate");
  h5::check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110), "H5Pset_libver_bounds");
  h5::Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access), "H5Fcreate");
  const std::vector<Box> boxes = boxes_as_stored(contents);
  add_own_tree(file, contents);
  add_vtk_tree(file, contents, boxes);
  if (contents.options.views) {
    const h5::Handle fields = h5::group(file, "fields");
    for (const std::string& name : contents.names) add_view(fields, name, contents, boxes);
    add_yt_tree(file, contents);
  }
  file.close();
}

}  // namespace ashlar::detail
