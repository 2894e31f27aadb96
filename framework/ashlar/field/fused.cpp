#include "ashlar/field/fused.hpp"

#include "ashlar/mesh/cover.hpp"

namespace ashlar::detail {

const WorkTable& grown_table(const FieldShape& shape, const IntVect& width) {
  return *shape.cache().get<WorkTable>(cache_key("grown", shape.type, width), [&] {
    std::vector<Region> regions;
    regions.reserve(shape.num_local());
    for (int local = 0; local < shape.num_local(); ++local) {
      regions.push_back({grow(shape.validbox(local), width), local});
    }
    return std::make_shared<WorkTable>(regions);
  });
}

const WorkTable& owned_table(const FieldShape& shape, const Periodicity& periodicity) {
  const IntVect period = periodicity.period();
  require_one_period(shape.layout.boxes(), period, "the field");
  if (shape.type == IndexType::cell()) return grown_table(shape, 0);
  return *shape.cache().get<WorkTable>(cache_key("owned", shape.type, period), [&] {
    std::vector<Region> regions;
    for (int local = 0; local < shape.num_local(); ++local) {
      const int index = shape.layout.local_boxes()[local];
      for (const Box& piece : owned_points(shape.layout.boxes(), index, shape.type, period)) {
        regions.push_back({piece, local});
      }
    }
    return std::make_shared<WorkTable>(regions);
  });
}

}  // namespace ashlar::detail
