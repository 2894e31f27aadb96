#include "ashlar/particles/level_list.hpp"

namespace ashlar::detail {

void require_on_levels(const ParticleStore& store, const LevelList& levels, const char* caller) {
  require(
      std::ssize(levels) == store.mesh.num_levels(), caller, ": the field has ", levels.size(),
      " level(s) and the particles ", store.mesh.num_levels(),
      "; pass a list with a field for each of their levels. After a regrid of your own, call redistribute");
  for (int level = 0; level < std::ssize(levels); ++level) {
    require(levels[level]->layout == store.mesh.levels()[level].layout, caller, ": on level ", level,
            ", the field is not on the particles' layout; use redistribute, or copy_from");
  }
}

Buffer<Array4<const double>> views_by_home(const ParticleStore& store, const LevelList& levels) {
  require_on_levels(store, levels, "a kernel over particles");
  std::vector<Array4<const double>> views;
  views.reserve(store.mesh.no_home());
  for (const Storage<double>* field : levels) {
    begin_sweep(field->layout);
    for (int local = 0; local < field->num_local(); ++local) views.emplace_back(field->array(local));
  }
  return {views, "ashlar::particle_fields"};
}

}  // namespace ashlar::detail
