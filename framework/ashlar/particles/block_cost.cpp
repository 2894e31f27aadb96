// Counts the particles in each block that a regrid may choose.
#include <map>

#include "ashlar/kernel/index_loop.hpp"
#include "ashlar/particles/particle_store.hpp"
#include "ashlar/runtime/all_gather.hpp"

namespace ashlar::detail {
namespace {

constexpr const char* cost_label = "ashlar::count_particles";

// The blocks that lie over one home, and where their counts start.
struct HomeBlocks {
  Box blocks;
  std::int64_t first;
};

struct CountInBlocks {
  ParticleArrays arrays;
  const HomeBlocks* homes;
  CellMeasure measure;
  IntVect block;
  int* counts;

  KOKKOS_FUNCTION void operator()(int n) const {
    const HomeBlocks& home = homes[tag::owner(arrays.tags[n])];
    if (home.blocks.empty()) return;
    const IntVect index = coarsen(measure.cell_at(arrays.position(n)), block);
    Kokkos::atomic_inc(counts + home.first + place_in(home.blocks, index));
  }
};

struct BlockCount {
  std::array<int, 4> block;  // its level and its first cell
  int particles;
};

// A regrid adds one level at most, so particles on coarser levels than the one below are left out.
void add_counts(const ParticleStore& store, const AmrMesh& mesh, int level, std::vector<BlockCount>& all) {
  const Geometry& geom = mesh.geometry(level);
  const IntVect block = 1 + geom.reach(mesh.options().block - 1);
  std::vector<HomeBlocks> homes;
  std::int64_t nblocks = 0;
  for (const Home& home : store.mesh.homes()) {
    Box cells = home.level >= level - 1 ? home.box : Box();
    if (!cells.empty() && home.level < level) cells = refine(cells, mesh.ratio());
    for (int finer = home.level; finer > level; --finer) cells = coarsen(cells, mesh.ratio());
    homes.push_back({coarsen(cells, block), nblocks});
    nblocks += homes.back().blocks.num_points();
  }
  std::vector<int> counts(nblocks);
  const Buffer<int> counted(counts, cost_label);
  const Buffer<HomeBlocks> table(homes, cost_label);
  for_each_index(0, store.columns.size(),
                 CountInBlocks{store.arrays(), table.data(), measure_of(geom), block, counted.data()},
                 cost_label);
  copy_to_host(counts.data(), counted.data(), counts.size() * sizeof(int));
  const int* count = counts.data();
  for (const HomeBlocks& home : homes) {
    for_each_point(home.blocks, [&](const IntVect& index) {
      const IntVect cell = index * block;
      if (*count > 0) all.push_back({{level, cell[0], cell[1], cell[2]}, *count});
      ++count;
    });
  }
}

}  // namespace

BlockCost block_cost(const ParticleStore& store, const AmrMesh& mesh, double cells_per_particle) {
  require(cells_per_particle >= 0 && std::isfinite(cells_per_particle),
          "block_cost: a particle's cost must be finite and not negative, and is ", cells_per_particle);
  require(store.mesh.num_levels() == mesh.num_levels() && store.mesh.levels()[0].layout == mesh.layout(0),
          "block_cost: the particles are not on this mesh; call redistribute after each regrid");
  std::vector<BlockCount> own;
  for (int level = 1; level <= std::min(mesh.num_levels(), mesh.options().max_level); ++level)
    add_counts(store, mesh, level, own);
  const auto totals = std::make_shared<std::map<std::array<int, 4>, std::int64_t>>();
  for (const auto& [block, particles] : all_gather(store.mesh.comm(), own)) (*totals)[block] += particles;
  return [totals, cells_per_particle](int level, const Box& cells) {
    const auto found = totals->find({level, cells.lo()[0], cells.lo()[1], cells.lo()[2]});
    const std::int64_t particles = found == totals->end() ? 0 : found->second;
    return static_cast<double>(cells.num_points()) + cells_per_particle * static_cast<double>(particles);
  };
}

}  // namespace ashlar::detail
