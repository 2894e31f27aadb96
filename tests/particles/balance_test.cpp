// The particles' part in sharing levels among the ranks.
#include "particle_lists.hpp"

namespace ashlar::test::particles {
namespace balance {

struct HeatRun {
  std::vector<double> values;  // of every level, with 0 where it has no cell
  std::int64_t local_particles = 0;
};

// Heat on levels that reach up to `top`, with particles in the lowest quarter.
HeatRun heat_beside_particles(DiffusionMethod method, const char* top, double cost) {
  const std::string yaml = detail::cat(
      "{grid: {n_cell: [32, 32, 1]}, boundary: {y: {dirichlet: 2}}, time: {nsteps: 3, dt: 1e-5},"
      " amr: {max_level: 2, every: 1, block: 4, refine: [{where: y < ",
      top, "}]}}");
  Driver driver(test_runtime(), Inputs(Driver::keys(), "in.yaml", yaml, {}));
  MultiFab phi(driver.layout(), 1, driver.geometry().reach(1));
  ParticleContainer particles(driver.geometry(), driver.layout(), options());
  Random random(6);
  add_records(particles, scattered(random, {0, 0, 0}, {1, 0.25, 1}, 3000));
  driver.add_state(phi, {"phi"});
  driver.add_state(particles, "dust", {.cost = cost});
  HeatRun run;
  driver.on_end([&](double /*time*/) {
    run.local_particles = particles.local_size();
    for (const FieldLevel& level : driver.levels(phi)) {
      MultiFab whole(chopped(level.geom, 128), 1, 0);
      whole.set(0);
      whole.copy_from(level.field);
      const HostFab<double> host = gather(whole, level.geom.domain());
      run.values.insert(run.values.end(), host.values().begin(), host.values().end());
    }
  });
  const Formula wave = [](double x, double y, double /*z*/) { return std::sin(9 * x + 40 * y); };
  const auto initial = [&](MultiFab& u, const Geometry& geom) { u.set(wave, geom); };
  driver.loop(phi, {.walls = driver.thermal_walls(), .source = 1, .total_source = 700}, {.initial = initial},
              {.method = method});
  return run;
}

}  // namespace balance

TEST(Balance, ABlockCostsItsCellsAndItsParticles) {
  Random random(5);
  const Geometry geom = unit_cube(8);
  AmrMesh mesh(geom, chopped(geom, 3), {.max_level = 2, .block = 4, .buffer = 0, .nghost = 1});
  for (int round = 0; round < 2; ++round) regrid_at_random(mesh, round);
  ParticleContainer particles(mesh, options());
  const std::vector<Record> list = scattered(random, geom.lo(), geom.hi(), 3000);
  add_records(particles, list);
  const BlockCost cost = particles.block_cost(mesh, 0.5);
  for (int level = 1; level < mesh.num_levels(); ++level) {
    for (const Box& block : BoxArray(mesh.layout(level).boxes()[0], 4)) {
      const auto inside = std::ranges::count_if(
          list, [&](const Record& p) { return block.contains(cell_of(mesh.geometry(level), p.x)); });
      EXPECT_EQ(cost(level, block), 64 + 0.5 * inside);
    }
  }
}

TEST(Balance, TheDriverSharesParticlesAndKeepsTheBits) {
  if (detail::has_gpu) GTEST_SKIP() << "a Driver would move the ranks";
  const std::pair<DiffusionMethod, const char*> cases[] = {{DiffusionMethod::forward_euler, "0.6"},
                                                           {DiffusionMethod::forward_euler, "0.6 + 1e4 * t"},
                                                           {DiffusionMethod::tr_bdf2, "0.6"}};
  for (const auto& [method, top] : cases) {
    const balance::HeatRun plain = balance::heat_beside_particles(method, top, 0);
    const balance::HeatRun shared = balance::heat_beside_particles(method, top, 100);
    EXPECT_GT(world().all_reduce(plain.local_particles, Max{}), 1500);
    EXPECT_NEAR(shared.local_particles, 3000.0 / world().size(), 200);
    EXPECT_EQ(shared.values.size(), 32 * 32 + 64 * 64 + 128 * 128);
    EXPECT_EQ(shared.values, plain.values);
  }
}

}  // namespace ashlar::test::particles
