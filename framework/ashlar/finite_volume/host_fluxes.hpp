// A finite-volume stage on a CPU: a tile is swept a row at a time, with its states and fluxes kept in cache.
#pragma once

#include "ashlar/core/no_traps.hpp"
#include "ashlar/finite_volume/scheme.hpp"

namespace ashlar::detail {

/// The most cells in a tile along the first axis that is not flat, and in 3D along y.
inline constexpr int host_tile_length = 128;
inline constexpr int host_tile_rows = 16;

/// Doubles between the components of a row of scratch, and the rows that one thread needs.
inline constexpr int host_row_pitch = host_tile_length + 16;
inline constexpr int host_scratch_rows = 5 * host_tile_rows + 28;

/// Calls `cell(i)` for each i, in whole vectors. The last may overlap the one before, so a second call must
/// change nothing.
template <class Cell>
void for_whole_vectors(int first, int end, const Cell& cell) {
  constexpr int lanes = 8;
  if (checked_build || end - first < lanes) {
    for (int i = first; i < end; ++i) cell(i);
    return;
  }
  for (int next = first; next < end; next += lanes) {
    const int base = std::min(next, end - lanes);
    ASHLAR_DETAIL_VECTOR_LOOP
    for (int lane = 0; lane < lanes; ++lane) cell(base + lane);
  }
}

/// The loops over one row. Each is compiled once for all the kinds of tile that use it.
template <class Law>
struct HostRows {
  using Kernel = Scheme<Law>;
  using State = typename Kernel::State;
  static constexpr int ncomp = Law::ncomp;

  /// Rows of scratch, each by the address of its cell 0.
  struct Neighbours {
    const double *here, *behind[3], *ahead[3], *openness, *kept;
  };
  struct Faces {
    double *lo[3], *hi[3], *source;
  };

  const Kernel& shared;
  IntVect along;  // a step along the row
  int length;

  static State get(const double* row, int i) {
    return Kernel::each([&](int n) { return row[n * host_row_pitch + i]; });
  }

  static void put(double* row, int i, const State& state) {
    ASHLAR_DETAIL_UNROLL
    for (int n = 0; n < ncomp; ++n) row[n * host_row_pitch + i] = state[n];
  }

  // Calls `body(scheme, i, cell)`. The copies tell the compiler that no store changes what they hold.
  template <class Body>
  void sweep_row(const CellInField& first_cell, int first, int end, const Body& body) const {
    const Kernel scheme = shared;
    const IntVect step = along;
    const CellInField origin = first_cell;
    for_whole_vectors(first, end, [&](int i) {
      CellInField cell = origin;
      cell.values += i;
      cell.index = origin.index + step * i;
      body(scheme, i, cell);
    });
  }

  ASHLAR_DETAIL_ROW_LOOP void primitives(const CellInField& first, double* out) const {
    sweep_row(first, -2, length + 2, [out](const Kernel& scheme, int i, const CellInField& cell) {
      put(out, i, scheme.primitive(cell));
    });
  }

  template <unsigned Mask, bool Hancock>
  ASHLAR_DETAIL_ROW_LOOP void reconstruct(const CellInField& first, const Neighbours in,
                                          const Faces out) const {
    constexpr Axes axes = Axes::of(Mask);
    double across[3][2];
    for (int axis = 0; axis < 3; ++axis) {
      for (int side = 0; side < 2; ++side)
        across[axis][side] = shared.pass.walls.openness(axis, first.index[axis] + side);
    }
    sweep_row(first, -1, length + 1, [&](const Kernel& scheme, int i, const CellInField& cell) {
      const auto open = [&](int axis, int side) {
        return axis == axes.list[0] ? in.openness[i + side] : across[axis][side];
      };
      const State state = get(in.here, i);
      State slopes[3];
      slopes[axes.list[0]] = scheme.slope(get(in.here, i - 1), state, get(in.here, i + 1));
      ASHLAR_DETAIL_UNROLL
      for (int m = 1; m < axes.count; ++m)
        slopes[axes.list[m]] = scheme.slope(get(in.behind[m], i), state, get(in.ahead[m], i));
      const auto faces = scheme.template reconstruct<Hancock>(cell, state, slopes, axes.offset(1), open,
                                                              Hancock ? in.kept[i] : 1);
      ASHLAR_DETAIL_UNROLL
      for (int m = 0; m < axes.count; ++m) {
        put(out.lo[m], i, faces.lo[axes.list[m]]);
        put(out.hi[m], i, faces.hi[axes.list[m]]);
      }
      if constexpr (Kernel::has_source) put(out.source, i, faces.source);
    });
  }

  /// On the low faces of `count` cells.
  template <int Axis>
  ASHLAR_DETAIL_ROW_LOOP void fluxes(const CellInField& first, int count, const double* left,
                                     const double* right, double* out) const {
    sweep_row(first, 0, count, [=](const Kernel& scheme, int i, const CellInField& cell) {
      put(out, i, scheme.flux(Axis, get(left, i), get(right, i), cell));
    });
  }

  /// The rate of change by the source and the first two axes. `low` and `high` are the second's fluxes.
  template <bool HasSecond>
  ASHLAR_DETAIL_ROW_LOOP void add_gains(const CellInField& first, const Axes axes, const double* in_row,
                                        const double* low, const double* high, const double* source,
                                        double* out) const {
    const double over_dx[2] = {shared.pass.setting.over_dx[axes.list[0]],
                               shared.pass.setting.over_dx[axes.list[1]]};
    sweep_row(first, 0, length, [=](const Kernel& /*scheme*/, int i, const CellInField& /*cell*/) {
      State change = Kernel::gain(over_dx[0], get(in_row, i), get(in_row, i + 1));
      if constexpr (HasSecond)
        change = Kernel::sum(change, Kernel::gain(over_dx[1], get(low, i), get(high, i)));
      if constexpr (Kernel::has_source) change = Kernel::sum(change, get(source, i));
      put(out, i, change);
    });
  }

  /// Adds what the fluxes `low` and `high` across z bring, and stores the row. `rates` keep their maxima.
  template <bool Hancock, bool HasThird>
  ASHLAR_DETAIL_ROW_LOOP void update(const CellInField& first, const double* gains, const double* low,
                                     const double* high, const double* start, double* to,
                                     double* rates) const {
    sweep_row(first, 0, length, [=](const Kernel& scheme, int i, const CellInField& cell) {
      State change = get(gains, i);
      if constexpr (HasThird)
        change = Kernel::sum(change, Kernel::gain(scheme.pass.setting.over_dx[2], get(low, i), get(high, i)));
      const double rate = scheme.template update<Hancock>(cell, change, start + i, to + i);
      rates[i] = rate > rates[i] ? rate : rates[i];
    });
  }
};

/// i, j and k count from the tile's first cell, along the axes of `Mask` in turn.
template <class Law, unsigned Mask, bool Hancock>
class HostTile {
 public:
  HostTile(const Scheme<Law>& scheme, const WorkItem& item, double* scratch)
      : item_(item),
        size_(axes.lengths(item.size)),
        rows_{scheme, axes.offset({1, 0, 0}), size_[0]},
        first_(CellInField::at(scheme.pass.from[item.id], axes.offset(1), item.lo)),
        start_(CellInField::at(scheme.pass.start[item.id], axes.offset(1), item.lo).values),
        to_(scheme.pass.to[item.id].data() +
            (first_.values - Array4<const double>(scheme.pass.from[item.id]).data())),
        free_(scratch) {}

  /// Returns the greatest rate.
  double sweep() {
    const IntVect margin = axes.lengths(2) - 1;
    std::fill_n(rates_(0), size_[0], 0.0);
    std::fill_n(kept_(0) - 1, size_[0] + 2, 1.0);
    for (int i = -1; i <= size_[0] + 1; ++i)
      openness_(0)[i] = rows_.shared.pass.walls.openness(axes.list[0], first_.index[axes.list[0]] + i);
    if constexpr (axes.count == 1) {
      find_primitives(0, 0);
      take_row(0, 0);
    } else {
      // The primitives run one row ahead in 2D, and one plane ahead in 3D.
      for (int k = -2 * margin[2]; k < size_[2] + 2 * margin[2]; ++k) {
        const bool is_outer_plane = k < -1 || k > size_[2];
        for (int j = is_outer_plane ? 0 : -2; j < size_[1] + (is_outer_plane ? 0 : 2); ++j) {
          find_primitives(j, k);
          if (k >= 0 && j >= (is_3d ? -1 : 0)) take_row(is_3d ? j : j - 1, k - margin[2]);
        }
      }
    }
    return *std::max_element(rates_(0), rates_(0) + size_[0]);
  }

 private:
  static constexpr Axes axes = Axes::of(Mask);
  static constexpr bool is_3d = axes.count == 3;
  static constexpr int row_doubles = Law::ncomp * host_row_pitch;
  using Rows = HostRows<Law>;

  // The latest `count` rows of one kind, by a number that rises by one for each.
  struct Ring {
    double* first;
    int count;
    double* operator()(int number) const { return first + (number + 4 * count) % count * row_doubles; }
  };

  // Cell `aligned` of each row starts a cache line.
  Ring ring(int count, int aligned) {
    return {std::exchange(free_, free_ + count * row_doubles) + 8 - aligned, count};
  }

  CellInField cell(int j, int k) const { return first_.moved(axes.offset({0, j, k})); }
  double* primitives(int j, int k) const { return primitives_((is_3d ? k * (size_[1] + 4) : 0) + j); }
  int number(int j, int k) const { return k * size_[1] + j; }

  void find_primitives(int j, int k) const {
    const CellInField first = cell(j, k);
    if constexpr (axes.count > 1) {
      const double* const next = cell(j + 1, k).values;
      const double* const to = to_ + (cell(is_3d ? j + 1 : j - 1, is_3d ? k - 2 : 0).values - first_.values);
      for (int n = 0; n < Law::ncomp; ++n) {
        for (int i = -2; i < size_[0] + 9; i += 8) {
          __builtin_prefetch(next + n * first.comp_stride + i, 0, 2);
          __builtin_prefetch(to + n * first.comp_stride + i, 1, 2);
        }
      }
    }
    rows_.primitives(first, primitives(j, k));
  }

  const double* kept(const CellInField& first) const {
    const FluxWallView& walls = rows_.shared.pass.walls;
    const Box row(first.index - rows_.along, first.index + rows_.along * size_[0]);
    if (!Hancock || walls.unsplit.contains(row)) return kept_(0);
    double* const flags = kept_(1);
    std::fill_n(flags, size_[0], 1.0);
    const bool only_at_ends =
        walls.unsplit.contains(first.index + rows_.along * (size_[0] / 2)) && size_[0] > 2;
    for (int i = -1; i <= size_[0]; i = only_at_ends && i == 0 ? size_[0] - 1 : i + 1)
      flags[i] = walls.is_constant(item_.id, first.index + rows_.along * i) ? 0 : 1;
    return flags;
  }

  bool saves(int nth_axis, int side) const { return rows_.shared.pass.saves(item_, nth_axis, side); }

  // `count` fluxes from `from` on, each into the cell that is `offset` values from its own in the row.
  void save(const CellInField& first, std::int64_t offset, const double* fluxes, int from, int count) const {
    double* const to = to_ + (first.values - first_.values) + offset + from;
    for (int i = 0; i < count; ++i) {
      ASHLAR_DETAIL_UNROLL
      for (int n = 0; n < Law::ncomp; ++n)
        to[n * first.comp_stride + i] = fluxes[n * host_row_pitch + from + i];
    }
  }

  void save_edge_row(int nth_axis, int place, const CellInField& first, const double* fluxes) const {
    if (place == 0 && saves(nth_axis, 0))
      save(first, -first.strides[axes.list[nth_axis]], fluxes, 0, size_[0]);
    if (place == size_[nth_axis] && saves(nth_axis, 1)) save(first, 0, fluxes, 0, size_[0]);
  }

  // Reconstructs a row, finds the fluxes on its low faces, and finishes the row that they complete.
  void take_row(int j, int k) const {
    const bool has_j = j >= 0 && j < size_[1];
    const bool has_k = k >= 0 && k < size_[2];
    if (j > size_[1] || (!has_j && !has_k)) return;
    const CellInField first = cell(j, k);
    rows_.template reconstruct<Mask, Hancock>(
        first,
        {primitives(j, k),
         {nullptr, primitives(j - 1, k), primitives(j, k - 1)},
         {nullptr, primitives(j + 1, k), primitives(j, k + 1)},
         openness_(0),
         kept(first)},
        {{lo_(0), lo_(1), lo_(2)}, {hi_i_(0), hi_j_(j), has_j ? hi_k_(number(j, k)) : lo_(3)}, sources_(j)});
    if constexpr (is_3d) {
      if (has_j && k >= 0)
        rows_.template fluxes<2>(first, size_[0], hi_k_(number(j, k - 1)), lo_(2), flux_k_(number(j, k)));
      if (has_j) save_edge_row(2, k, first, flux_k_(number(j, k)));
      if (has_j && k >= 1) update(j, k - 1);
    }
    if (!has_k) return;
    if (has_j) rows_.template fluxes<axes.list[0]>(first, size_[0] + 1, hi_i_(0) - 1, lo_(0), flux_i_(j));
    if (has_j && saves(0, 0)) save(first, -1, flux_i_(j), 0, 1);
    if (has_j && saves(0, 1)) save(first, 0, flux_i_(j), size_[0], 1);
    if constexpr (axes.count > 1) {
      if (j >= 0) rows_.template fluxes<axes.list[1]>(first, size_[0], hi_j_(j - 1), lo_(1), flux_j_(j));
      save_edge_row(1, j, first, flux_j_(j));
      if (j < 1) return;
      --j;
    }
    rows_.template add_gains<(axes.count > 1)>(first, axes, flux_i_(j), flux_j_(j), flux_j_(j + 1),
                                               sources_(j), gains_(j));
    if constexpr (!is_3d) update(j, 0);
  }

  void update(int j, int k) const {
    const CellInField first = cell(j, k);
    const std::ptrdiff_t place = first.values - first_.values;
    rows_.template update<Hancock, is_3d>(first, gains_(j), flux_k_(number(j, k)), flux_k_(number(j, k + 1)),
                                          start_ + place, to_ + place, rates_(0));
  }

  WorkItem item_;
  IntVect size_;
  Rows rows_;
  CellInField first_;
  const double* start_;
  double* to_;
  double* free_;
  int plane_rows_ = is_3d ? size_[1] : 1;
  Ring primitives_ = ring(is_3d ? 2 * (size_[1] + 4) + 1 : 3, -1);
  Ring lo_ = ring(4, -1);  // for each axis, and a row for what is not wanted
  Ring hi_i_ = ring(1, -1);
  Ring hi_j_ = ring(2, -1);
  Ring hi_k_ = ring(plane_rows_ + 1, -1);
  Ring sources_ = ring(2, -1);
  Ring flux_i_ = ring(2, 0);
  Ring flux_j_ = ring(2, 0);
  Ring flux_k_ = ring(plane_rows_ + 1, 0);
  Ring gains_ = ring(plane_rows_, 0);
  Ring openness_ = ring(1, -1);
  Ring kept_ = ring(2, -1);  // all 1, and a row that meets a split or fixed wall
  Ring rates_ = ring(1, 0);
};

/// `scratch` has `host_scratch_rows` rows for each thread.
template <class Law, unsigned Mask, bool Hancock>
void sweep_host_tiles(const Scheme<Law>& scheme, double* scratch, const Label& label) {
  launch_shares(label, [&](int share) {
    const NoTraps no_traps;  // A state that is not finite is taken again, or reported.
    const TableWork& work = scheme.pass.work;
    double* const own = scratch + std::int64_t{share} * host_scratch_rows * Law::ncomp * host_row_pitch;
    for (int n = work.first_of_share[share]; n < work.first_of_share[share + 1]; ++n)
      scheme.pass.note_rate(HostTile<Law, Mask, Hancock>(scheme, work.item(n), own).sweep());
  });
}

}  // namespace ashlar::detail
