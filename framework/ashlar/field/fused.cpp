#include "ashlar/field/fused.hpp"

#include "ashlar/mesh/cover.hpp"

namespace ashlar::detail {

void begin_fused(std::initializer_list<const FieldShape*> fields, const IntVect& width) {
  const FieldShape& first = **fields.begin();
  for (const FieldShape* field : fields) {
    require(
        field->layout.matches(first.layout),
        "a fused launch's fields must share one layout, or have ones that coarsen or refine made from it; "
        "use copy_from first, from a field with cells of the same size");
    if (field->layout == first.layout) {
      const IntVect needed = width + max(first.type.nodal() - field->type.nodal(), 0);
      require(all_le(needed, field->nghost), "a fused launch over ", first.type, " needs ", needed,
              " ghost layers on ", field->type, ", and a field has ", field->nghost);
    } else {
      begin_sweep(field->layout);  // Only the kernel knows which of its points it needs.
    }
  }
  begin_sweep(first.layout);
}

const WorkTable& grown_table(const FieldShape& shape, const IntVect& width) {
  return cached_table(shape, cache_key("grown", shape.type, width),
                      [&](int local) { return std::array{grow(shape.validbox(local), width)}; });
}

const WorkTable& owned_table(const FieldShape& shape, const Periodicity& periodicity) {
  const IntVect period = periodicity.period();
  require_one_period(shape.layout.boxes(), period, "the field");
  if (shape.type == IndexType::cell()) return grown_table(shape, 0);
  return cached_table(shape, cache_key("owned", shape.type, period), [&](int local) {
    return owned_points(shape.layout.boxes(), shape.layout.local_boxes()[local], shape.type, period);
  });
}

}  // namespace ashlar::detail
