// Where a file keeps the values of each component of each level.
#pragma once

#include "ashlar/io/hdf5.hpp"
#include "ashlar/io/named_field.hpp"

namespace ashlar::detail {

struct StoredValues {
  std::string name;
  std::string dataset;
  hid_t number_type;
  BoxArray boxes;
  IndexType type;
  std::vector<std::int64_t> starts;  ///< of each box in the dataset
  std::uint64_t checksum = 0;        ///< in a checkpoint

  /// The points of all the boxes. A shared one counts for each.
  std::int64_t num_points() const {
    std::int64_t points = 0;
    for (const Box& box : boxes) points += convert(box, type).num_points();
    return points;
  }

  /// Where this rank's values begin, if they are written from `layout`.
  hsize_t start_of_rank(const Layout& layout) const {
    return layout.local_boxes().empty() ? 0 : starts[layout.local_boxes()[0]];
  }
};

/// Doubles on `boxes`, which follow each other in the dataset.
inline StoredValues packed_doubles(const std::string& name, const std::string& dataset,
                                   const BoxArray& boxes) {
  std::vector<std::int64_t> starts;
  std::int64_t at = 0;
  for (const Box& box : boxes) starts.push_back(std::exchange(at, at + box.num_points()));
  return {name, dataset, h5::type_of<double>(), boxes, IndexType::cell(), starts};
}

struct StoredLevel {
  Geometry geom;
  std::vector<StoredValues> components;
};

using StoredLevels = std::vector<StoredLevel>;

inline std::vector<SavedLevel> outline_of(const StoredLevels& levels) {
  std::vector<SavedLevel> outline;
  for (const auto& [geom, components] : levels) {
    outline.push_back({geom, {}});
    for (const StoredValues& stored : components) outline.back().boxes.emplace(stored.name, stored.boxes);
  }
  return outline;
}

}  // namespace ashlar::detail
