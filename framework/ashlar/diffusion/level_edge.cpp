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
    const double mean = harmonic_mean(k(low, axis * comp_step), k(high, axis * comp_step));
    account.of(piece)(cell) += dt * mean * (u(low) - u(high)) / cell_size[axis];
  }
};

/// Adds heat, per volume, to the cells of a level.
template <class Law>
struct HeatAdder {
  Law law;
  CellReader capacity;
  const Array4<double>* phi;
  const Array4<double>* capacities;

  struct OnBox {
    const HeatAdder& all;
    Array4<double> phi;
    Values capacities;

    KOKKOS_FORCEINLINE_FUNCTION double capacity_at(const IntVect& cell, double value) const {
      return all.law.now(cell, value, all.capacity(capacities(cell)));
    }
    KOKKOS_FORCEINLINE_FUNCTION void operator()(const IntVect& cell, int /*n*/, double heat) const {
      double& value = phi(cell);
      value = all.law.after(cell, value, heat, capacity_at(cell, value));
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION OnBox operator()(int local) const {
    return {*this, phi[local], capacities[local]};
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
  RealVect over_dx;
  double dt;

  // phi has a kink where two materials meet, and the flux has none. So each difference is turned into the
  // slope that its flux has in this cell's own material.
  KOKKOS_FORCEINLINE_FUNCTION double slope_along(int axis, const IntVect& cell,
                                                 const CoarseValues::OnPiece& coarse,
                                                 const CoarseValues::OnPiece& coarse_k) const {
    const IntVect step = IntVect::unit(axis);
    const auto own_part = [&](const IntVect& other) {
      const double k_other = coarse_k(other, axis * comp_step);
      return 2 * k_other / (k_other + coarse_k(cell, axis * comp_step) + zero_guard);
    };
    const double behind = coarse(cell, 0) - coarse(cell - step, 0);
    const double ahead = coarse(cell + step, 0) - coarse(cell, 0);
    if (!(behind * ahead > 0)) return 0;
    const double most = 2 * Kokkos::min(Kokkos::fabs(behind), Kokkos::fabs(ahead));
    return Kokkos::clamp(monotonised_central(behind * own_part(cell - step), ahead * own_part(cell + step)),
                         -most, most);
  }

  struct OnPiece {
    const AddFineHeat& all;
    LinkPiece piece;
    CoarseValues::OnPiece coarse, coarse_k;
    Values phi, conductivity;
    typename HeatAdder<Law>::OnBox add;
    Array4<double> account;

    // With the axis as a constant, the arrays that it indexes become registers.
    template <int Axis>
    KOKKOS_FORCEINLINE_FUNCTION void conduct(const IntVect& cell) const {
      constexpr int a = (Axis + 1) % 3;
      constexpr int b = (Axis + 2) % 3;
      const IntVect by = all.ratio;
      const int comp = Axis * all.comp_step;
      const double centre = coarse(cell, 0);
      const double k_coarse = coarse_k(cell, comp);
      const double slope_a = by[a] > 1 ? all.slope_along(a, cell, coarse, coarse_k) : 0;
      const double slope_b = by[b] > 1 ? all.slope_along(b, cell, coarse, coarse_k) : 0;
      const IntVect first = cells_facing(cell, 2 * Axis + piece.side % 2, by).lo();
      double inflow = 0;
      ASHLAR_DETAIL_NO_UNROLL
      for (int n = 0; n < by[b]; ++n) {
        ASHLAR_DETAIL_NO_UNROLL
        for (int m = 0; m < by[a]; ++m) {
          const IntVect fine = first + IntVect::unit(a) * m + IntVect::unit(b) * n;
          const double across =
              centre + (slope_a * offset_in_parent(m, 0, by[a]) + slope_b * offset_in_parent(n, 0, by[b]));
          const double k_fine = conductivity(fine, comp);
          const double conductance = 2 * (k_fine * k_coarse) / (k_coarse + by[Axis] * k_fine + zero_guard);
          const double heat = all.dt * all.over_dx[Axis] * conductance * (across - phi(fine));
          add(fine, 0, heat * all.over_dx[Axis]);
          inflow += heat;
        }
      }
      account(cell - piece.shift) -= outward_of_side(piece.side) * inflow / (by[a] * by[b]);
    }

    KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k) const {
      const int axis = axis_of_side(piece.side);
      axis == 0 ? conduct<0>({i, j, k}) : axis == 1 ? conduct<1>({i, j, k}) : conduct<2>({i, j, k});
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION OnPiece operator()(int id) const {
    const LinkPiece piece = pieces[id];
    const Values coarse_k = coarse_conductivity.of(piece);
    return {*this,
            piece,
            coarse_phi.of(piece),
            {coarse_k, coarse_k, 0, piece.shift},
            phi[piece.fine],
            conductivity[piece.fine],
            next(piece.fine),
            account.of(piece)};
  }
};

template <class Law>
struct KeepHeat {
  const LinkPiece* pieces;
  HeatAdder<Law> cells;
  IntVect ratio;
  bool joins;

  KOKKOS_FUNCTION void operator()(int id, const IntVect& parent) const {
    const typename HeatAdder<Law>::OnBox box = cells(pieces[id].fine);
    const Array4<double>& phi = box.phi;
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
        excess += cells.law.heat(child, mean - (joins ? tried : 0), to, box.capacity_at(child, to));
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
  const RealVect dx = fine.geometry().cell_size();
  fine.with_capacity_law(phi, [&]<class Law>(const Law& law) {
    const AddFineHeat<Law> body{link.pieces(),
                                coarse_phi.values(),
                                coarse_k.view,
                                storage(phi).table(),
                                storage(*k.cells()).table(),
                                k.comp_for(1),
                                adder_for(law, fine, next),
                                edge.by_fine(),
                                below.ratio,
                                {1 / dx[0], 1 / dx[1], 1 / dx[2]},
                                dt};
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
