// Brings face, edge and node values to cell centres.
#pragma once

#include "ashlar/field/fab_array.hpp"

namespace ashlar {

/// Sets component `dst_comp` of `cells` to the mean of the 1, 2, 4 or 8 points of `src` round each cell.
/// The two share a layout. No ghosts are read.
template <class T>
void average_to_cells(MultiFab& cells, int dst_comp, const FabArray<T>& src, int src_comp = 0);

namespace detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION double mean_at_cell(const Array4<T>& u, int i, int j, int k, int n) {
  const IntVect nodal = u.box().type().nodal();
  const auto along_x = [&](int y, int z) {
    return nodal[0] != 0 ? 0.5 * u(i, y, z, n) + 0.5 * u(i + 1, y, z, n) : static_cast<double>(u(i, y, z, n));
  };
  const auto along_y = [&](int z) {
    return nodal[1] != 0 ? 0.5 * along_x(j, z) + 0.5 * along_x(j + 1, z) : along_x(j, z);
  };
  return nodal[2] != 0 ? 0.5 * along_y(k) + 0.5 * along_y(k + 1) : along_y(k);
}

}  // namespace detail
}  // namespace ashlar
