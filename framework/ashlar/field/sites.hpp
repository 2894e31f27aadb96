// Reads and writes a list of scattered points of a field, in one launch.
#pragma once

#include <span>
#include <vector>

#include "ashlar/field/storage.hpp"

namespace ashlar::detail {

/// A point or ghost of one of a layout's boxes.
struct Site {
  static constexpr int no_box = -1;

  int box = no_box;
  IntVect index;
};

/// Where the owner of point `index` holds it, as `owned_points` decides. It may be in no box.
Site owner_site(const FieldShape& shape, const IntVect& index, const IntVect& period);

/// The components `comps`, already `checked`, of each site in turn, on every rank. A site in no box gives
/// NaN, or an integer 0. Collective, and every rank gives the same sites.
template <class T>
std::vector<T> read_sites(const Storage<T>& field, std::span<const Site> sites, Components comps);

/// Stores those of `values`, in the same order, whose sites are on this rank.
template <class T>
void write_sites(const Storage<T>& field, std::span<const Site> sites, Components comps,
                 std::span<const T> values);

}  // namespace ashlar::detail
