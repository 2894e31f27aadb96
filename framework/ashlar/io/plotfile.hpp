// Writes fields as HDF5 files that ParaView, yt and h5py open, and reads them back.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ashlar/core/first_members.hpp"
#include "ashlar/io/file_header.hpp"
#include "ashlar/io/named_field.hpp"
#include "ashlar/io/plot_list.hpp"

namespace ashlar {

/// What a component is physically: yt's name for it, and the powers of mass, length and time in its unit.
///
///     {"density", 1, -3, 0}                 {"momentum_density_x", 1, -2, -1}    {"velocity_x", 0, 1, -1}
///     {"total_energy_density", 1, -1, -2}   {"pressure", 1, -1, -2}
struct PlotQuantity {
  std::string name;  ///< empty if yt has none
  int mass = 0;
  int length = 0;
  int time = 0;
};

struct PlotOptions {
  /// Whether to add what yt and whole-array reads need. It is slow for tens of thousands of boxes.
  bool views = true;
  /// Text to keep in the file, such as `Inputs::resolved()`.
  std::string inputs{};
  /// The components to write, in this order. Empty is all. An unknown or repeated name is an InputError.
  std::vector<std::string> fields{};
  /// Text for readers, under `length`, `time`, `mass` or a component's name. Nothing is converted, any text
  /// will do, and other keys are passed over.
  std::map<std::string, std::string> units{};
  /// Whether face, edge and node values are also written as they are, beside their means at cell centres.
  bool staggered = false;
  /// By component, such as `{{"vx", {"velocity_x", 0, 1, -1}}}`. yt knows it by both names. Unless `units`
  /// has its unit, that follows from those of mass, length and time. Other keys are passed over.
  std::map<std::string, PlotQuantity> quantities{};
};

/// Writes the valid cells of the components of `fields`, which share a layout. Other centrings are averaged
/// to cell centres. Each rank writes its own boxes. The file appears whole, replacing any of that name, or
/// every rank throws.
void write_plotfile(const std::string& path, const std::vector<NamedField>& fields, const Geometry& geom,
                    double time, std::int64_t step, const PlotOptions& options = {});

template <class T>
void write_plotfile(const std::string& path, const FabArray<T>& field, const std::vector<std::string>& names,
                    const Geometry& geom, double time, std::int64_t step, const PlotOptions& options = {}) {
  write_plotfile(path, {NamedField(field, names)}, geom, time, step, options);
}

/// Sets the valid cells of each component of `field`, on any layout, from the file's component of that name.
/// Collective. Every rank throws an InputError if the file cannot be read, is for another grid, or lacks a
/// name or a cell.
FileHeader read_plotfile(const std::string& path, MultiFab& field, const std::vector<std::string>& names,
                         const Geometry& geom);

/// The same two for several levels. Those have the same names, and each lies on whole cells of the one
/// before, with one ratio, 2 or 4, on all axes that are not flat. Last levels that have no boxes are left
/// out. A file that is read may have more levels than these.
void write_plotfile(const std::string& path, std::vector<LevelFields> levels, double time, std::int64_t step,
                    const PlotOptions& options = {});
FileHeader read_plotfile(const std::string& path, const std::vector<LevelFields>& levels);

/// Reads no values, and is not collective.
std::vector<SavedLevel> levels_of_plotfile(const std::string& path);

/// Writes PREFIX_00100.hdf and the like, and keeps PREFIX.hdf.series, which gives ParaView their times. In
/// that list a plot replaces any of its step or time.
class PlotSeries {
 public:
  explicit PlotSeries(std::string prefix, PlotOptions options = {})
      : list_(std::move(prefix)), options_(std::move(options)) {}

  void write(const std::vector<NamedField>& fields, const Geometry& geom, double time, std::int64_t step);

  template <class T>
  void write(const FabArray<T>& field, const std::vector<std::string>& names, const Geometry& geom,
             double time, std::int64_t step) {
    write({NamedField(field, names)}, geom, time, step);
  }

  void write(const std::vector<LevelFields>& levels, double time, std::int64_t step);

  /// After a restart at `step`: keeps the plots up to it that the list on disk has, and returns how many
  /// those are. Collective.
  int resume(std::int64_t step, const Comm& comm);

 private:
  detail::PlotList list_;
  PlotOptions options_;
};

}  // namespace ashlar

ASHLAR_DETAIL_BIND_FIRST_MEMBERS(PlotOptions, self.views, self.inputs);
