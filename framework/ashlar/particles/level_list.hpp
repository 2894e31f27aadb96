// A field on each of the particles' levels, however the caller holds them.
#pragma once

#include <vector>

#include "ashlar/amr/field_level.hpp"
#include "ashlar/particles/particle_store.hpp"

namespace ashlar::detail {

using LevelList = std::vector<const Storage<double>*>;

inline LevelList list_levels(const MultiFab& field) { return {&storage(field)}; }

inline LevelList list_levels(const std::vector<MultiFab>& fields) {
  LevelList list;
  for (const MultiFab& field : fields) list.push_back(&storage(field));
  return list;
}

inline LevelList list_levels(const std::vector<FieldLevel>& levels) {
  LevelList list;
  for (const FieldLevel& level : levels) list.push_back(&storage(level.field));
  return list;
}

template <class Fields>
concept OnLevels = requires(const Fields& fields) { list_levels(fields); };

/// An Error that names `caller` unless they are on the particles' layouts.
void require_on_levels(const ParticleStore& store, const LevelList& levels, const char* caller);

/// The view of the field for each home.
Buffer<Array4<const double>> views_by_home(const ParticleStore& store, const LevelList& levels);

}  // namespace ashlar::detail
