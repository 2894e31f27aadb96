// Brings part of a field to the host.
#pragma once

#include <optional>

#include "ashlar/field/fab_array.hpp"
#include "ashlar/field/host_fab.hpp"

namespace ashlar {

/// What `gather` takes, and where to: `{.comps = 2, .root = 0}`.
struct GatherOptions {
  Components comps{};         ///< the first of them becomes component 0
  std::optional<int> root{};  ///< the one rank that gets the values, if not all; the others' result is empty
};

/// The valid points of `region`, each from its owner. A box of cells is first converted to the field's
/// centring. A point that no box holds is an Error. Collective, with the same arguments on every rank.
template <class T>
HostFab<T> gather(const FabArray<T>& field, const Box& region, const GatherOptions& options = {});

/// The same for the line along `axis` through the point `index`, from one end of the field's boxes to the
/// other.
template <class T>
HostFab<T> gather_line(const FabArray<T>& field, int axis, const IntVect& index,
                       const GatherOptions& options = {});

}  // namespace ashlar
