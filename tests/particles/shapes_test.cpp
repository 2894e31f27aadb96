// Interpolation and deposition, against the B-splines summed over every point and every image.
#include "particle_lists.hpp"

namespace ashlar::test::particles {
namespace shapes {

constexpr std::array all = {ParticleShape::nearest, ParticleShape::linear, ParticleShape::quadratic};

double spline(ParticleShape shape, double distance) {
  const double d = std::abs(distance);
  if (shape == ParticleShape::nearest) return d < 0.5 ? 1 : 0;
  if (shape == ParticleShape::linear) return std::max(1 - d, 0.0);
  return d < 0.5 ? 0.75 - d * d : 0.5 * std::pow(std::max(1.5 - d, 0.0), 2);
}

double volume_of(const Geometry& geom) {
  return geom.cell_size()[0] * geom.cell_size()[1] * geom.cell_size()[2];
}

// With the particle's images in the periods, or in the walls.
double weight(const Geometry& geom, ParticleShape shape, const RealVect& point, const RealVect& x) {
  double product = 1;
  for (int axis = 0; axis < 3 && product != 0; ++axis) {
    if (geom.is_flat(axis)) continue;
    const double lo = geom.lo()[axis];
    const double hi = geom.hi()[axis];
    const std::array images = geom.is_periodic(axis)
                                  ? std::array{x[axis], x[axis] - (hi - lo), x[axis] + (hi - lo)}
                                  : std::array{x[axis], 2 * lo - x[axis], 2 * hi - x[axis]};
    double sum = 0;
    for (const double image : images) sum += spline(shape, (image - point[axis]) / geom.cell_size()[axis]);
    product *= sum;
  }
  return product;
}

double density_at(const Geometry& geom, ParticleShape shape, const RealVect& point,
                  const std::vector<Record>& list) {
  long double sum = 0;
  for (const Record& p : list) sum += p.v[0] * weight(geom, shape, point, p.x);
  return static_cast<double>(sum) / volume_of(geom);
}

Layout whole_on_this_rank(const Geometry& geom) {
  return {BoxArray(geom.domain(), 1 << 20), world().split(world().rank())};
}

// The three ways must agree: real 0 is from an Interpolant, and 1 and 2 from runs of components.
template <ParticleShape Shape, class Field>
void interpolate_three_ways(ParticleContainer& particles, const Field& field) {
  ParallelFor(
      particles,
      std::forward_as_tuple(field, interpolated<4, Shape>(field), interpolated<1, Shape>(field, 2)),
      KOKKOS_LAMBDA(const ParticleRef& p, const Interpolant& u, const Kokkos::Array<double, 4>& four,
                    const Kokkos::Array<double, 1>& one) {
        p.real(0) = u(p.position(), 2, Shape);
        p.real(1) = four[2];
        p.real(2) = one[0];
        p.integer(0) = four[3] == 0.1 ? 1 : 0;
      });
}

template <class Field>
void interpolate(ParticleContainer& particles, const Field& field, ParticleShape shape) {
  if (shape == ParticleShape::nearest) interpolate_three_ways<ParticleShape::nearest>(particles, field);
  if (shape == ParticleShape::linear) interpolate_three_ways<ParticleShape::linear>(particles, field);
  if (shape == ParticleShape::quadratic) interpolate_three_ways<ParticleShape::quadratic>(particles, field);
}

double rough(const IntVect& p) { return CellRandom(7).uniform(p[0], p[1], p[2]); }

AmrMesh refined(const Geometry& geom, const Layout& layout, int seed, int box_size) {
  AmrMesh mesh(geom, layout,
               {.max_level = 2 - seed % 2,
                .ratio = 2 + 2 * (seed % 2),
                .block = 4,
                .buffer = 0,
                .nghost = 1,
                .max_grid_size = box_size});
  for (int round = 0; round < 2; ++round) regrid_at_random(mesh, seed, 40 + 300 * round);
  return mesh;
}

std::vector<MultiFab> densities(const AmrMesh& mesh, const std::vector<Record>& list, ParticleShape shape) {
  ParticleContainer particles(mesh, options());
  add_records(particles, list);
  std::vector<MultiFab> levels;
  levels.reserve(mesh.num_levels());
  for (int level = 0; level < mesh.num_levels(); ++level) levels.emplace_back(mesh.layout(level), 1, 0);
  deposit_vx(particles, levels, {.shape = shape});
  return levels;
}

std::vector<double> values_of(const MultiFab& field, const Box& box) {
  const HostFab<double> host = gather(field, box);
  return {host.values().begin(), host.values().end()};
}

}  // namespace shapes

TEST(Interpolation, IsTheSumOverAllPoints) {
  for (int seed = 0; seed < 18; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Geometry geom = random.geometry(1, 5);
    const Layout layout = random_layout(random, geom.domain(), 6);
    const ParticleShape shape = shapes::all[seed % 3];
    MultiFab field(layout, 4, geom.reach(1), random.centring());
    assign(field, [](const MFIter&, const IntVect& p, int n) { return n == 3 ? 0.1 : n * shapes::rough(p); });
    ParticleContainer particles(geom, layout, options());
    add_records(particles, scattered(random, geom.lo(), geom.hi(), 300));
    shapes::interpolate(particles, field, shape);
    const Box points = grow(geom.domain(), geom.reach(2));
    for (const Record& p : local_records(particles)) {
      double expected = 0;
      for_each_point(points, [&](const IntVect& index) {
        double term = 2 * shapes::rough(index);
        for (int axis = 0; axis < 3; ++axis) {
          const double distance =
              (geom.position(index, field.type())[axis] - p.x[axis]) / geom.cell_size()[axis];
          if (!geom.is_flat(axis)) term *= shapes::spline(shape, distance);
        }
        expected += term;
      });
      EXPECT_NEAR(p.v[0], expected, 1e-13);
      EXPECT_EQ(p.v, RealVect(p.v[0], p.v[0], p.v[0]));
      EXPECT_EQ(p.mark, 1) << "a constant is exact";
    }
  }
}

TEST(Interpolation, TakesTheFinestLevel) {
  Random random(4);
  const Geometry geom = unit_cube(8, /*periodic=*/false);
  const AmrMesh mesh = shapes::refined(geom, random_layout(random, geom.domain(), 4), 0, 8);
  ASSERT_EQ(mesh.num_levels(), 3);
  const auto ramp = [](const RealVect& x, int level) { return x[0] - 2 * x[1] + 3 * x[2] + 10 * level; };
  std::vector<MultiFab> levels;
  for (int level = 0; level < 3; ++level) {
    assign(levels.emplace_back(mesh.layout(level), 4, 1), [&](const MFIter&, const IntVect& p, int) {
      return ramp(mesh.geometry(level).position(p), level);
    });
  }
  ParticleContainer particles(mesh, options());
  add_records(particles, scattered(random, geom.lo(), geom.hi(), 2000));
  shapes::interpolate(particles, levels, ParticleShape::quadratic);
  for (const Record& p : local_records(particles))
    EXPECT_NEAR(p.v[1], ramp(p.x, box_of(mesh, p.x).first), 1e-13);
}

TEST(Deposit, IsTheSumOverAllImagesWithTheSameBitsOnOneBox) {
  for (int seed = 0; seed < 36; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Geometry geom = random.geometry(1, 6);
    const Layout layout = random_layout(random, geom.domain(), 9);
    const ParticleShape shape = shapes::all[seed % 3];
    std::vector<Record> list = scattered(random, geom.lo(), geom.hi(), 200);
    ParticleContainer particles(geom, layout, options());
    add_records(particles, list);
    if (random.coin()) particles.sort_by_cell();
    MultiFab density(layout, 2, 0, random.centring());
    density.set(5);
    deposit_vx(particles, density, {.shape = shape, .comp = 1, .add = seed % 2 == 0});
    const auto exact = [&](const MFIter&, const IntVect& p, int n) {
      return n == 0 ? 5
                    : 5 * (1 - seed % 2) +
                          shapes::density_at(geom, shape, geom.position(p, density.type()), list);
    };
    EXPECT_TRUE(holds(density, exact, 1e-11));

    const Layout whole = shapes::whole_on_this_rank(geom);
    ParticleContainer reversed(geom, whole, options());
    std::ranges::reverse(list);
    add_records(reversed, list);
    MultiFab alone(whole, 2, 0, density.type());
    alone.set(5);
    deposit_vx(reversed, alone, {.shape = shape, .comp = 1, .add = seed % 2 == 0});
    EXPECT_EQ(shapes::values_of(density, geom.domain()), shapes::values_of(alone, geom.domain()));
  }
}

// On a GPU there are several teams, and each meets far more points than its cache holds until they are
// sorted.
TEST(Deposit, ManyScatteredParticlesGiveTheBitsOfSortedOnes) {
  const Geometry geom = unit_cube({30, 20, 20});
  const Layout layout = chopped(geom, 16);
  Random random(3);
  const std::vector<Record> list = scattered(random, geom.lo(), geom.hi(), 9000);
  for (const ParticleShape shape : shapes::all) {
    ParticleContainer particles(geom, layout, options());
    add_records(particles, list);
    MultiFab density(layout, 1, 0);
    deposit_vx(particles, density, {.shape = shape});
    const std::vector<double> unsorted = shapes::values_of(density, geom.domain());
    for (int i = 0; i < 30; ++i)
      EXPECT_NEAR(unsorted[i], shapes::density_at(geom, shape, geom.position({i, 0, 0}), list), 1e-9);
    particles.sort_by_cell();
    deposit_vx(particles, density, {.shape = shape});
    EXPECT_EQ(shapes::values_of(density, geom.domain()), unsorted);
  }
}

// The words overflow many times, in both directions, and threads meet at the same points.
TEST(Deposit, AllInOneCellLosesNothing) {
  const Geometry geom = unit_cube(4);
  const Layout layout = chopped(geom, 2);
  Random random(1);
  const std::vector<Record> list = scattered(random, {0.25, 0.25, 0.25}, {0.5, 0.5, 0.5}, 20000);
  for (const double scale : {1.0, -1e-200, 1e250}) {
    std::vector<Record> scaled = list;
    for (Record& p : scaled) p.v[0] *= scale;
    ParticleContainer particles(geom, layout, options());
    add_records(particles, scaled);
    for (const ParticleShape shape : shapes::all) {
      MultiFab density(layout, 1, 0);
      deposit_vx(particles, density, {.shape = shape});
      const double peak = shapes::density_at(geom, shape, geom.position(1), scaled);
      EXPECT_NEAR(gather(density, Box(1, 1))(1, 1, 1) / peak, 1, 1e-15);
    }
  }
}

TEST(Deposit, OnLevelsKeepsTheTotalAndTheBits) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Geometry geom = blocky_geometry(random);
    const AmrMesh mesh = shapes::refined(geom, random_layout(random, geom.domain(), 5), seed, 4);
    const AmrMesh alone = shapes::refined(geom, shapes::whole_on_this_rank(geom), seed, 1 << 20);
    const std::vector<Record> list = scattered(random, geom.lo(), geom.hi(), 500);
    const std::vector<MultiFab> levels = shapes::densities(mesh, list, shapes::all[seed % 3]);
    const std::vector<MultiFab> expected = shapes::densities(alone, list, shapes::all[seed % 3]);
    double total = 0;
    for (const Record& p : list) total += p.v[0];
    EXPECT_NEAR(composite_stats(mesh.levels(levels)).sum * shapes::volume_of(geom), total, 1e-11);
    EXPECT_NEAR(levels[0].sum() * shapes::volume_of(geom), total, 1e-11);
    for (int level = 0; level < mesh.num_levels(); ++level) {
      for (const Box& box : alone.layout(level).boxes())
        EXPECT_EQ(shapes::values_of(levels[level], box), shapes::values_of(expected[level], box));
    }
  }
}

// Level 1 starts at x = 0.5. Each particle is a quarter of its own cell from that edge.
TEST(Deposit, CrossesALevelsEdgeAsDocumented) {
  const Geometry geom(Box(0, {7, 0, 0}), {0, 0, 0}, {1, 1, 1}, {false, true, true});
  AmrMesh mesh(geom, chopped(geom, 3), {.max_level = 1, .block = 4, .nghost = 1});
  mesh.set_cells(1, BoxArray({Box({8, 0, 0}, {15, 0, 0})}));
  const std::vector<Record> list = {{.x = {0.5 - 1.0 / 32, 0, 0}, .v = {1, 0, 0}},
                                    {.x = {0.5 + 1.0 / 64, 0, 0}, .v = {100, 0, 0}}};
  const std::vector<MultiFab> levels = shapes::densities(mesh, list, ParticleShape::linear);
  EXPECT_EQ(shapes::values_of(levels[0], Box({2, 0, 0}, {4, 0, 0})),
            (std::vector<double>{0, 8 * 25.75, 8 * 75.25}));
  EXPECT_EQ(shapes::values_of(levels[1], Box({8, 0, 0}, {10, 0, 0})),
            (std::vector<double>{16 * 75 + 2, 2, 0}));
}

}  // namespace ashlar::test::particles
