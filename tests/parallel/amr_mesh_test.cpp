// Which cells a regrid gives each level, against brute force, and how it shares them among the ranks.
#include <set>

#include "support/fields.hpp"

namespace ashlar::test::amr_mesh {
namespace {

using detail::precedes;
using Blocks = std::set<IntVect, decltype(&precedes)>;

// A cell of the finest domain. The levels below `depth` tag the cell that it lies in.
struct Spot {
  IntVect cell;
  int depth;
};

struct Problem {
  AmrOptions options;
  Geometry geom;

  AmrMesh mesh(const IntVect& box_size = 5) const { return {geom, chopped(geom, box_size), options}; }
};

Problem random_problem(Random& random) {
  AmrOptions options{.max_level = 4, .ratio = random.coin() ? 2 : 4, .buffer = random.between(0, 3)};
  options.block = options.ratio * random.between(1, options.ratio == 2 ? 3 : 2);
  options.nghost = random.between(1, std::min(options.block, 4));
  const int footprint = options.block / options.ratio;
  const IntVect lo = random.vect(-2, 2) * footprint;
  IntVect size = random.vect(2, 5) * footprint;
  for (int flat = random.between(0, 2); flat > 0; --flat) size[random.between(0, 2)] = 1;
  return {options,
          {Box(lo, lo + size - 1), {0, 0, 0}, {1, 1, 1}, {random.coin(), random.coin(), random.coin()}}};
}

// Many are at the ends of an axis.
std::vector<Spot> random_spots(Random& random, const AmrMesh& mesh, int count) {
  const int finest = mesh.options().max_level;
  const Box domain = mesh.geometry(finest).domain();
  std::vector<Spot> spots(count);
  for (Spot& spot : spots) {
    spot.depth = &spot == &spots[0] ? finest : random.between(1, finest);
    for (int axis = 0; axis < 3; ++axis) {
      const int lo = domain.lo()[axis], hi = domain.hi()[axis];
      spot.cell[axis] = random.between(0, 2) > 0 ? random.between(lo, hi) : random.coin() ? lo : hi;
    }
  }
  return spots;
}

bool has_cell(const AmrMesh& mesh, int level, const IntVect& cell) {
  return !mesh.layout(level).boxes().intersecting(Box(cell, cell)).empty();
}

std::vector<IntVect> tagged_cells(const AmrMesh& mesh, int level, const std::vector<Spot>& spots) {
  std::vector<IntVect> cells;
  for (auto [cell, depth] : spots) {
    for (int finer = mesh.options().max_level; finer > level; --finer) cell = coarsen(cell, mesh.ratio());
    if (level < depth && has_cell(mesh, level, cell)) cells.push_back(cell);
  }
  return cells;
}

bool regrid(AmrMesh& mesh, int base, const std::vector<Spot>& spots) {
  return mesh.regrid(base, [&](int level, FabArray<int>& tags) {
    const std::vector<IntVect> cells = tagged_cells(mesh, level, spots);
    assign_valid(tags, [&](const IntVect& p, int) { return -3 * std::ranges::count(cells, p); });
  });
}

void refine_fully(AmrMesh& mesh, const std::vector<Spot>& spots) {
  for (int level = 0; level < mesh.options().max_level; ++level) regrid(mesh, 0, spots);
}

IntVect block_size(const AmrMesh& mesh) { return 1 + mesh.geometry(0).reach(mesh.options().block - 1); }

// The blocks of `level` that hold any of `cells`, or their periodic images.
Blocks blocks_holding(const AmrMesh& mesh, int level, const Box& cells) {
  const Geometry& geom = mesh.geometry(level);
  const IntVect size = block_size(mesh);
  Blocks blocks(precedes);
  for_each_point(coarsen(cells, size), [&](const IntVect& block) {
    const IntVect corner = wrapped(block * size, geom);
    if (geom.domain().contains(corner)) blocks.insert(coarsen(corner, size));
  });
  return blocks;
}

// The blocks of the level below that hold the parents of a block's ghosts, and those parents' neighbours.
Blocks support(const AmrMesh& mesh, int level, const IntVect& block) {
  const Geometry& geom = mesh.geometry(0);
  const Box cells = grow(refine(Box(block, block), block_size(mesh)), geom.reach(mesh.options().nghost));
  return blocks_holding(mesh, level - 1, grow(coarsen(cells, mesh.ratio()), geom.reach(1)));
}

// A set for each level up to max_level, of which the first is empty.
std::vector<Blocks> blocks_of(const AmrMesh& mesh) {
  std::vector<Blocks> all(mesh.options().max_level + 1, Blocks(precedes));
  for (int level = 1; level < mesh.num_levels(); ++level) {
    const BoxArray& boxes = mesh.layout(level).boxes();
    for (const Box& box : boxes) {
      EXPECT_TRUE(mesh.geometry(level).domain().contains(box)) << box;
      all[level].merge(blocks_holding(mesh, level, box));
    }
    EXPECT_GT(boxes.size(), 0);
    EXPECT_EQ(boxes.num_cells(), std::ssize(all[level]) * block_size(mesh).product()) << "part of a block";
  }
  return all;
}

// The fewest blocks that cover the buffered tags and nest, less those that the level `base` cannot hold.
std::vector<Blocks> expected_blocks(const AmrMesh& mesh, int base, const std::vector<Spot>& spots) {
  std::vector<Blocks> all = blocks_of(mesh);
  const int finest = mesh.options().max_level;
  const IntVect buffer = mesh.geometry(0).reach(mesh.options().buffer);
  for (int level = finest; level > base; --level) {
    all[level].clear();
    if (level > mesh.num_levels()) continue;
    for (const IntVect& cell : tagged_cells(mesh, level - 1, spots))
      all[level].merge(blocks_holding(mesh, level, refine(grow(Box(cell, cell), buffer), mesh.ratio())));
    if (level == finest) continue;
    for (const IntVect& block : all[level + 1]) all[level].merge(support(mesh, level + 1, block));
  }
  for (int level = base + 1; base > 0 && level <= finest; ++level) {
    std::erase_if(all[level], [&](const IntVect& block) {
      return !std::ranges::includes(all[level - 1], support(mesh, level, block), precedes);
    });
  }
  return all;
}

// Cell by cell, with no use of blocks.
bool nests(const AmrMesh& mesh, int level) {
  const Geometry& below = mesh.geometry(level - 1);
  bool holds = true;
  for (const Box& box : mesh.layout(level).boxes()) {
    const Box parents = coarsen(grow(box, below.reach(mesh.options().nghost)), mesh.ratio());
    for_each_point(grow(parents, below.reach(1)), [&](const IntVect& p) {
      const IntVect cell = wrapped(p, below);
      holds = holds && (!below.domain().contains(cell) || has_cell(mesh, level - 1, cell));
    });
  }
  return holds;
}

void tag_all(int /*level*/, FabArray<int>& tags) { tags.set(1); }

}  // namespace

TEST(AmrMesh, HasTheFewestBlocksThatCoverTheTagsAndNest) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    AmrMesh mesh = random_problem(random).mesh();
    std::vector<Spot> spots = random_spots(random, mesh, 3);
    for (int round = 0; round < 6; ++round) {
      if (round >= 4) spots[round - 4] = random_spots(random, mesh, 1)[0];
      const std::vector<Blocks> before = blocks_of(mesh);
      const std::vector<Blocks> expected = expected_blocks(mesh, 0, spots);
      EXPECT_EQ(regrid(mesh, 0, spots), expected != before);
      EXPECT_EQ(blocks_of(mesh), expected);
      if (round != 3) continue;
      ASSERT_EQ(mesh.num_levels(), 5);
      for (int level = 1; level < 5; ++level) EXPECT_TRUE(nests(mesh, level)) << level;
    }
    EXPECT_TRUE(regrid(mesh, 0, {}));
    EXPECT_EQ(mesh.num_levels(), 1);
  }
}

TEST(AmrMesh, RegridsAboveABaseWithinThatLevel) {
  for (unsigned seed = 100; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    AmrMesh mesh = random_problem(random).mesh();
    std::vector<Spot> spots = random_spots(random, mesh, 2);
    refine_fully(mesh, spots);
    const int base = random.between(1, 3);
    const Layout kept = mesh.layout(base);
    for (Spot& spot : spots) {
      IntVect move = random.vect(-5, 5) * mesh.geometry(0).reach(1);
      for (int level = base; level < 4; ++level) move = move * mesh.ratio();
      spot.cell = wrapped(spot.cell + move, mesh.geometry(4));
    }
    for (int round = 0; round < 2; ++round) {
      const std::vector<Blocks> expected = expected_blocks(mesh, base, spots);
      regrid(mesh, base, spots);
      EXPECT_EQ(blocks_of(mesh), expected);
    }
    EXPECT_TRUE(mesh.layout(base) == kept);
    for (int level = base + 1; level < mesh.num_levels(); ++level) EXPECT_TRUE(nests(mesh, level)) << level;
  }
}

TEST(AmrMesh, HasTheSameCellsForAnyBoxesWeightsAndCosts) {
  for (unsigned seed = 200; seed < 210; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Problem problem = random_problem(random);
    problem.options.max_level = 3;
    AmrMesh plain = problem.mesh(64);
    const std::vector<Spot> spots = random_spots(random, plain, 2);
    refine_fully(plain, spots);

    AmrOptions& options = problem.options;
    options.max_grid_size = random.vect(options.ratio, 12);
    for (int rank = 0; rank < world().size(); ++rank)
      options.rank_weights.push_back(rank == 1 ? 0 : 1 + rank);
    options.cost = [](int level, const Box& cells) { return 1.0 + level + std::abs(cells.lo()[0]); };
    AmrMesh other(problem.geom, random_layout(random, problem.geom.domain(), 8), options);
    refine_fully(other, spots);
    EXPECT_EQ(blocks_of(other), blocks_of(plain));
    for (int level = 1; level < other.num_levels(); ++level) {
      EXPECT_TRUE(other.layout(level).owners().boxes_of(1).empty());
      for (const Box& box : other.layout(level).boxes())
        EXPECT_TRUE(all_le(box.size(), options.max_grid_size)) << box;
    }
  }
}

TEST(AmrMesh, SharesCostsInProportionToTheWeights) {
  const Geometry geom = unit_cube(16);
  constexpr double dearest = 10;
  const auto cost = [](int, const Box& cells) { return cells.lo()[1] + cells.lo()[2] < 16 ? dearest : 1; };
  AmrOptions options{.max_level = 1, .block = 4, .cost = cost};
  const int ranks = world().size();
  for (int rank = 0; rank < ranks; ++rank) options.rank_weights.push_back(1 + rank);
  AmrMesh mesh(geom, chopped(geom, 8), options);
  mesh.regrid(0, tag_all);

  const Layout& layout = mesh.layout(1);
  std::vector<double> loads(ranks);
  double total = 0;
  for (int box = 0; box < layout.boxes().size(); ++box) {
    for_each_point(coarsen(layout.boxes()[box], 4), [&](const IntVect& block) {
      const double own = cost(1, refine(Box(block, block), 4));
      loads[layout.owners()[box]] += own;
      total += own;
    });
  }
  for (int rank = 0; rank < ranks; ++rank)
    EXPECT_NEAR(loads[rank], total * (1 + rank) / (ranks * (ranks + 1) / 2.0), 2 * dearest);
  if (ranks == 1) {
    EXPECT_EQ(layout.boxes().size(), 1);
  }
}

TEST(AmrMesh, RebalancesOnlyWhenThatPays) {
  const Geometry geom = unit_cube(16);
  double dearest = 1;
  const auto cost = [&](int, const Box& cells) { return cells.lo()[2] < 8 ? dearest : 1; };
  const AmrOptions options{.max_level = 1, .block = 4, .max_grid_size = 6, .cost = cost};
  AmrMesh mesh(geom, chopped(geom, 8), options);
  mesh.regrid(0, tag_all);
  const Layout first = mesh.layout(1);
  dearest = 1.1;
  EXPECT_FALSE(mesh.rebalance());
  dearest = 10;
  EXPECT_FALSE(mesh.regrid(0, tag_all));
  EXPECT_TRUE(mesh.layout(1) == first);

  EXPECT_EQ(mesh.rebalance(), world().size() > 1);
  AmrMesh fresh(geom, chopped(geom, 8), options);
  fresh.regrid(0, tag_all);
  EXPECT_TRUE(mesh.layout(1) == fresh.layout(1));
  EXPECT_FALSE(mesh.rebalance());
}

TEST(AmrMesh, KeepsTheLayoutOfALevelWhoseBlocksAreTheSame) {
  const Geometry geom = unit_cube(16);
  AmrMesh mesh(geom, chopped(geom, 8), {.max_level = 2, .buffer = 0});
  refine_fully(mesh, {{26, 2}});
  const Layout first = mesh.layout(1), second = mesh.layout(2);
  // Copies of one Layout share their boxes, and their cached plans with them.
  EXPECT_FALSE(regrid(mesh, 0, {{29, 2}}));
  EXPECT_EQ(&mesh.layout(1).boxes(), &first.boxes());
  EXPECT_EQ(&mesh.layout(2).boxes(), &second.boxes());
  EXPECT_TRUE(regrid(mesh, 1, {}));
  EXPECT_EQ(mesh.num_levels(), 2);
  EXPECT_EQ(&mesh.layout(1).boxes(), &first.boxes());
}

TEST(AmrMesh, RefusesOptionsThatCannotNest) {
  const auto refused = [](const std::string& words, const AmrOptions& options, const IntVect& cells = 12) {
    const Geometry geom = unit_cube(cells);
    const auto make = [&] { const AmrMesh mesh(geom, chopped(geom, 8), options); };
    EXPECT_THROW(make(), InputError) << words;
    EXPECT_TRUE(fails_with(words, make));
  };
  refused("max_level: must not be negative", {.max_level = -1});
  refused("ratio: must be 2 or 4, and is 3", {.max_level = 1, .ratio = 3});
  refused("block: must be a multiple of the ratio, 4", {.max_level = 1, .ratio = 4, .block = 6});
  refused("cannot nest the 3 ghost layers; use 4 or more", {.max_level = 1, .block = 2, .nghost = 3});
  refused("24 cells that level 1 has along x; use a block of 12", {.max_level = 1, .block = 16});
  refused("along z", {.max_level = 1}, {12, 1, 6});
  refused("buffer: must be from 0", {.max_level = 1, .buffer = -1});
  refused("nghost: must be 1 or more", {.max_level = 1, .nghost = 0});
  refused("max_grid_size: must be 1 or more", {.max_level = 1, .max_grid_size = 0});
  refused("one cell cannot be refined", {.max_level = 1}, 1);
  refused("2^30 cells", {.max_level = 30}, {12, 1, 1});
  refused("2^62 cells", {.max_level = 20});
}

TEST(AmrMesh, NamesEachMisuse) {
  const Geometry geom = unit_cube(16, false);
  const Layout layout = chopped(geom, 8);
  EXPECT_TRUE(fails_with("must cover the domain", [&] { AmrMesh(geom, chopped(unit_cube(8), 8), {}); }));
  EXPECT_TRUE(fails_with("a value for each rank", [&] {
    AmrMesh(geom, layout, {.rank_weights = std::vector<double>(world().size() + 1, 1)});
  }));
  EXPECT_TRUE(fails_with("finite and above 0", [&] {
    AmrMesh(geom, layout, {.max_level = 1, .cost = [](int, const Box&) { return -1.0; }}).regrid(0, tag_all);
  }));

  AmrMesh mesh(geom, layout, {.max_level = 2});
  EXPECT_TRUE(fails_with("no level 1; the finest is 0", [&] { mesh.layout(1); }));
  EXPECT_TRUE(fails_with("no level 1; the finest is 0", [&] { mesh.regrid(1, tag_all); }));
  EXPECT_TRUE(fails_with("no level 3; max_level is 2", [&] { mesh.geometry(3); }));
  EXPECT_TRUE(fails_with("Walls of level 0", [&] { mesh.walls(1, Walls(mesh.geometry(1))); }));

  const auto set = [&](int level, const Box& box) { mesh.set_cells(level, BoxArray(box, 64)); };
  EXPECT_TRUE(fails_with("level 0 keeps its boxes", [&] { set(0, geom.domain()); }));
  EXPECT_TRUE(fails_with("whole", [&] { set(1, Box(1, 8)); }));
  EXPECT_TRUE(fails_with("is not nested", [&] { set(1, Box(24, 39)); }));
  set(1, Box(8, 23));
  EXPECT_TRUE(fails_with("is not nested: level 1 must hold", [&] { set(2, Box(16, 23)); }));
  set(2, Box(24, 31));
  EXPECT_EQ(mesh.num_levels(), 3);
  mesh.set_cells(1, BoxArray(std::vector<Box>()));
  EXPECT_EQ(mesh.num_levels(), 1);
}

}  // namespace ashlar::test::amr_mesh
