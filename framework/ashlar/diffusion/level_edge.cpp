#include "ashlar/diffusion/level_edge.hpp"

#include "ashlar/amr/means.hpp"

namespace ashlar::detail::diffusion {

struct CountCoarseHeat {
  const LinkPiece* pieces;
  const Array4<double>* phi;
  const Array4<double>* conductivity;
  int comp_step;
  Patches account;
  RealVect cell_size;
  double dt;

  KOKKOS_FUNCTION void operator()(int id, const IntVect& index) const {
    const LinkPiece piece = pieces[id];
    const Values u = phi[piece.coarse];
    const Values k = conductivity[piece.coarse];
    const int axis = axis_of_side(piece.side);
    const IntVect cell = index - piece.shift;
    const IntVect low = outward_of_side(piece.side) < 0 ? cell : cell - IntVect::unit(axis);
    const IntVect high = low + IntVect::unit(axis);
    const double k_low = k(low, axis * comp_step);
    const double k_high = k(high, axis * comp_step);
    const double harmonic_mean = 2 * (k_low * k_high) / (k_low + k_high + zero_guard);
    account.of(piece)(cell) += dt * harmonic_mean * (u(low) - u(high)) / cell_size[axis];
  }
};

/// Adds heat, per volume, to the cells of a level.
template <class Law>
struct HeatAdder {
  Law law;
  CellReader capacity;
  const Array4<double>* phi;
  const Array4<double>* capacities;

  KOKKOS_FUNCTION void add(int local, const IntVect& cell, double heat) const {
    double& value = phi[local](cell);
    value = law.after(cell, value, heat, at(local, cell, value));
  }
  KOKKOS_FUNCTION double at(int local, const IntVect& cell, double value) const {
    return law.now(cell, value, capacity(Values(capacities[local])(cell)));
  }

  // For a reflux.
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int local) const {
    return
        [adder = this, local](const IntVect& cell, int /*n*/, double heat) { adder->add(local, cell, heat); };
  }
};

template <class Law>
struct AddFineHeat {
  const LinkPiece* pieces;
  CoarseValues coarse_phi;
  CoarseView coarse_conductivity;
  const Array4<double>* phi;
  const Array4<double>* conductivity;
  int comp_step;
  HeatAdder<Law> next;
  Patches account;
  IntVect ratio;
  RealVect cell_size;
  double dt;

  // phi has a kink where two materials meet, and the flux has none. So each difference is turned into the
  // slope that its flux has in this cell's own material.
  KOKKOS_FUNCTION double slope_along(int axis, const IntVect& cell, const CoarseValues::OnPiece& coarse,
                                     const CoarseValues::OnPiece& coarse_k) const {
    const IntVect step = IntVect::unit(axis);
    const auto own_part = [&](const IntVect& other) {
      const double k_other = coarse_k(other, axis * comp_step);
      return 2 * k_other / (k_other + coarse_k(cell, axis * comp_step) + zero_guard);
    };
    const double behind = coarse(cell, 0) - coarse(cell - step, 0);
    const double ahead = coarse(cell + step, 0) - coarse(cell, 0);
    const double most = 2 * Kokkos::min(Kokkos::fabs(behind), Kokkos::fabs(ahead));
    return Kokkos::clamp(monotonised_central(behind * own_part(cell - step), ahead * own_part(cell + step)),
                         -most, most);
  }

  KOKKOS_FUNCTION void operator()(int id, const IntVect& cell) const {
    const LinkPiece piece = pieces[id];
    const int axis = axis_of_side(piece.side);
    const CoarseValues::OnPiece coarse = coarse_phi.of(piece);
    const Values conductivities = coarse_conductivity.of(piece);
    const CoarseValues::OnPiece coarse_k{conductivities, conductivities, 0, piece.shift};
    const double centre = coarse(cell, 0);
    double slopes[3] = {};
    for (int along = 0; along < 3; ++along) {
      if (along == axis || ratio[along] == 1) continue;
      slopes[along] = slope_along(along, cell, coarse, coarse_k);
    }
    const double k_coarse = coarse_k(cell, axis * comp_step);
    const double inflow = mean_over(cells_facing(cell, piece.side, ratio), [&](const IntVect& fine) {
      double change = 0;
      for (int along = 0; along < 3; ++along)
        change += slopes[along] * offset_in_parent(fine[along], cell[along], ratio[along]);
      const double k_fine = Values(conductivity[piece.fine])(fine, axis * comp_step);
      const double conductance = 2 * (k_fine * k_coarse) / (k_coarse + ratio[axis] * k_fine + zero_guard);
      const double heat =
          dt * conductance * (centre + change - Values(phi[piece.fine])(fine)) / cell_size[axis];
      next.add(piece.fine, fine, heat / cell_size[axis]);
      return heat;
    });
    account.of(piece)(cell - piece.shift) -= outward_of_side(piece.side) * inflow;
  }
};

template <class Law>
struct KeepHeat {
  const LinkPiece* pieces;
  HeatAdder<Law> cells;
  IntVect ratio;
  bool joins;

  KOKKOS_FUNCTION void operator()(int id, const IntVect& parent) const {
    const int local = pieces[id].fine;
    const Array4<double> phi = cells.phi[local];
    const Box children = refine(Box(parent, parent), ratio);
    const double mean = mean_over(children, [&](const IntVect& child) { return phi(child); });
    double spread = 0;
    for_each_child(children, [&](const IntVect& child) {
      spread = Kokkos::max(spread, Kokkos::fabs(phi(child) - mean));
    });
    if (spread == 0) return;
    const double shift = root(spread, [&](double tried) {
      double excess = 0;
      for_each_child(children, [&](const IntVect& child) {
        const double to = phi(child) + (joins ? 0 : tried);
        excess += cells.law.heat(child, mean - (joins ? tried : 0), to, cells.at(local, child, to));
      });
      return excess;
    });
    for_each_child(children,
                   [&](const IntVect& child) { phi(child) = joins ? mean - shift : phi(child) + shift; });
  }

  template <class Visit>
  KOKKOS_FUNCTION static void for_each_child(const Box& children, const Visit& visit) {
    const IntVect size = children.size();
    for (int m = 0; m < size.product(); ++m)
      visit(children.lo() + IntVect(m % size[0], m / size[0] % size[1], m / size[0] / size[1]));
  }

  // Of a rising function, within `spread` of 0, by the Illinois method.
  template <class Rising>
  KOKKOS_FUNCTION static double root(double spread, const Rising& rising) {
    double ends[2] = {-spread, spread};
    double values[2] = {};
    double tried = 0;
    ASHLAR_DETAIL_NO_UNROLL
    for (int iteration = 0, last = -1; iteration < 60; ++iteration) {
      const double next = iteration < 2 ? ends[iteration]
                                        : ends[0] - values[0] * (ends[1] - ends[0]) / (values[1] - values[0]);
      if (iteration > 1 && !(next >= ends[0] && next <= ends[1])) return iteration == 2 ? 0 : tried;
      if (iteration > 2 && Kokkos::fabs(next - tried) <= 1e-13 * spread) return next;
      const double value = rising(tried = next);
      const int end = iteration < 2 ? iteration : value > 0 ? 1 : 0;
      if (iteration > 2 && end == last) values[1 - end] /= 2;
      ends[end] = tried;
      values[last = end] = value;
    }
    return tried;
  }
};

namespace {

template <class Law>
HeatAdder<Law> adder_for(const Law& law, const Conduction& conduction, const MultiFab& phi) {
  const CellValues& capacity = conduction.capacity();
  return {law, capacity.reader(), storage(phi).table(), storage(capacity.field_or(phi)).table()};
}

}  // namespace

void count_coarse_heat(EdgeFluxes& edge, const Conduction& conduction, const MultiFab& phi, double dt) {
  const Conductivity& k = conduction.conductivity();
  const CountCoarseHeat kernel{edge.link().pieces(),
                               storage(phi).table(),
                               storage(*k.cells()).table(),
                               k.comp_for(1),
                               edge.by_coarse(),
                               conduction.geometry().cell_size(),
                               dt};
  for_each_cell(edge.link().table(LevelLink::End::coarse), ByRegion<CountCoarseHeat>{kernel},
                "ashlar::coarse_heat", {});
}

// The sides take turns, since a cell at a corner has several.
void add_fine_heat(EdgeFluxes& edge, const Conduction& coarse, const FromBelow& below, const Conduction& fine,
                   const MultiFab& phi, MultiFab& next, double dt) {
  LevelLink& link = edge.link();
  const FetchedCoarse coarse_phi(link, below.coarse);
  const LevelLink::Fetched coarse_k = link.fetch(*coarse.conductivity().cells());
  const Conductivity& k = fine.conductivity();
  fine.with_capacity_law(phi, [&]<class Law>(const Law& law) {
    const ByRegion<AddFineHeat<Law>> body{{link.pieces(), coarse_phi.values(), coarse_k.view,
                                           storage(phi).table(), storage(*k.cells()).table(), k.comp_for(1),
                                           adder_for(law, fine, next), edge.by_fine(), below.ratio,
                                           fine.geometry().cell_size(), dt}};
    for (int side = 0; side < LevelLink::all_sides; ++side)
      for_each_cell(link.table(LevelLink::End::fine, side), body, "ashlar::fine_heat", {});
  });
}

void reflux_heat(EdgeFluxes& edge, const Conduction& conduction, MultiFab& phi) {
  conduction.with_capacity_law(phi, [&](const auto& law) { edge.reflux(adder_for(law, conduction, phi)); });
}

void keep_heat(Regrouping regrouping, LevelLink& link, const IntVect& ratio, const Conduction& conduction,
               MultiFab& phi) {
  conduction.with_capacity_law(phi, [&]<class Law>(const Law& law) {
    const KeepHeat<Law> kernel{link.pieces(), adder_for(law, conduction, phi), ratio,
                               regrouping == Regrouping::join};
    for_each_cell(link.table(LevelLink::End::fine), ByRegion<KeepHeat<Law>>{kernel}, "ashlar::keep_heat", {});
  });
}

}  // namespace ashlar::detail::diffusion
