#include "ashlar/driver/refill.hpp"

#include "ashlar/field/wall_plan.hpp"

namespace ashlar::detail {

void refill_ghosts(const NamedField& state, const Geometry& geom, double time) {
  state.visit([&]<class T>(const FabArray<T>& saved) {
    if (saved.nghost() == 0) return;
    auto& field = const_cast<FabArray<T>&>(saved);
    const std::vector<LastFill> fills = storage(field).last_fills();
    // On any other centring a fill also sets the copies of shared points, so it is the app's to ask for.
    if (field.type() == IndexType::cell()) field.fill_boundary(geom);
    for (const LastFill& fill : fills) {
      field.fill_boundary(fill.geom,
                          {Components::range(fill.first_comp, fill.ncomp), fill.faces_only, fill.width});
      if (const auto plan = fill.plan.lock(); plan && !fill.walls.expired()) plan->fill(storage(field), time);
    }
  });
}

}  // namespace ashlar::detail
