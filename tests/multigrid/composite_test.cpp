// The composite solver against elimination, its fluxes, one level alone, its bits, and what it refuses.
#include <ranges>

#include "multigrid/composite_network.hpp"

namespace ashlar::test {
namespace {

// Each level is one or two boxes of the last. Where they can, they touch walls and periodic edges.
Patches random_patches(Random& random, const Geometry& geom, int ratio, int levels) {
  Patches patches;
  const IntVect by = 1 + geom.reach(ratio - 1);
  Box room = geom.domain();
  Box domain = geom.domain();
  for (int level = 1; level < levels && !room.empty(); ++level) {
    IntVect lo, hi;
    for (int axis = 0; axis < 3; ++axis) {
      lo[axis] = random.between(room.lo()[axis], room.hi()[axis]);
      hi[axis] = std::min(lo[axis] + random.between(0, 4 / ratio), room.hi()[axis]);
    }
    const Box first(lo, hi);
    const Box second = intersect(room, Box(lo.with(0, hi[0] + 1), lo.with(0, hi[0] + 1)));
    patches.push_back(second.empty() ? std::vector{first} : std::vector{first, second});
    domain = refine(domain, by);
    const Box fine = refine(first, by);
    for (int axis = 0; axis < 3; ++axis) {
      const bool has_walls = !geom.is_periodic(axis) || geom.is_flat(axis);
      lo[axis] = fine.lo()[axis] + (has_walls && fine.lo()[axis] == domain.lo()[axis] ? 0 : 1);
      hi[axis] = fine.hi()[axis] - (has_walls && fine.hi()[axis] == domain.hi()[axis] ? 0 : 1);
    }
    room = Box(lo, hi);
  }
  return patches;
}

double rough(const RealVect& x, int salt) {
  return noise({static_cast<int>(997 * x[0]), static_cast<int>(997 * x[1]), static_cast<int>(997 * x[2])},
               salt);
}

Geometry periodic_in_y(const IntVect& cells) {
  return {Box(0, cells - 1), {0, 0, 0}, {1, 1, 1}, {false, true, false}};
}

// It has every kind of field, and a wall that varies along itself and in time.
CompositeProblem hard_on(const Geometry& geom, double contrast) {
  const Formula grip = [](double, double y, double, double t) { return y < 0.4 ? 5 + t : 0.1; };
  return {.walls = Walls(geom).set(0, Wall::robin(grip, 1, 2)).set(2, Wall::neumann(0.5)),
          .sink = [](const RealVect& x) { return x[0] > 0.3 ? 2.0 : 0.0; },
          .conductivity = [=](const RealVect& x) { return x[0] + x[1] < 0.7 ? contrast : 1 + x[0]; }};
}

}  // namespace

TEST(Composite, AgreesWithEliminationWhateverTheContrast) {
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const IntVect lo(random.between(-4, 4), random.between(-4, 4), 0);
    const IntVect size(random.between(3, 6), seed % 5 == 0 ? 1 : random.between(2, 5), seed % 2 == 0 ? 1 : 3);
    const Geometry geom(Box(lo, lo + size - 1), {0, 0, 0}, {1, 1, seed % 7 == 0 ? 0.1 : 1},
                        {false, seed % 3 == 0, seed % 4 == 1});
    const int ratio = seed % 4 < 2 ? 2 : 4;
    const AmrMesh mesh = mesh_with(geom, random_patches(random, geom, ratio, random.between(2, 3)), ratio, 4);
    const double decades = std::array{0, 1, 3, 6, 9}[random.between(0, 4)];
    const EveryWall wall =
        std::array<EveryWall, 4>{{{1, 0, 300}, {2, 1, 1}, {1e-6, 1, 0}, {0, 1, 1}}}[random.between(0, 3)];
    CompositeProblem problem{Walls(geom).set(Wall::robin(wall.a, wall.b, wall.c)),
                             [](const RealVect& x) { return rough(x, 1); }};
    if (decades > 0)
      problem.conductivity = [=](const RealVect& x) {
        return rough(x, 2) > 0 ? std::pow(10, wall.a > 0 && wall.a < 1 ? 1 : decades) : 1;
      };
    if (wall.a == 0) problem.sink = [](const RealVect& x) { return 1 + rough(x, 3); };

    const auto exact = CompositeNetwork(mesh, problem, wall).solve();
    const auto found = points_of(problem.solve(mesh).phi);
    const auto [least, greatest] = std::ranges::minmax(exact | std::views::values);
    const double allowed = 1e-6 * (greatest - least) + 1e-9 * std::max(-least, greatest);
    for (const auto& [key, value] : exact)
      ASSERT_NEAR(found.at(key), value, allowed) << key[0] << cell_of(key);
  }
}

// Fine cells on one coarse face then lie at levels far apart.
TEST(Large, SealedPocketsOnALevelsEdgeConvergeUnderAWeakSink) {
  const Geometry geom = periodic_in_y({16, 16, 1});
  const AmrMesh mesh = mesh_with(geom, middles(geom, 3, 4), 4);
  const CompositeProblem problem{
      .walls = Walls(geom).set(Wall::even()),
      .f = [](const RealVect& x) { return rough(x, 1) + 0.2; },
      .sink = [](const RealVect&) { return 1e-7; },
      .conductivity = [](const RealVect& x) { return rough(x, 2) > 0 ? 1.0 : 0.0; }};
  const CompositeAnswer answer = problem.solve(mesh);
  const auto found = points_of(answer.phi);
  for (const auto& [key, value] : CompositeNetwork(mesh, problem, {0, 1, 0}).solve())
    ASSERT_NEAR(found.at(key), value, 1e-5 * norm_inf(answer.phi[2])) << key[0] << cell_of(key);
}

TEST(Composite, FluxesMatchAtEdgesAndBalanceEveryCell) {
  for (const auto& [ratio, contrast] : {std::pair{2, 1e6}, {4, 10.0}, {2, 0.0}}) {
    const Geometry geom = periodic_in_y({16, 16, ratio == 2 ? 8 : 1});
    const AmrMesh mesh = mesh_with(geom, nested_ells(geom, ratio), ratio, 8);
    const CompositeProblem problem =
        contrast > 0 ? hard_on(geom, contrast) : CompositeProblem{Walls(geom).set(Wall::dirichlet(3))};
    CompositeMultigrid solver = problem.solver(mesh);
    std::vector<MultiFab> phi = fields_of(mesh, [](const RealVect& x) { return rough(x, 0); });
    const auto fluxes = solver.fluxes(phi, 2);
    const std::array faces{points_of(fluxes[0]), points_of(fluxes[1]), points_of(fluxes[2])};
    solver.apply(phi, phi, 2);
    const auto product = points_of(phi);
    const double size = norm_inf(phi.back());
    for (const auto& [key, value] : product) {
      const int level = key[0];
      const IntVect p = cell_of(key);
      const RealVect x = mesh.geometry(level).position(p);
      if (problem.sink && is_covered(mesh, level, p)) continue;
      double loss = problem.sink ? problem.sink(x) * rough(x, 0) : 0;
      for (int axis = 0; axis < 3; ++axis)
        loss += (faces[axis].at(key_of(level, p + IntVect::unit(axis))) - faces[axis].at(key)) /
                mesh.geometry(level).cell_size()[axis];
      ASSERT_NEAR(loss, value, 1e-14 * size) << level << p;
    }
  }
}

TEST(Composite, ProjectsAVelocityOnFaces) {
  for (const int ratio : {2, 4}) {
    const Geometry geom = unit_cube({16, 16, 1});
    const AmrMesh mesh = mesh_with(geom, {nested_ells(geom, ratio)[0]}, ratio, 8);
    std::array<std::vector<MultiFab>, 2> u;
    for (int axis = 0; axis < 2; ++axis) {
      for (int level = 0; level < 2; ++level) {
        const auto speed = [&](const IntVect& p) { return noise(wrapped(p, mesh.geometry(level)), axis); };
        u[axis].push_back(field_of(mesh.layout(level), speed, IndexType::face(axis)));
      }
      average_down(mesh, u[axis]);
    }
    const auto inflows = [&] {
      const std::array faces{points_of(u[0]), points_of(u[1])};
      std::vector<MultiFab> fields;
      fields.reserve(2);
      for (int level = 0; level < 2; ++level) {
        fields.push_back(field_of(mesh.layout(level), [&](const IntVect& p) {
          const auto across = [&](int axis) {
            return faces[axis].at(key_of(level, p)) - faces[axis].at(key_of(level, p + IntVect::unit(axis)));
          };
          return (across(0) + across(1)) / mesh.geometry(level).cell_size()[0];
        }));
      }
      return fields;
    };
    CompositeMultigrid solver = CompositeProblem{
        .walls = Walls(geom), .conductivity = [](const RealVect& x) {
          return x[0] < 0.4 ? 1 : 0.001;
        }}.solver(mesh);
    std::vector<MultiFab> pressure = fields_of(mesh, [](const RealVect&) { return 0.0; });
    solver.solve(pressure, inflows());
    const auto fluxes = solver.fluxes(pressure);
    for (int n = 0; n < 4; ++n) u[n / 2][n % 2].add(fluxes[n / 2][n % 2]);
    for (const MultiFab& left : inflows()) EXPECT_LT(norm_inf(left), 1e-7);
  }
}

TEST(Composite, LetsOutThroughTheWallsWhatTheSourcePutsIn) {
  const Geometry geom = periodic_in_y({16, 16, 1});
  const AmrMesh mesh = mesh_with(geom, nested_ells(geom, 2), 2, 8);
  CompositeProblem problem = hard_on(geom, 100);
  problem.sink = nullptr;
  const auto fluxes = problem.solver(mesh).fluxes(problem.solve(mesh).phi);
  const auto across = points_of(fluxes[0]);
  double out = 0;
  for (int j = 0; j < 16; ++j)
    out += (across.at(key_of(0, {16, j, 0})) - across.at(key_of(0, {0, j, 0}))) / 16;
  const std::vector<MultiFab> f = fields_of(mesh, problem.f);
  EXPECT_NEAR(out, composite_stats(mesh.levels(f)).sum / 256, 1e-9);
  EXPECT_EQ(norm_inf(fluxes[2][1]), 0);
}

TEST(Composite, IsHeldByAPatchOfWallThatOnlyAFineLevelSees) {
  const Geometry geom = periodic_in_y({16, 16, 1});
  const AmrMesh mesh = mesh_with(geom, nested_ells(geom, 2));
  const Formula held = [](double x, double y, double) { return x < 0.5 && y > 0.25 && y < 0.26 ? 1.0 : 0.0; };
  const Formula elsewhere = [&](double x, double y, double z) { return 1 - held({x, y, z}, 0); };
  const CompositeProblem problem{Walls(geom).set(0, Wall::robin(held, elsewhere, 0)),
                                 [](const RealVect&) { return 1.0; }};
  const CompositeAnswer answer = problem.solve(mesh);
  EXPECT_LE(answer.result.iterations, 20);
  // All of the heat leaves through one face of level 2, across half a cell.
  EXPECT_NEAR(points_of(answer.phi).at(key_of(2, {0, 16, 0})), 0.5, 1e-8);
}

TEST(Composite, OneLevelAloneRepeatsItsPartOfTheWhole) {
  for (const int ratio : {2, 4}) {
    const Geometry geom = periodic_in_y({16, 16, ratio == 2 ? 16 : 1});
    const AmrMesh mesh = mesh_with(geom, nested_ells(geom, ratio), ratio, 16);
    const CompositeProblem problem{
        .walls = Walls(geom).set(Wall::even()).set(0, Side::hi, Wall::dirichlet(1)),
        .conductivity = [](const RealVect& x) { return x[0] < 0.5 ? 1.0 : 10.0; }};
    const CompositeAnswer whole = problem.solve(mesh, {.tolerance = 1e-12});
    const auto faces = harmonic_means(mesh, fields_of(mesh, problem.conductivity));
    Multigrid alone(mesh, 2, problem.walls, {.b_faces = {&faces[0][2], &faces[1][2], &faces[2][2]}});
    alone.set_coarse_values(whole.phi[1]);
    MultiFab phi(mesh.layout(2), 1, 0);
    EXPECT_LE(alone.solve(phi, fields_of(mesh, problem.f)[2]).iterations, 14);
    phi.add(whole.phi[2], -1);
    EXPECT_LT(norm_inf(phi), 1e-9);
  }
}

TEST(Composite, OfOneLevelIsAMultigrid) {
  const Problem problem{walled({9, 8, 6}, Wall::robin(1, 2, 3))};
  const AmrMesh mesh = mesh_with(problem.geom(), {}, 2, 4);
  std::vector<MultiFab> phi, f;
  phi.emplace_back(mesh.layout(0), 1, 0);
  f.push_back(field_of(mesh.layout(0), problem.f));
  CompositeMultigrid(mesh, problem.walls).solve(phi, f);
  EXPECT_EQ(values_of(phi[0]), values_of(problem.solve().phi));
}

TEST(Composite, HasTheSameBitsOnAnyRanksAndBoxes) {
  for (const auto& [ratio, contrast] : {std::pair{2, 0.0}, {4, 30.0}, {2, 1e8}}) {
    const Geometry geom = periodic_in_y({16, 16, contrast == 0 ? 8 : 1});
    const CompositeProblem problem =
        contrast > 0 ? hard_on(geom, contrast) : CompositeProblem{Walls(geom).set(Wall::even())};
    const auto solve = [&, by = ratio](int box_size, const Comm& comm) {
      return problem.solve(mesh_with(geom, nested_ells(geom, by), by, box_size, comm), {.remove_mean = true});
    };
    const CompositeAnswer alone = solve(1024, Comm(MPI_COMM_SELF));
    for (const int box_size : {5, 12}) {
      const CompositeAnswer shared = solve(box_size, world());
      EXPECT_EQ(shared.result.iterations, alone.result.iterations);
      EXPECT_EQ(shared.result.residual, alone.result.residual);
      EXPECT_TRUE(points_of(shared.phi) == points_of(alone.phi));
    }
  }
}

TEST(Composite, NamesTheLevelOfWhatItRefuses) {
  const Geometry geom = periodic_in_y({16, 16, 1});
  const AmrMesh mesh = mesh_with(geom, nested_ells(geom, 2));
  const Walls walls = Walls(geom).set(Wall::odd());
  CompositeMultigrid solver(mesh, walls);
  std::vector<MultiFab> phi = fields_of(mesh, [](const RealVect& x) { return x[0] < 0.01 ? -1.0 : 1.0; });
  EXPECT_TRUE(fails_with("a_cells of level 2 is -1 at (0,8,0)",
                         [&] { CompositeMultigrid(mesh, walls, {.a_cells = &phi}); }));
  EXPECT_TRUE(fails_with("at cell (0,0,0), a A and b B", [&] {
    CompositeMultigrid(mesh_with(geom, {}), walls, {.b = 0})
        .solve(phi = fields_of(mesh_with(geom, {}), [](const RealVect&) { return 1.0; }), phi);
  }));
  EXPECT_TRUE(fails_with("phi has 1 field(s), and the solver has 3", [&] { solver.solve(phi, phi); }));
  phi = fields_of(mesh, [](const RealVect&) { return 1.0; });
  std::swap(phi[1], phi[2]);
  EXPECT_TRUE(fails_with("phi of level 1 is not on the solver's layout", [&] { solver.solve(phi, phi); }));
  EXPECT_TRUE(fails_with("has none below it", [&] { Multigrid(mesh, 0, walls).set_coarse_values(phi[0]); }));
  phi.pop_back();
  EXPECT_TRUE(fails_with("a_cells has 2 field(s)", [&] { solver.update_coefficients({.a_cells = &phi}); }));
  EXPECT_TRUE(fails_with("the last update_coefficients failed", [&] { solver.solve(phi, phi); }));
  phi = fields_of(mesh, [](const RealVect& x) { return x[0] < 0.01 ? -3.0 : 1.0; });
  EXPECT_TRUE(fails_with("the field of level 2 is -3 at (0,8,0)", [&] { harmonic_means(mesh, phi); }));
  EXPECT_TRUE(fails_with("there is no level 3", [&] { Multigrid(mesh, 3, walls); }));
}

}  // namespace ashlar::test
