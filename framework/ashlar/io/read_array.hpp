// Reads an array that another program wrote into a field.
#pragma once

#include <string>

#include "ashlar/expression/domain_array.hpp"
#include "ashlar/field/fab_array.hpp"

namespace ashlar {
namespace detail {

/// Opens a dataset on this rank alone, and keeps it open. An InputError unless it holds numbers.
StoredArray open_array(const std::string& path, const std::string& dataset);

/// For points of `type`. Its values need not be finite. Collective.
Formula array_formula(const std::string& path, const std::string& dataset, const Geometry& geom,
                      IndexType type, const Comm& comm);

}  // namespace detail

/// Sets the valid points of one component from an HDF5 dataset of numbers, indexed [k, j, i]. The array is
/// laid over the whole domain, and a point takes the element that holds it, so one with a value for each
/// point is copied exactly. It has 3 dimensions, or one for each axis that is not flat. Collective. An
/// InputError if it cannot be read, or if a point takes a value that is not finite.
template <class T>
void read_array(const std::string& path, const std::string& dataset, FabArray<T>& field, const Geometry& geom,
                int comp = 0) {
  field.set(detail::array_formula(path, dataset, geom, detail::storage(field).type, field.layout().comm()),
            geom, comp);
}

}  // namespace ashlar
