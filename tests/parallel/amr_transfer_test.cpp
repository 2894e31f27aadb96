// What passes between levels: ghosts, new cells and means. Also a refined field as a whole.
#include "parallel/amr_meshes.hpp"

namespace ashlar::test::amr_transfer {
namespace {

// A periodic or walled domain that may have flat axes, and a level 1 that covers it.
AmrMesh covered_mesh(Random& random) {
  IntVect cells = 6;
  for (int flat = random.between(0, 2); flat > 0; --flat) cells[random.between(0, 2)] = 1;
  const Geometry geom = unit_cube(cells, random.coin());
  return mesh_of(geom, random.coin() ? 2 : 4, {{geom.domain()}}, 1, random.between(2, 6));
}

HostFab<double> interpolated(const AmrMesh& mesh, int ncomp, const Values& value, const Wall& wall) {
  Levels u = fields_on(mesh, ncomp, value);
  u[0].fill_boundary(Walls(mesh.geometry(0)).set(wall), 0);
  u[1].set(not_a_number);
  interpolate(mesh, 1, u[1], u[0]);
  return whole(u[1]);
}

}  // namespace

TEST(FillPatch, NeverReadsUnderAStripRoundAPeriodicDomain) {
  for (int nghost = 1; nghost <= 4; ++nghost) {
    for (int axis = 0; axis < 3; ++axis) {
      SCOPED_TRACE(detail::cat(nghost, " ghosts, across axis ", axis));
      const Geometry geom = unit_cube(8);
      // One side of the strip is at the end of the domain.
      const Box strip = slice(geom.domain(), axis, 0, 2);
      const AmrMesh mesh = mesh_of(geom, axis == 1 ? 4 : 2, {{strip}}, nghost, 4);
      Levels u = fields_on(mesh, 1, [&](int level, const IntVect& p, int) {
        return level == 1 ? tag(p) : strip.contains(p) ? not_a_number : 0.5;
      });
      fill_patch(mesh, u, Walls(geom), 0);
      EXPECT_TRUE(holds(u[1], [&](const MFIter&, const IntVect& p, int) {
        const IntVect image = wrapped(p, mesh.geometry(1));
        return refine(strip, mesh.ratio()).contains(image) ? tag(image) : 0.5;
      }));
    }
  }
}

TEST(FillPatch, IsExactForALinearFieldNearEveryKindOfWall) {
  const Geometry geom = unit_cube(8, false);
  for (int seed = 0; seed < 128; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    // Even walls suit an axis with no slope, and an odd one a field that is 0 all over it.
    const bool is_odd = seed % 7 == 0;
    RealVect slope(2, -3, 5);
    if (random.coin()) slope[random.between(0, 2)] = 0;
    if (is_odd) slope = {2, 0, 0};
    const auto linear = [=](double x, double y, double z) {
      return (is_odd ? 0 : 1) + slope[0] * x + slope[1] * y + slope[2] * z;
    };
    Walls walls(geom);
    IntVect lo;
    for (int axis = 0; axis < 3; ++axis) {
      for (const Side side : {Side::lo, Side::hi}) {
        const double outward = side == Side::lo ? -slope[axis] : slope[axis];
        const auto mixed = [=](double x, double y, double z) { return 2 * linear(x, y, z) + outward; };
        const Wall kinds[] = {Wall::dirichlet(linear), Wall::neumann(outward), Wall::robin(2, 1, mixed),
                              Wall::extrapolate(1),    Wall::even(),           Wall::extrapolate(0)};
        walls.set(axis, side, kinds[slope[axis] == 0 ? random.between(4, 5) : random.between(0, 3)]);
      }
      const int gap = (seed >> (2 * axis)) % 4;
      lo[axis] = random.coin() ? gap : 6 - gap;
    }
    if (is_odd) walls.set(0, Side::lo, Wall::odd());

    const AmrMesh mesh = mesh_of(geom, seed < 64 ? 2 : 4, {{Box(lo, lo + 1)}}, random.between(1, 4), 4);
    const auto exact = [&](int level, const IntVect& p, int) {
      const RealVect x = mesh.geometry(level).position(p);
      return linear(x[0], x[1], x[2]);
    };
    Levels u = fields_on(mesh, 1, exact);
    fill_patch(mesh, u, walls, 0);
    EXPECT_TRUE(holds(u[1], [&](const MFIter&, const IntVect& p, int) { return exact(1, p, 0); }, 1e-12));
  }
}

TEST(FillPatch, InterpolatesInTime) {
  const Geometry geom = unit_cube(8, false);
  const AmrMesh mesh = mesh_of(geom, 2, {{Box({0, 2, 3}, {3, 5, 7})}});
  Walls walls(geom);
  walls.set(
      Wall::dirichlet([](double x, double y, double z, double t) { return (1 + t) * ramp({x, y, z}); }));
  const auto at = [&](double time) {
    return
        [&mesh, time](int level, const IntVect& p, int) { return (1 + time) * ramp_on(mesh)(level, p, 0); };
  };
  Levels start = fields_on(mesh, 1, at(1)), end = fields_on(mesh, 1, at(3));
  start[0].fill_boundary(walls, 1);
  end[0].fill_boundary(walls, 3);
  for (const double fraction : {0.0, 0.3, 1.0}) {
    const double time = 1 + 2 * fraction;
    Levels u = fields_on(mesh, 1, at(time));
    fill_patch(mesh, 1, u[1], {start[0], end[0], fraction}, walls, time);
    EXPECT_TRUE(holds(
        u[1], [&](const MFIter&, const IntVect& p, int) { return at(time)(1, p, 0); }, 1e-13))
        << fraction;
  }
}

TEST(Interpolate, GivesNothingNegativeBesideExactZeros) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const AmrMesh mesh = covered_mesh(random);
    const auto sparse = [&](int, const IntVect& p, int n) {
      const double value = noise(seed, p, n);
      return value < 0.3 ? 0 : std::pow(value, 12);
    };
    const Wall wall = random.coin() ? Wall::dirichlet(0) : Wall::even();
    const std::vector<double> fine = interpolated(mesh, 1 + seed % 2, sparse, wall).values();
    EXPECT_TRUE(std::ranges::all_of(fine, [](double value) { return value >= 0 && value <= 1; })) << seed;
  }
}

TEST(Interpolate, GivesNothingNegativeWhereWallsAtZeroMeet) {
  const Geometry geom = unit_cube({4, 4, 1}, false);
  const AmrMesh mesh = mesh_of(geom, 4, {{geom.domain()}});
  const auto steep = [](int, const IntVect& p, int) { return p == 0 ? 1 : 10; };
  EXPECT_GE(std::ranges::min(interpolated(mesh, 1, steep, Wall::dirichlet(0)).values()), 0);
}

TEST(Interpolate, ConservesAndKeepsALinearRelationOfComponents) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const AmrMesh mesh = covered_mesh(random);
    const auto fractions = [&](int, const IntVect& p, int n) {
      const double trend = 0.5 * (p[0] + p[1] - p[2]);
      const double first = noise(seed, p, 0) + trend, second = noise(seed, p, 1) + trend;
      return n == 0 ? first : n == 1 ? second : 1 - first - 2 * second;
    };
    const HostFab<double> fine = interpolated(mesh, 3, fractions, Wall::extrapolate(1));
    double lost = 0, off_relation = 0, steepest = 0;
    for_each_point(mesh.geometry(0).domain(), [&](const IntVect& p) {
      for (int n = 0; n < 3; ++n) lost += std::abs(mean_over(fine, p, mesh.ratio(), n) - fractions(0, p, n));
      steepest = std::max(steepest, std::abs(fine(p * mesh.ratio()) - fractions(0, p, 0)));
    });
    for_each_point(fine.box(), [&](const IntVect& p) {
      off_relation = std::max(off_relation, std::abs(fine(p, 0) + 2 * fine(p, 1) + fine(p, 2) - 1));
    });
    EXPECT_LT(lost, 1e-12);
    EXPECT_LT(off_relation, 1e-13);
    EXPECT_GT(steepest, 0.01);
  }
}

TEST(RemakeLevels, KeepsOldCellsInterpolatesNewOnesAndConserves) {
  for (const int r : {2, 4}) {
    SCOPED_TRACE(r);
    AmrMesh mesh = concave_mesh(r);
    const Walls walls(mesh.geometry(0));
    Levels u = fields_on(mesh, 2, noise);
    average_down(mesh, u);
    const double total = composite_stats(mesh.levels(u), 1).sum;
    const std::vector<BoxArray> old_boxes = {mesh.layout(1).boxes(), mesh.layout(2).boxes()};
    const std::vector<HostFab<double>> old = {whole(u[1]), whole(u[2])};

    place(mesh, {{Box({0, 0, 1}, {6, 4, 4})}, {Box({4, r, r + 2}, {9, r + 3, r + 4})}}, 4);
    remake_levels(mesh, u, walls, 0);
    fill_patch(mesh, u, walls, 0);
    for (int level = 1; level < 3; ++level) {
      MultiFab fresh(mesh.layout(level), 2, 0);
      interpolate(mesh, level, fresh, u[level - 1]);
      const HostFab<double> added = whole(fresh);
      fresh.copy_from(u[level]);
      EXPECT_TRUE(holds(fresh, [&](const MFIter&, const IntVect& p, int n) {
        return has_cell(old_boxes[level - 1], p) ? old[level - 1](p, n) : added(p, n);
      }));
    }
    EXPECT_NEAR(composite_stats(mesh.levels(u), 1).sum, total, 1e-14 * total);

    place(mesh, {{}}, 4);
    remake_levels(mesh, u, walls, 0);
    EXPECT_EQ(u.size(), 1U);
    place(mesh, {{Box(2, 5)}, {Box(3 * r, 4 * r)}}, 4);
    remake_levels(mesh, u, walls, 0);
    EXPECT_EQ(u.size(), 3U);
    EXPECT_NEAR(composite_stats(mesh.levels(u), 1).sum, total, 1e-14 * total);
  }
}

TEST(AverageDown, GivesCoveredCellsTheirMeansAndLeavesTheRest) {
  const AmrMesh flat = mesh_of(unit_cube({8, 1, 8}, false), 4, {{Box({0, 0, 3}, {4, 0, 7})}});
  for (const AmrMesh& mesh : {concave_mesh(2), concave_mesh(4), flat}) {
    Levels u = fields_on(mesh, 2, noise);
    average_down(mesh, u);
    for (int level = 0; level + 1 < mesh.num_levels(); ++level) {
      const HostFab<double> fine = whole(u[level + 1]);
      const auto expected = [&](const MFIter& mfi, const IntVect& p, int n) {
        if (!mfi.validbox().contains(p)) return unset;
        return is_covered(mesh, level, p) ? mean_over(fine, p, mesh.ratio(), n) : noise(level, p, n);
      };
      EXPECT_TRUE(holds(u[level], expected, 1e-15));
    }
  }
}

TEST(Composite, CountsEachPlaceOnceByItsFinestCell) {
  for (const int ratio : {2, 4}) {
    const AmrMesh mesh = concave_mesh(ratio);
    const Levels u = fields_on(mesh, 2, [&](int level, const IntVect& p, int n) {
      return is_covered(mesh, level, p) ? not_a_number : noise(level, p, n);
    });
    CompositeStats expected{1, 0, 0};
    RealVect peak;
    for (int level = 0; level < 3; ++level) {
      for (const Box& box : mesh.layout(level).boxes()) {
        for_each_point(box, [&](const IntVect& p) {
          if (is_covered(mesh, level, p)) return;
          const double value = noise(level, p, 1);
          if (value > expected.max) peak = mesh.geometry(level).position(p);
          expected = {std::min(expected.min, value), std::max(expected.max, value),
                      expected.sum + value / std::pow(ratio, 3 * level)};
        });
      }
      EXPECT_TRUE(holds(uncovered_mask(mesh.levels(u), level), [&](const MFIter&, const IntVect& p, int) {
        return is_covered(mesh, level, p) ? 0 : 1;
      }));
    }
    const CompositeStats stats = composite_stats(mesh.levels(u), 1);
    EXPECT_EQ(stats.min, expected.min);
    EXPECT_EQ(stats.max, expected.max);
    EXPECT_NEAR(stats.sum, expected.sum, 1e-13 * expected.sum);
    const CompositePeak highest = composite_peak(mesh.levels(u), 1);
    EXPECT_TRUE(highest.value == expected.max && highest.position == peak);
  }
}

TEST(Composite, ProbesTheFinestLevelThatSurroundsAPoint) {
  const Geometry geom = unit_cube(8, false);
  const AmrMesh mesh = mesh_of(geom, 2, {{Box(0, 3)}, {Box(0, 3)}});
  const Levels u = fields_on(mesh, 2, [&](int level, const IntVect& p, int n) {
    return n == 0 ? ramp_on(mesh)(level, p, 0) : level;
  });
  Random random(1);
  std::vector<RealVect> points = {{0, 0, 0}, {1, 1, 1}, {0.25, 0, 0.1}, {0.5, 0.5, 0.5}};
  while (points.size() < 100)
    points.emplace_back(random.real(0, 0.6), random.real(0, 0.3), random.real(0, 0.3));
  const std::vector<double> values = probe(mesh.levels(u), Walls(geom).set(Wall::extrapolate(1)), 0, points);
  for (std::size_t n = 0; n < points.size(); ++n) {
    const double farthest = std::max({points[n][0], points[n][1], points[n][2]});
    EXPECT_NEAR(values[2 * n], ramp(points[n]), 1e-13) << n;
    EXPECT_NEAR(values[2 * n + 1], farthest < 7.5 / 32 ? 2 : farthest < 7.5 / 16 ? 1 : 0, 1e-13) << n;
  }
}

TEST(LevelTransfers, NameEachMisuse) {
  AmrMesh mesh = mesh_of(unit_cube(8), 2, {{Box(2, 5)}});
  const Walls walls(mesh.geometry(0));
  Levels u = fields_on(mesh, 1, noise);
  fill_patch(mesh, u, walls, 0);
  const auto fill = [&](MultiFab field, const CoarseData& coarse) {
    fill_patch(mesh, 1, field, coarse, walls, 0);
  };
  const Layout coarse = mesh.layout(0), fine = mesh.layout(1);
  EXPECT_TRUE(fails_with("level 0 has no level below", [&] { interpolate(mesh, 0, u[0], u[0]); }));
  EXPECT_TRUE(fails_with("level 0 has no level below", [&] { average_down(mesh, 0, u[0], u[0]); }));
  EXPECT_TRUE(fails_with("level 0 has no level below", [&] { FluxRegister(mesh, 0, 1); }));
  EXPECT_TRUE(fails_with("from 0 to 1", [&] { fill({fine, 1, 2}, {u[0], u[0], 1.5}); }));
  EXPECT_TRUE(fails_with("1 component(s), and the fine one 2", [&] { fill({fine, 2, 2}, u[0]); }));
  EXPECT_TRUE(fails_with("set AmrOptions::nghost", [&] { fill({fine, 1, 3}, u[0]); }));
  EXPECT_TRUE(fails_with("needs a ghost layer", [&] { fill({fine, 1, 2}, MultiFab(coarse, 1, 0)); }));
  EXPECT_TRUE(fails_with("it must be on cells", [&] { fill({fine, 1, 2, IndexType::node()}, u[0]); }));
  EXPECT_TRUE(fails_with("not on the layout of level", [&] { average_down(mesh, 1, u[0], u[1]); }));
  EXPECT_TRUE(fails_with("component", [&] { average_down(mesh, 1, MultiFab(fine, 2, 0), u[0]); }));
  EXPECT_TRUE(fails_with("no level 2", [&] { uncovered_mask(mesh.levels(u), 2); }));
  EXPECT_TRUE(fails_with("composite_stats", [&] { composite_stats(mesh.levels(u), 1); }));

  FluxRegister fluxes(mesh, 1, 1);
  const IndexType faces = IndexType::face(0);
  EXPECT_TRUE(fails_with("fluxes are on faces", [&] { fluxes.add_coarse(u[0], 1); }));
  EXPECT_TRUE(fails_with("not on the layout", [&] { fluxes.add_fine({coarse, 1, 0, faces}, 1); }));
  EXPECT_TRUE(fails_with("and the register 1", [&] { fluxes.add_fine({fine, 2, 0, faces}, 1); }));
  EXPECT_TRUE(fails_with("the coarse level's cells", [&] { fluxes.reflux(u[1]); }));

  place(mesh, {{Box(1, 4)}}, 4);
  EXPECT_TRUE(fails_with("call remake_levels", [&] { fill_patch(mesh, u, walls, 0); }));
  place(mesh, {{}}, 4);
  EXPECT_TRUE(fails_with("2 field(s) for 1 level(s)", [&] { average_down(mesh, u); }));
}

}  // namespace ashlar::test::amr_transfer
