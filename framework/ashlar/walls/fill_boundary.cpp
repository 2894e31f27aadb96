// FabArray's members that fill the ghosts beyond walls too.
#include "ashlar/field/pending_fill.hpp"
#include "ashlar/walls/wall_plan.hpp"

namespace ashlar {

template <class T>
PendingFill<T> FabArray<T>::start_fill_boundary(const Walls& walls, double time, const FillOptions& options) {
  const auto plan = detail::WallPlan::get(*data(), walls, options);
  const auto [first, count] = data_->checked(options.comps, "fill_boundary");
  data_->note_fill(
      {walls.geometry(), first, count, options.faces_only, options.width, detail::Access::data(walls)});
  return {data_, walls.geometry(), options,
          [plan, time](const detail::Storage<T>& field) { plan->fill(field, time); }};
}

template <class T>
void FabArray<T>::fill_boundary(const Walls& walls, double time, const FillOptions& options) {
  start_fill_boundary(walls, time, options).finish();
}

#define ASHLAR_INSTANTIATE(T)                                                                         \
  template PendingFill<T> FabArray<T>::start_fill_boundary(const Walls&, double, const FillOptions&); \
  template void FabArray<T>::fill_boundary(const Walls&, double, const FillOptions&);
ASHLAR_DETAIL_FOR_FIELD_TYPES(ASHLAR_INSTANTIATE)
#undef ASHLAR_INSTANTIATE

}  // namespace ashlar
