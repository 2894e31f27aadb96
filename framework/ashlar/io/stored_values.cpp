#include "ashlar/io/stored_values.hpp"

namespace ashlar::detail {

std::int64_t StoredValues::num_points() const {
  std::int64_t points = 0;
  for (const Box& box : boxes) points += convert(box, type).num_points();
  return points;
}

std::vector<std::int64_t> starts_of(const BoxArray& boxes, IndexType type, const std::vector<int>& order) {
  std::vector<std::int64_t> starts(boxes.size());
  std::int64_t at = 0;
  for (const int b : order) starts[b] = std::exchange(at, at + convert(boxes[b], type).num_points());
  return starts;
}

std::int64_t cells_outside(const BoxArray& boxes, const Box& cells) {
  std::int64_t outside = cells.num_points();
  for (const int b : boxes.intersecting(cells)) outside -= intersect(cells, boxes[b]).num_points();
  return outside;
}

std::vector<SavedLevel> outline_of(const StoredLevels& levels) {
  std::vector<SavedLevel> outline;
  for (const auto& [geom, components] : levels) {
    outline.push_back({geom, {}});
    for (const StoredValues& stored : components) outline.back().boxes.emplace(stored.name, stored.boxes);
  }
  return outline;
}

}  // namespace ashlar::detail
