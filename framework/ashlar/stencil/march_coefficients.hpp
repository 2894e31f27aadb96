// The coefficients of a GPU pass. Each is loaded once, and stays in a register until the last step has used
// it.
#pragma once

#include "ashlar/stencil/march_planes.hpp"

namespace ashlar::detail {

template <MarchShape Shape>
class MarchCoefficients {
  static constexpr Span span = Shape.span;
  static constexpr int radius = Shape.stencil.radius;
  static constexpr int held = Shape.rows + 2 * Shape.halo();
  static constexpr int ncoef = std::max(Shape.stencil.ncoef, 1);  // An array cannot be empty.
  static constexpr int nface = std::max(Shape.stencil.nface, 1);
  static constexpr int lag = Shape.steps * radius;

 public:
  KOKKOS_FORCEINLINE_FUNCTION MarchCoefficients(const Pass& pass, const MarchPlace& place)
      : pass_(pass),
        cell_reader_(pass.coefficients[place.box], place),
        lane_reader_(pass.faces[0][place.box], place),
        row_reader_(pass.faces[turned(span, 1)][place.box], place),
        plane_reader_(pass.faces[turned(span, 2)][place.box], place) {}

  /// For the steps that plane `k` of the field allows. A cell's own coefficients are loaded a plane before
  /// they are needed, so that the steps hide the wait.
  KOKKOS_FORCEINLINE_FUNCTION void advance(int k) {
    if constexpr (Shape.stencil.ncoef > 0) cell_reader_.push(on_cells_, k);
    if constexpr (Shape.stencil.nface > 0) {
      lane_reader_.push(across_lanes_, k - radius + 1);
      if (span == Span::xyz) row_reader_.push(across_rows_, k - radius + 1);
      if (span == Span::xyz || pass_.varies[turned(span, 2)] != 0)
        plane_reader_.push(across_planes_, k - radius + 2);
    }
  }

  /// What one step's kernel reads, a row at a time.
  class OfStep {
   public:
    /// `step` counts from 1.
    KOKKOS_FORCEINLINE_FUNCTION OfStep(const MarchCoefficients& all, int step)
        : all_(all), plane_(lag - step * radius) {
      if constexpr (Shape.stencil.ncoef > 0) on_cells_.start(all.on_cells_, plane_ + radius);
    }

    /// Rows go in order. The result lasts until the next call.
    KOKKOS_FORCEINLINE_FUNCTION Surroundings round(int row, const IntVect& cell, double time) {
      if constexpr (Shape.stencil.ncoef > 0) on_cells_.reach_row(all_.on_cells_, plane_ + radius, row);
      ASHLAR_DETAIL_UNROLL
      for (int e = 0; e < 2 * Shape.stencil.nface; ++e) {
        const int n = e / 2;
        const int side = e % 2;
        on_faces_[0][n][side] = from_neighbour(all_.across_lanes_.planes[plane_][row][n], side);
        on_faces_[1][n][side] =
            span == Span::xyz ? all_.across_rows_.planes[plane_][(row + side) % held][n] : 0;
        on_faces_[2][n][side] = all_.across_planes_.planes[plane_ + side][row][n];
      }
      const auto pair = [&](int axis) { return FacesAcross{on_faces_[turned(span, axis)][0], 1, 2, false}; };
      return {on_cells_.at(row, 0), on_cells_.strides(), {pair(0), pair(1), pair(2)}, cell, time};
    }

   private:
    const MarchCoefficients& all_;
    int plane_;
    Neighbours<span, radius, held, ncoef> on_cells_;
    double on_faces_[3][nface][2];  // by the march's axes
  };

 private:
  const Pass& pass_;
  PlaneReader<span> cell_reader_, lane_reader_, row_reader_, plane_reader_;
  PlaneQueue<lag + radius + 1, held, ncoef> on_cells_;
  PlaneQueue<lag - radius + 2, held, nface> across_lanes_, across_rows_;
  PlaneQueue<lag - radius + 3, held, nface> across_planes_;
};

}  // namespace ashlar::detail
