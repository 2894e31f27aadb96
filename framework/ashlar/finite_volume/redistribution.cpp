#include "ashlar/finite_volume/redistribution.hpp"

#include <map>

#include "ashlar/field/sites.hpp"
#include "ashlar/runtime/all_gather.hpp"

// Such cells are few, so every rank works on all of them, on the host and in memory order.
namespace ashlar::detail {
namespace {

struct ListMarked {
  const Array4<int>* marks;
  IntVect* cells;
  int* count;
  int room;

  KOKKOS_FUNCTION void operator()(int local_box, const IntVect& index) const {
    if (marks[local_box](index) == unmarked) return;
    if (const int place = Kokkos::atomic_fetch_add(count, 1); place < room) cells[place] = index;
  }
};

std::vector<IntVect> inadmissible_cells(const MultiFab& state, const LawKernels& kernels,
                                        const FluxPass& pass) {
  auto marks = FabArray<int>::scratch(state.layout(), 1, 0);
  marks.set(unmarked);
  kernels.mark(pass, state, marks);
  const auto total = static_cast<int>(marks.sum());
  const Buffer<IntVect> cells(total, "ashlar::marked_cells");
  const Buffer<int> counter(std::vector{0}, "ashlar::marked_cells");
  for_each_cell(grown_table(storage(marks), 0),
                ByRegion<ListMarked>{{storage(marks).table(), cells.data(), counter.data(), total}},
                "ashlar::marked_cells", {});
  int count = 0;
  copy_to_host(&count, counter.data(), sizeof(int));
  std::vector<IntVect> own(count);
  if (count > 0) copy_to_host(own.data(), cells.data(), count * sizeof(IntVect));
  std::vector<IntVect> all = all_gather(state.layout().comm(), own);
  std::ranges::sort(all, precedes);
  return all;
}

// What has been done to a cell, and so to all over it: u becomes kept u + added.
struct Mixed {
  std::vector<double> state;
  std::vector<double> added;
  double kept = 1;
};

struct InMemoryOrder {
  bool operator()(const IntVect& a, const IntVect& b) const { return precedes(a, b); }
};
using MixedCells = std::map<IntVect, Mixed, InMemoryOrder>;

// Each once, in memory order.
std::vector<IntVect> cells_near(const IntVect& cell, int radius, const MultiFab& state,
                                const Geometry& geom) {
  const IntVect period = Periodicity(geom).period();
  std::vector<IntVect> cells;
  for_each_point(grow(Box(cell, cell), geom.reach(radius)), [&](const IntVect& index) {
    const Site site = owner_site(storage(state), index, period);
    if (site.box != Site::no_box) cells.push_back(site.index);
  });
  std::ranges::sort(cells, precedes);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return cells;
}

void read_states(MixedCells& cells, const MultiFab& state) {
  std::vector<Site> sites;
  for (const auto& entry : cells) sites.push_back(owner_site(storage(state), entry.first, 0));
  const int ncomp = state.ncomp();
  const std::vector<double> values = read_sites(storage(state), sites, Components::range(0, ncomp));
  const double* next = values.data();
  for (auto& entry : cells) {
    entry.second = {{next, next + ncomp}, std::vector(ncomp, 0.0)};
    next += ncomp;
  }
}

std::vector<double> towards(std::vector<double> state, const std::vector<double>& mean, double share) {
  for (std::size_t n = 0; n < state.size(); ++n) state[n] = (1 - share) * state[n] + share * mean[n];
  return state;
}

// Twice the least share that will do keeps the cell clear of a vacuum, where its waves would be fast.
void mix_round(const IntVect& cell, const std::vector<IntVect>& near, MixedCells& cells,
               const std::function<bool(const std::vector<double>&)>& admits) {
  const std::vector<double> own = cells.at(cell).state;
  if (admits(own)) return;
  std::vector<double> mean(own.size());
  for (std::size_t n = 0; n < mean.size(); ++n) {
    for (const IntVect& each : near) mean[n] += cells.at(each).state[n];
    mean[n] /= static_cast<double>(near.size());
  }
  if (!admits(mean)) return;
  double share = 0x1p-20;
  while (share < 1 && !admits(towards(own, mean, share / 2))) share *= 2;
  for (const IntVect& each : near) {
    Mixed& mixed = cells.at(each);
    mixed = {towards(mixed.state, mean, share), towards(mixed.added, mean, share), (1 - share) * mixed.kept};
  }
}

struct MixedRegion {
  int local_box;
  int first;  // of its numbers: `kept`, and then `added`
};

struct ApplyMixing {
  const Array4<double>* boxes;
  const MixedRegion* regions;
  const double* numbers;

  KOKKOS_FUNCTION void operator()(int id, const IntVect& index) const {
    const Array4<double> u = boxes[regions[id].local_box];
    const double* const own = numbers + regions[id].first;
    for (int n = 0; n < u.ncomp(); ++n) u(index, n) = own[0] * u(index, n) + own[1 + n];
  }
};

void apply_mixing(const MixedCells& cells, MultiFab& field, const IntVect& finer_by) {
  const Layout& layout = field.layout();
  std::vector<Region> regions;
  std::vector<MixedRegion> places;
  std::vector<double> numbers;
  for (const auto& [cell, mixed] : cells) {
    if (mixed.kept == 1) continue;
    const Box over = refine(Box(cell, cell), finer_by);
    for (const int box : layout.boxes().intersecting(over)) {
      if (layout.owners()[box] != layout.comm().rank()) continue;
      regions.push_back({intersect(over, layout.boxes()[box]), static_cast<int>(places.size())});
      places.push_back({static_cast<int>(std::ranges::lower_bound(layout.local_boxes(), box) -
                                         layout.local_boxes().begin()),
                        static_cast<int>(numbers.size())});
    }
    numbers.push_back(mixed.kept);
    numbers.insert(numbers.end(), mixed.added.begin(), mixed.added.end());
  }
  const Buffer<MixedRegion> places_there(places, "ashlar::mixing");
  const Buffer<double> numbers_there(numbers, "ashlar::mixing");
  begin_sweep(layout);
  for_each_cell(WorkTable(regions),
                ByRegion<ApplyMixing>{{storage(field).table(), places_there.data(), numbers_there.data()}},
                "ashlar::redistribute", {});
}

}  // namespace

void redistribute(const std::vector<MultiFab*>& levels, const IntVect& ratio, const LawKernels& kernels,
                  const FluxPass& pass) {
  const NoTraps no_traps;
  const MultiFab& state = *levels[0];
  const auto admits = [&](const std::vector<double>& conserved) { return kernels.admits(pass, conserved); };
  for (const int radius : {1, 2, 4, 8}) {
    const std::vector<IntVect> faulty = inadmissible_cells(state, kernels, pass);
    if (faulty.empty()) return;
    std::vector<std::vector<IntVect>> near;
    MixedCells cells;
    for (const IntVect& cell : faulty) {
      for (const IntVect& each : near.emplace_back(cells_near(cell, radius, state, pass.setting.geom)))
        cells[each];
    }
    read_states(cells, state);
    for (std::size_t n = 0; n < faulty.size(); ++n) mix_round(faulty[n], near[n], cells, admits);
    IntVect finer_by = 1;
    for (MultiFab* const field : levels)
      apply_mixing(cells, *field, std::exchange(finer_by, finer_by * ratio));
  }
}

}  // namespace ashlar::detail
