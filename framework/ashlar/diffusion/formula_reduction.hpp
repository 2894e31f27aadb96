// Reduces an expression's values over the cells, with no field to hold them.
#pragma once

#include "ashlar/diffusion/source.hpp"
#include "ashlar/field/formula_rows.hpp"
#include "ashlar/field/fused.hpp"

namespace ashlar::detail::diffusion {

/// Where cells are sampled.
struct SamplePoints {
  Geometry geom;
  int scatter = 0;  ///< If above 0, each cell is sampled at a place of its own, which this chooses.

  KOKKOS_FORCEINLINE_FUNCTION RealVect operator()(const IntVect& cell) const {
    RealVect position = geom.position(cell);
    if (scatter == 0) return position;
    // The multiples of these numbers, modulo 1, fill a cube evenly.
    constexpr double strides[3] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    const double count = scatter + 257.0 * static_cast<double>(place_in(geom.domain(), cell) % 1000003);
    for (int axis = 0; axis < 3; ++axis) {
      const double turn = count * strides[axis] - Kokkos::floor(count * strides[axis]);
      if (!geom.is_flat(axis)) position[axis] += (2 * turn - 1) * near_the_face * geom.cell_size()[axis];
    }
    return position;
  }
};

/// The body of a reduction of `Term{}(value)`. A GPU thread takes a cell at a time, and a CPU thread a row.
template <class Term>
struct FormulaTerms {
  static constexpr bool gives_runs = true;

  Routine routine;
  SamplePoints points;
  const Array4<double>* phi;  // of each local box

  struct OnBox {
    const FormulaTerms& all;
    Array4<const double> phi;

    KOKKOS_FUNCTION auto operator()(int i, int j, int k) const {
      double registers[num_registers][1];
      registers[first_variable][0] = phi(i, j, k);
      return Term{}(all.routine.run(all.points({i, j, k}), registers));
    }
  };
  KOKKOS_FORCEINLINE_FUNCTION OnBox operator()(int local) const { return {*this, phi[local]}; }

  template <class Visit>
  void for_each_run(int local, const Box& piece, const Visit& visit) const {
    LaneMachine lanes(routine);
    const auto take_row = [&](const IntVect& start, int count, bool first_row) {
      const double* values = points.scatter > 0 ? run_scattered(lanes, start, count)
                                                : run_on_row(lanes, points.geom, {}, start, count, first_row);
      visit(0, count, [values](int n) { return Term{}(values[n]); });
    };
    for_each_row_of_lanes(lanes, piece, phi[local], routine.variables, take_row);
  }

  const double* run_scattered(LaneMachine& lanes, const IntVect& start, int count) const {
    for (int n = 0; n < count; ++n) {
      const RealVect position = points(start.with(0, start[0] + n));
      for (int axis = 0; axis < 3; ++axis) lanes.input(axis)[n] = position[axis];
    }
    return lanes.run(count);
  }
};

/// The ParallelReduce of `Term{}(value)` over phi's cells. The formula's only variable is phi. Collective.
template <class Op, class Term>
auto reduce_formula(const DeviceFormula& formula, double time, const MultiFab& phi,
                    const SamplePoints& points, const Label& label, const Cover& cover = {}) {
  const FormulaTerms<Term> terms{Access::data(formula).at(time), points, storage(phi).table()};
  require(terms.routine.variables <= 1, "Diffusion: an expression's only variable may be phi");
  begin_fused({&storage(phi)}, 0);
  const WorkTable& table = uncovered_table(storage(phi), cover);
  return join_ranks<Op>(std::tie(phi), reduce_locally<decltype(Term{}(0.0)), Op>(table.work(), terms, label));
}

}  // namespace ashlar::detail::diffusion
