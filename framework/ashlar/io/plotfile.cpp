#include "ashlar/io/plotfile.hpp"

#include <optional>

#include "ashlar/io/field_writer.hpp"
#include "ashlar/io/header_tree.hpp"
#include "ashlar/io/plot_skeleton.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar {

void write_plotfile(const std::string& path, const std::vector<NamedField>& fields, const Geometry& geom,
                    double time, std::int64_t step, const PlotOptions& options) {
  using namespace detail;
  const InPhase phase(Phase::output, "ashlar::write_plotfile");
  for (const NamedField& field : fields) {
    require(shape_of(field).layout == shape_of(fields[0]).layout, "cannot write ", path, ": field ",
            &field - fields.data(), " is on another layout than field 0");
  }
  const FileHeader header{geom, time, step, names_of(fields), options.inputs};
  const auto add_structure = [&](hid_t file) {
    add_plot_trees(file, header, shape_of(fields[0]).layout, options.views);
  };
  write_fields(path, fields, header, {/*exact=*/false, plot_data_path, add_structure, nullptr});
}

FileHeader read_plotfile(const std::string& path, MultiFab& field, const std::vector<std::string>& names,
                         const Geometry& geom) {
  using namespace detail;
  const InPhase phase(Phase::output, "ashlar::read_plotfile");
  require(std::ssize(names) == field.ncomp(), "read_plotfile: there are ", names.size(), " name(s) for ",
          field.ncomp(), " component(s)");
  std::optional<FileHeader> header;
  std::vector<StoredValues> stored;
  const auto check = [&](hid_t file) {
    require_same_grid(header.emplace(header_of(file)), geom);
    for (const std::string& name : names) {
      find_component(*header, name);
      require_readable(stored.emplace_back(plotted_values(file, name, geom)), storage(field), name);
    }
  };
  const auto read = [&](hid_t file) {
    for (int comp = 0; comp < field.ncomp(); ++comp) read_values(file, stored[comp], storage(field), comp);
  };
  // Neither communicates, so a rank that fails can wait for the others however long they take.
  succeed_together(field.layout().comm(), [&] { read_file(path, check); });
  succeed_together(field.layout().comm(), [&] { read_file(path, read); });
  return *header;
}

}  // namespace ashlar
