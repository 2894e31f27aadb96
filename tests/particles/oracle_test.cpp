// Moves, births, deaths and regrids, against a serial list. Positions are odd multiples of 2^-11 and moves
// are even ones, so all arithmetic is exact and no particle lands on a face.
#include <set>

#include "particle_lists.hpp"

namespace ashlar::test::particles {
namespace oracle {

struct Dice {
  ParticleRandom random;
  double reach;

  KOKKOS_FUNCTION bool kills(std::int64_t id) const { return random.uniform(id, 3) < 0.1; }
  KOKKOS_FUNCTION int children(std::int64_t id) const {
    return random.uniform(id, 4) < 0.15 ? 1 + id % 3 : 0;
  }

  KOKKOS_FUNCTION RealVect moved(std::int64_t id, RealVect x) const {
    for (int axis = 0; axis < 3; ++axis)
      x[axis] += Kokkos::round(1024 * reach * (2 * random.uniform(id, axis) - 1)) / 1024;
    return x;
  }
};

KOKKOS_INLINE_FUNCTION RealVect on_lattice(RealVect x) {
  for (int axis = 0; axis < 3; ++axis) x[axis] = (Kokkos::floor(1024 * x[axis]) + 0.5) / 1024;
  return x;
}

class Twins {
 public:
  Twins(const AmrMesh& mesh, const ParticleBoundaries& sides)
      : particles(mesh, options(sides)), mesh_(mesh), sides_(sides) {}

  void move(const Dice dice, bool kills) {
    ParallelFor(
        particles, KOKKOS_LAMBDA(const ParticleRef& p) {
          if (kills && dice.kills(p.id())) p.remove();
          p.move_to(dice.moved(p.id(), p.position()));
        });
    if (kills) std::erase_if(list_, [&](const Record& p) { return dice.kills(p.id); });
    for (Record& p : list_) p.x = dice.moved(p.id, p.x);
    apply_sides();
  }

  void collapse(const RealVect x) {
    ParallelFor(particles, KOKKOS_LAMBDA(const ParticleRef& p) { p.move_to(x); });
    for (Record& p : list_) p.x = x;
  }

  void add(int count, const Dice dice) {
    const RealVect corner = on_lattice(mesh_.geometry(0).lo());
    const auto set = KOKKOS_LAMBDA(const ParticleRef& p, std::int64_t n) {
      p.move_to(dice.moved(p.id(), corner));
      for (int axis = 0; axis < 3; ++axis) p.real(axis) = axis + 1;
      p.integer(0) = n;
    };
    EXPECT_EQ(particles.add(count, set), next_id_);
    for (int n = 0; n < count; ++n, ++next_id_)
      list_.push_back({next_id_, dice.moved(next_id_, corner), {1, 2, 3}, n});
    apply_sides();
  }

  void add_in_cells(int level, int seed) {
    const auto count_at = [&](const IntVect& p) {
      return CellRandom(seed).uniform(p[0], p[1], p[2]) < 0.02 ? 1 + std::abs(p[0]) % 3 : 0;
    };
    FabArray<int> counts(mesh_.layout(level), 1, 0);
    assign(counts, [&](const MFIter&, const IntVect& p, int) { return count_at(p); });
    const auto set = KOKKOS_LAMBDA(const ParticleRef& p, std::int64_t n) {
      p.integer(0) = 10 * p.cell()[0] + n;
      p.real(1) = p.level();
      p.move_to(on_lattice(p.position()));
    };
    EXPECT_EQ(particles.add(counts, set), next_id_);
    const Geometry& geom = mesh_.geometry(level);
    const int most = std::max(counts.max(), 1);
    for_each_point(geom.domain(), [&](const IntVect& p) {
      const bool exists = !mesh_.layout(level).boxes().intersecting(Box(p, p)).empty();
      for (int n = 0; exists && n < count_at(p); ++n)
        list_.push_back({next_id_ + n, on_lattice(geom.position(p)), {0, 1.0 * level, 0}, 10 * p[0] + n});
      next_id_ += most;
    });
  }

  void breed(const Dice dice) {
    const auto how_many = KOKKOS_LAMBDA(const ConstParticleRef& p) { return dice.children(p.id()); };
    const auto set = KOKKOS_LAMBDA(const ParticleRef& child, const ConstParticleRef& parent, int n) {
      child.move_to(dice.moved(child.id(), child.position()));
      child.real(0) = parent.real(2);
      child.integer(0) = 10 * parent.id() + n;
    };
    EXPECT_EQ(particles.add_from(particles, how_many, set), next_id_);
    std::vector<Record> parents = list_;
    std::ranges::sort(parents, {}, [](const Record& p) { return p.id * 0x9E3779B97F4A7C15U; });
    for (const Record& parent : parents) {
      for (int n = 0; n < dice.children(parent.id); ++n, ++next_id_)
        list_.push_back({next_id_, dice.moved(next_id_, parent.x), {parent.v[2], 0, 0}, 10 * parent.id + n});
    }
    apply_sides();
  }

  void compare() const {
    EXPECT_EQ(all_records(particles), list_);
    EXPECT_EQ(particles.size(), std::ssize(list_));
    EXPECT_EQ(particles.num_absorbed(), absorbed_);
    for (const Record& p : local_records(particles)) {
      const auto [level, box] = box_of(mesh_, p.x);
      EXPECT_EQ(mesh_.layout(level).owners()[box], world().rank()) << p;
    }
    std::int64_t levels = 0;
    double sum = 0;
    for (const Record& p : list_) {
      levels += box_of(mesh_, p.x).first * p.id;
      sum += p.x[0];
    }
    const auto terms = KOKKOS_LAMBDA(const ConstParticleRef& p) {
      return std::make_tuple(p.level() * p.id(), p.position()[0]);
    };
    EXPECT_EQ(ParallelReduce(particles, ReduceOps<Sum, Sum>{}, terms), std::tuple(levels, sum));
  }

  ParticleContainer particles;

 private:
  // One crossing at a time. It returns whether the particle is absorbed.
  bool cross(Record& p, int axis) const {
    const Geometry& geom = mesh_.geometry(0);
    const double lo = geom.lo()[axis];
    const double hi = geom.hi()[axis];
    for (double& x = p.x[axis]; x < lo || x > hi;) {
      if (geom.is_periodic(axis) || geom.is_flat(axis)) {
        x += x < lo ? hi - lo : lo - hi;
      } else if (sides_.find(axis, x < lo ? Side::lo : Side::hi) == ParticleBoundary::absorb) {
        return true;
      } else {
        x = x < lo ? lo + (lo - x) : hi - (x - hi);
        p.v[axis] = -p.v[axis];
      }
    }
    return false;
  }

  void apply_sides() {
    std::vector<Record> kept;
    for (Record p : list_) {
      if (!cross(p, 0) && !cross(p, 1) && !cross(p, 2)) kept.push_back(p);
    }
    absorbed_ += std::ssize(list_) - std::ssize(kept);
    list_ = kept;
  }

  const AmrMesh& mesh_;
  ParticleBoundaries sides_;
  std::vector<Record> list_;
  std::int64_t next_id_ = 0;
  std::int64_t absorbed_ = 0;
};

ParticleBoundaries random_sides(Random& random, const Geometry& geom) {
  ParticleBoundaries sides = ParticleBoundary::reflect;
  for (int axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::lo, Side::hi}) {
      if (random.between(0, 5) == 0 && !geom.is_periodic(axis))
        sides.set(axis, side, ParticleBoundary::absorb);
    }
  }
  return sides;
}

}  // namespace oracle

TEST(Oracle, RandomMovesBirthsDeathsAndRegrids) {
  int finest = 0;
  for (int seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Geometry geom = blocky_geometry(random);
    AmrMesh mesh(geom, random_layout(random, geom.domain(), 8),
                 {.max_level = seed % 3, .block = 4, .buffer = 0, .nghost = 1, .max_grid_size = 8});
    oracle::Twins twins(mesh, oracle::random_sides(random, geom));
    for (int step = 0; step < 24; ++step) {
      const oracle::Dice dice{ParticleRandom(seed, step), std::array{0.02, 0.3, 9.0}[random.between(0, 2)]};
      const int action = step == 0 ? 0 : random.between(0, 8);
      if (action == 0) twins.add(random.between(0, 200), dice);
      if (action == 1) twins.add_in_cells(random.between(0, mesh.num_levels() - 1), step);
      if (action == 2) twins.breed(dice);
      if (action == 3) twins.collapse(oracle::on_lattice(scattered(random, geom.lo(), geom.hi(), 1)[0].x));
      if (action == 4) twins.particles.sort_by_cell();
      if (action == 5 || action == 6) twins.move(dice, /*kills=*/action == 5);
      if (action >= 7) {
        regrid_at_random(mesh, step);
        twins.particles.redistribute(mesh);
      }
      twins.compare();
      finest = std::max(finest, mesh.num_levels() - 1);
    }
  }
  EXPECT_EQ(finest, 2);
}

// Enough for messages and new ids to go in several rounds, and for the particles to be sorted unasked.
TEST(Oracle, ManyChangeRankAtOnce) {
  const Geometry geom = unit_cube(8, /*periodic=*/false);
  const AmrMesh mesh(geom, chopped(geom, 4), {});
  oracle::Twins twins(mesh, ParticleBoundary::reflect);
  twins.add(30000, {ParticleRandom(1), 2});
  twins.collapse(oracle::on_lattice({0.9, 0.9, 0.9}));
  twins.compare();
  for (int step = 0; step < 10; ++step) twins.move({ParticleRandom(2, step), 2}, /*kills=*/step < 2);
  twins.breed({ParticleRandom(3), 0.1});
  twins.compare();
}

TEST(Sorting, EachCellsParticlesAreTogether) {
  Random random(3);
  const Geometry geom = random.geometry(5, 11);
  ParticleContainer particles(geom, random_layout(random, geom.domain(), 5), options());
  add_records(particles, scattered(random, geom.lo(), geom.hi(), 5000));
  particles.sort_by_cell();
  std::set<double> seen;
  int runs = 0;
  double last = 0.5;
  for (const Record& p : local_records(particles)) {
    const double cell = tag(cell_of(geom, p.x));
    seen.insert(cell);
    runs += std::exchange(last, cell) != cell ? 1 : 0;
  }
  EXPECT_EQ(runs, std::ssize(seen));
}

TEST(Sides, PositionsOnAndBesideThemStayInTheDomain) {
  for (const bool periodic : {true, false}) {
    const Geometry geom(Box(0, {6, 9, 2}), {-0.3, 1e6, -0.7}, {0.4, 1e6 + 0.1, 0},
                        {periodic, periodic, periodic});
    std::vector<Record> records;
    for (const RealVect& corner : {geom.lo(), geom.hi()}) {
      for (const double towards : {-1e9, 1e9}) {
        records.push_back({.x = {std::nextafter(corner[0], towards), std::nextafter(corner[1], towards),
                                 std::nextafter(corner[2], towards)}});
      }
      records.push_back({.x = corner});
    }
    records.push_back({.x = {1e300, -1e300, 1e18}});
    ParticleContainer particles(geom, chopped(geom, 3), options());
    add_records(particles, records);
    EXPECT_EQ(particles.size(), 7);
    for (const Record& p : local_records(particles)) {
      for (int axis = 0; axis < 3; ++axis)
        EXPECT_TRUE(p.x[axis] >= geom.lo()[axis] && p.x[axis] < geom.hi()[axis]) << p;
    }
    MultiFab density(chopped(geom, 3), 1, 0);
    deposit_vx(particles, density, {.shape = ParticleShape::quadratic}, /*extra=*/1);
    EXPECT_NEAR(density.sum() * geom.cell_size()[0] * geom.cell_size()[1] * geom.cell_size()[2], 7, 1e-14);
  }
}

TEST(ParticleRandom, IdsThatDifferInAnyBitDrawApart) {
  const ParticleRandom random(5, 2);
  std::set<double> draws = {random.uniform(0), random.uniform(0, 1), ParticleRandom(5, 3).uniform(0)};
  for (int bit = 0; bit < 60; ++bit) draws.insert(random.uniform(std::int64_t{1} << bit));
  EXPECT_EQ(draws.size(), 63);
  double squares = 0;
  for (int id = 0; id < 10000; ++id) squares += std::pow(random.normal(id), 2);
  EXPECT_NEAR(squares / 10000, 1, 0.05);
}

}  // namespace ashlar::test::particles
