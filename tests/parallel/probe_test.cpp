// Probes against linear fields, and against an oracle for the ghosts beyond the walls.
#include "support/random_walls.hpp"

namespace ashlar::test {
namespace {

// Often on a wall, or between it and the last centre.
std::vector<RealVect> probe_points(Random& random, const Geometry& geom) {
  std::vector<RealVect> points(30);
  for (RealVect& point : points) {
    for (int axis = 0; axis < 3; ++axis) {
      const double lo = geom.lo()[axis];
      const double hi = geom.hi()[axis];
      const double near = random.real(0, geom.cell_size()[axis] / 2);
      point[axis] = std::array{lo, hi, lo + near, hi - near, random.real(lo, hi), random.real(lo, hi)}.at(
          random.between(0, 5));
    }
  }
  return points;
}

// A sum of hat functions, over every point and ghost.
double sum_of_hats(const Geometry& geom, IndexType type, const RealVect& point,
                   const std::function<double(const IntVect&)>& value) {
  double sum = 0;
  for_each_point(grow(convert(geom.domain(), type), geom.reach(1)), [&](const IntVect& p) {
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      if (geom.is_flat(axis) && type.nodal()[axis] == 0) continue;
      weight *=
          std::max(0.0, 1 - std::abs(point[axis] - geom.position(p, type)[axis]) / geom.cell_size()[axis]);
    }
    if (weight > 0) sum += weight * value(p);
  });
  return sum;
}

}  // namespace

TEST(Probes, InterpolateWhatTheWallsWouldGiveOnAnyLayout) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const Geometry geom = random.geometry(1, 6);
    const IndexType type = random.centring();
    const RandomWalls conditions(random, geom, 3, false);
    const auto value = [&](const IntVect& p, int n) { return std::sin(tag(wrapped(p, geom), n)); };
    MultiFab field(random_layout(random, geom.domain(), 8), 3, random.between(0, 1), type);
    MultiFab whole(Layout(BoxArray(geom.domain(), 99), Comm(MPI_COMM_SELF)), 3, 0, type);
    assign_valid(field, value);
    assign_valid(whole, value);
    const std::vector<RealVect> points = probe_points(random, geom);
    const std::vector<double> got = probe(field, conditions.walls, 0.7, points, Components::range(1, 2));
    EXPECT_EQ(got, probe(whole, conditions.walls, 0.7, points, Components::range(1, 2)));
    for (std::size_t n = 0; n < 2 * points.size(); ++n) {
      const double want = sum_of_hats(geom, type, points[n / 2], [&](const IntVect& p) {
        return conditions.oracle(value, type, geom.reach(1), p, 1 + static_cast<int>(n % 2), 0.7);
      });
      ASSERT_NEAR(got.at(n), want, 1e-12) << "seed " << seed << " at " << points[n / 2];
    }
    EXPECT_TRUE(holds(field, [&](const MFIter& mfi, const IntVect& p, int n) {
      return mfi.validbox().contains(p) ? value(p, n) : unset;
    }));
  }
}

TEST(Probes, AreExactOnLinearFieldsUpToTheWall) {
  const Geometry geom(Box({-2, 0, 3}, {6, 1, 7}), {-1, 0.5, 2}, {0.5, 1.5, 2.75}, {false, false, false});
  const auto linear = [](double x, double y, double z) { return 1 + 2 * x - 3 * y + 5 * z; };
  Walls walls = Walls(geom).set(Wall::dirichlet(linear));
  walls.set(0, Side::lo, Wall::neumann(-2)).set(1, Side::hi, Wall::extrapolate(1));
  walls.set(2, Side::hi,
            Wall::robin(1, 2, [&](double x, double y, double z) { return linear(x, y, z) + 10; }));
  Random random(1);
  for (const IndexType type :
       {IndexType::cell(), IndexType::face(0), IndexType::edge(0), IndexType::node()}) {
    MultiFab field(chopped(geom, {4, 1, 2}), 1, 0, type);
    field.set(linear, geom);
    for (const RealVect& p : probe_points(random, geom)) {
      EXPECT_NEAR(probe(field, walls, 0, p), linear(p[0], p[1], p[2]), 2e-14) << p;
      EXPECT_NEAR(probe(field, geom, p), linear(p[0], p[1], p[2]), 2e-14) << p;
    }
  }
}

TEST(Probes, GiveACentreItsOwnValueAmongNaNs) {
  const Geometry geom(Box(0, {9, 9, 0}), {0, 0, 0}, {1, 1, 1}, {false, true, false});
  const Walls walls = Walls(geom).set(0, Wall::odd());
  FabArray<float> field(chopped(geom, 3), 1, 1);
  for (const IntVect cell : {IntVect(0, 9, 0), IntVect(3, 6, 0), IntVect(9, 0, 0)}) {
    assign(field, [&](const MFIter&, const IntVect& p, int) { return p == cell ? 0.1 : std::nan(""); });
    const RealVect typed((2 * cell[0] + 1) / 20.0, (2 * cell[1] + 1) / 20.0, 0);
    EXPECT_EQ(probe(field, walls, 0, typed), 0.1F);
    EXPECT_EQ(probe(field, geom, typed), 0.1F);
    EXPECT_TRUE(std::isnan(probe(field, geom, {typed[0], typed[1] + 1e-9, 0})));
  }
}

TEST(Probes, RefusePointsThatTheFieldDoesNotReach) {
  const Geometry geom = unit_cube(8);
  FabArray<int> field(Layout(BoxArray(Box(0, {3, 7, 7}), 4), world()), 1, 1);
  assign_valid(field, tag);
  EXPECT_EQ(probe(field, geom, {0.25, 1 + 2e-16, 0.0625}), 351.5);
  EXPECT_TRUE(probe(field, geom, std::vector<RealVect>()).empty());
  EXPECT_TRUE(fails_with("(0.25, 1.001, 0) is outside", [&] { probe(field, geom, {0.25, 1.001, 0}); }));
  EXPECT_TRUE(fails_with("is outside", [&] { probe(field, geom, {0.25, std::nan(""), 0}); }));
  EXPECT_TRUE(fails_with("none of the field's boxes", [&] { probe(field, geom, {0.45, 0.5, 0.5}); }));
  EXPECT_TRUE(fails_with("the field has 1", [&] { probe(field, geom, {0.25, 0.5, 0.5}, 1); }));
}

}  // namespace ashlar::test
