#include "ashlar/multigrid/edge.hpp"

#include "ashlar/amr/edge_fluxes.hpp"
#include "ashlar/amr/links.hpp"
#include "ashlar/core/double_double.hpp"

namespace ashlar::detail::multigrid {
namespace {

template <class T>
const Array4<T>* table_of(const FabArray<T>* field) {
  return field != nullptr ? storage(*field).table() : nullptr;
}

// A patch or a field has a low part if it has a second component.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble both_parts(const Array4<T>& values, const IntVect& cell) {
  return {values(cell), values.ncomp() > 1 ? values(cell, 1) : 0};
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void set_parts(const Array4<T>& values, const IntVect& cell,
                                           const DoubleDouble& value) {
  values(cell) = static_cast<T>(value.high);
  if (values.ncomp() > 1) values(cell, 1) = static_cast<T>(value.low);
}

// A kernel's way to Parts.
template <class T>
struct PartTables {
  const Array4<T>* high;
  const Array4<T>* low;

  explicit PartTables(const Parts<T>* parts)
      : high(parts != nullptr ? table_of(&parts->high) : nullptr),
        low(parts != nullptr ? table_of(parts->low) : nullptr) {}

  KOKKOS_FORCEINLINE_FUNCTION DoubleDouble at(int box, const IntVect& cell) const {
    return {Array4<const T>(high[box])(cell), low != nullptr ? Array4<const T>(low[box])(cell) : 0};
  }
};

template <class T>
struct TakeOutside {
  const LinkPiece* pieces;
  PartTables<T> coarse;
  Patches outside;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int id) const {
    return [piece = pieces[id], from = coarse, to = outside.of(pieces[id])](int i, int j, int k) {
      const IntVect cell = IntVect(i, j, k) - piece.shift;
      set_parts(to, cell, from.at(piece.coarse, cell));
    };
  }
};

struct ClearValues {
  double* values;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int /*j*/, int /*k*/) const { values[i] = 0; }
};

// A layer of a box, as seen from the coarse cells that face it.
template <class T>
struct Layer {
  T* origin;
  std::int64_t by_coarse_cell[3];
  std::int64_t along[2];
  std::int64_t outward;

  // It is `beyond` points past the fine cells that face the piece.
  KOKKOS_FORCEINLINE_FUNCTION Layer(const Array4<T>& box, const LinkPiece& piece, const IntVect& ratio,
                                    int beyond) {
    const int axis = axis_of_side(piece.side);
    const IntVect first =
        cells_facing(piece.cells.lo(), piece.side, ratio).lo() + IntVect::unit(axis) * beyond;
    origin = box.data() + place_in(box.box(), first);
    for (int n = 0; n < 3; ++n) by_coarse_cell[n] = ratio[n] * box.stride(n);
    along[0] = box.stride(axis == 0 ? 1 : 0);
    along[1] = box.stride(axis == 2 ? 1 : 2);
    outward = box.stride(axis) * outward_of_side(piece.side);
  }

  /// Point (m, n) of those that face the coarse cell at `offset` in the piece.
  KOKKOS_FORCEINLINE_FUNCTION T* at(const IntVect& offset, int m, int n) const {
    return origin +
           (offset[0] * by_coarse_cell[0] + offset[1] * by_coarse_cell[1] + offset[2] * by_coarse_cell[2]) +
           (m * along[0] + n * along[1]);
  }
};

// These ghosts follow no cell, so it works out of a checked build's sight. `Across` is the number of fine
// faces along each side of a coarse one, or 0 if that is known only as it runs.
template <class T, bool IsExtended, int Across>
struct SetEdgeGhosts {
  const LinkPiece* pieces;
  PartTables<T> fine;
  Conductances<T> conductances;
  Patches outside, inflow;
  IntVect ratio;

  struct OnPiece {
    Layer<T> high, low, faces;
    Array4<double> outside, inflow;
    double uniform;
    bool is_stored;
    IntVect first, shift;
    int across[2];
    double reach;  // of a ghost, as a part of the way to the coarse centre

    template <class Visit>
    KOKKOS_FORCEINLINE_FUNCTION void for_each_face(const IntVect& offset, const Visit& visit) const {
      for (int n = 0; n < (Across > 0 ? Across : across[1]); ++n) {
        for (int m = 0; m < (Across > 0 ? Across : across[0]); ++m)
          visit(high.at(offset, m, n), low.at(offset, m, n), is_stored ? *faces.at(offset, m, n) : uniform);
      }
    }

    KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k) const {
      const IntVect cell(i, j, k);
      const DoubleDouble beyond = both_parts(outside, cell - shift);
      double total = 0;
      DoubleDouble pull;
      for_each_face(cell - first, [&](const T* own, const T* own_low, double conductance) {
        total += conductance;
        if (IsExtended) {
          pull = pull + conductance * normalised(beyond - DoubleDouble{*own, *own_low});
        } else {
          pull.high += conductance * (beyond.high - *own);
        }
      });
      const double rise = total > 0 ? reach * to_double(pull) / total : 0;
      DoubleDouble sum;
      for_each_face(cell - first, [&](T* own, T* own_low, double conductance) {
        if (IsExtended) {
          const DoubleDouble ghost = normalised(DoubleDouble{*own, *own_low} + DoubleDouble{rise});
          own[high.outward] = static_cast<T>(ghost.high);
          own_low[low.outward] = static_cast<T>(ghost.low);
          sum = sum + two_product(conductance, rise);
        } else {
          const T ghost = *own + static_cast<T>(rise);
          sum.high += conductance * (ghost - *own);
          own[high.outward] = ghost;
        }
      });
      set_parts(inflow, cell - shift, sum);
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION OnPiece operator()(int id) const {
    const LinkPiece piece = pieces[id];
    const int axis = axis_of_side(piece.side);
    const bool is_stored = conductances.stored[axis] != nullptr;
    const Layer<T> high(fine.high[piece.fine], piece, ratio, 0);
    return {high,
            IsExtended ? Layer<T>(fine.low[piece.fine], piece, ratio, 0) : high,
            is_stored ? Layer<T>(conductances.stored[axis][piece.fine], piece, ratio, piece.side % 2) : high,
            outside.of(piece),
            inflow.of(piece),
            conductances.uniform[axis],
            is_stored,
            piece.cells.lo(),
            piece.shift,
            {ratio[axis == 0 ? 1 : 0], ratio[axis == 2 ? 1 : 2]},
            2.0 / (1 + ratio[axis])};
  }
};

// What the row of a coarse cell outside loses through its face on the edge.
template <class T>
struct RowLoss {
  PartTables<T> coarse;
  Conductances<T> conductances;
  double sign;

  explicit RowLoss(const CoarseRows<T>* rows)
      : coarse(rows != nullptr ? &rows->values : nullptr),
        conductances(rows != nullptr ? rows->conductances : Conductances<T>()),
        sign(rows != nullptr ? rows->sign : 0) {}

  KOKKOS_FORCEINLINE_FUNCTION DoubleDouble operator()(const LinkPiece& piece, const IntVect& cell) const {
    if (coarse.high == nullptr) return {};
    const int axis = axis_of_side(piece.side);
    const IntVect covered = cell - IntVect::unit(axis) * outward_of_side(piece.side);
    const Array4<T>* const stored = conductances.stored[axis];
    const double conductance = stored != nullptr ? Array4<const T>(stored[piece.coarse])(max(cell, covered))
                                                 : conductances.uniform[axis];
    return sign * conductance * normalised(coarse.at(piece.coarse, cell) - coarse.at(piece.coarse, covered));
  }
};

template <class T>
struct RefluxCell {
  const LinkPiece* pieces;
  const Array4<T>* sums;
  Patches inflow;
  double factor;
  RowLoss<T> row_loss;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int id) const {
    return [all = *this, piece = pieces[id], to = sums[pieces[id].coarse], in = inflow.of(pieces[id])](
               int i, int j, int k) {
      const IntVect cell = IntVect(i, j, k) - piece.shift;
      const DoubleDouble change = all.row_loss(piece, cell) - all.factor * both_parts(in, cell);
      set_parts(to, cell, normalised(both_parts(to, cell) + change));
    };
  }
};

template <class T>
struct KeepOrRestore {
  const LinkPiece* pieces;
  const Array4<T>* sums;
  Patches kept;
  bool restores;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int id) const {
    return [moved = pieces[id].shift, field = sums[pieces[id].coarse], patch = kept.of(pieces[id]),
            back = restores](int i, int j, int k) {
      const IntVect cell = IntVect(i, j, k) - moved;
      back ? set_parts(field, cell, both_parts(patch, cell))
           : set_parts(patch, cell, both_parts(field, cell));
    };
  }
};

template <class T>
struct MissingEnergy {
  const LinkPiece* pieces;
  Patches inflow;
  RowLoss<T> row_loss;

  KOKKOS_FUNCTION double operator()(int id, const IntVect& index) const {
    const LinkPiece piece = pieces[id];
    const IntVect cell = index - piece.shift;
    return row_loss.coarse.at(piece.coarse, cell).high *
           (inflow.of(piece)(cell) - row_loss(piece, cell).high);
  }
};

constexpr const char* edge_label = "ashlar::multigrid_edge";

}  // namespace

Edge::Edge(const LevelPair& levels, bool is_extended)
    : link_(link_beside(levels, 0)),
      comm_(levels.fine.comm()),
      ratio_(levels.ratio),
      outside_(link_->make_values(is_extended ? 2 : 1, /*only_travelling=*/false)),
      inflow_(link_->make_values(is_extended ? 2 : 1, /*only_travelling=*/false)),
      before_reflux_(link_->make_values(is_extended ? 2 : 1, /*only_travelling=*/false)) {
  require(outside_.buffer.size() <= std::numeric_limits<int>::max(),
          "a rank cannot hold over 2^31 fluxes on a level's edge; use more ranks");
  clear_outside();
}

template <class T>
void Edge::take_outside(const Parts<T>& coarse) {
  for_each_cell(link_->table(LevelLink::End::coarse),
                TakeOutside<T>{link_->pieces(), PartTables<T>(&coarse), outside_.patches}, edge_label, {});
  link_->send_to_fine(outside_);
}

void Edge::clear_outside() {
  for_box(Box(0, {static_cast<int>(outside_.buffer.size()) - 1, 0, 0}), ClearValues{outside_.buffer.data()},
          edge_label);
}

template <class T>
void Edge::set_ghosts(const Parts<T>& fine, const Conductances<T>& conductances) {
  const auto launch = [&]<bool IsExtended, int Across>() {
    for_each_cell(link_->table(LevelLink::End::fine),
                  SetEdgeGhosts<T, IsExtended, Across>{link_->pieces(), PartTables<T>(&fine), conductances,
                                                       outside_.patches, inflow_.patches, ratio_},
                  "ashlar::multigrid_edge_ghosts", {});
  };
  if constexpr (std::is_same_v<T, double>) {
    if (fine.low != nullptr) return launch.template operator()<true, 0>();
  }
  ratio_ == 2 ? launch.template operator()<false, 2>() : launch.template operator()<false, 0>();
}

// The sides take turns, since a cell at a corner has several.
template <class T>
void Edge::reflux(FabArray<T>& sums, double factor, const CoarseRows<T>* rows) {
  link_->send_to_coarse(inflow_);
  begin_sweep(sums.layout());
  for_each_cell(link_->table(LevelLink::End::coarse),
                KeepOrRestore<T>{link_->pieces(), table_of(&sums), before_reflux_.patches, false}, edge_label,
                {});
  const RefluxCell<T> body{link_->pieces(), table_of(&sums), inflow_.patches, factor, RowLoss<T>(rows)};
  for (int side = 0; side < LevelLink::all_sides; ++side)
    for_each_cell(link_->table(LevelLink::End::coarse, side), body, "ashlar::multigrid_reflux", {});
}

// Sides that share a cell write the same value to it.
template <class T>
void Edge::undo_reflux(FabArray<T>& sums) {
  begin_sweep(sums.layout());
  for_each_cell(link_->table(LevelLink::End::coarse),
                KeepOrRestore<T>{link_->pieces(), table_of(&sums), before_reflux_.patches, true}, edge_label,
                {});
}

template <class T>
double Edge::missing_energy(const CoarseRows<T>& rows) {
  link_->send_to_coarse(inflow_);
  const ByRegion<MissingEnergy<T>> body{{link_->pieces(), inflow_.patches, RowLoss<T>(&rows)}};
  const auto local =
      reduce_locally<double, Sum>(link_->table(LevelLink::End::coarse).work(), body, edge_label);
  return finish_reduction(comm_.all_reduce(local, Sum{}));
}

#define ASHLAR_DETAIL_EDGE(T)                                              \
  template void Edge::take_outside(const Parts<T>&);                       \
  template void Edge::set_ghosts(const Parts<T>&, const Conductances<T>&); \
  template void Edge::reflux(FabArray<T>&, double, const CoarseRows<T>*);  \
  template void Edge::undo_reflux(FabArray<T>&);                           \
  template double Edge::missing_energy(const CoarseRows<T>&);
ASHLAR_DETAIL_EDGE(float)
ASHLAR_DETAIL_EDGE(double)
#undef ASHLAR_DETAIL_EDGE

}  // namespace ashlar::detail::multigrid
