// The particles' errors and files.
#include <unistd.h>

#include <filesystem>

#include "particle_lists.hpp"

namespace ashlar::test::particles {
namespace contract {

struct Cube {
  Geometry geom = unit_cube(8, /*periodic=*/false);
  Layout layout = chopped(geom, 4);
  ParticleContainer particles{geom, layout, options(ParticleBoundary::forbid)};

  Cube() {
    Random random(1);
    add_records(particles, scattered(random, geom.lo(), geom.hi(), 100));
  }

  void send(std::int64_t first_id, const RealVect x) {
    ParallelFor(
        particles, KOKKOS_LAMBDA(const ParticleRef& p) {
          if (p.id() >= first_id) p.move_to(x);
        });
  }

  void breed(int children) {
    particles.add_from(
        particles, KOKKOS_LAMBDA(const ConstParticleRef& p) { return p.id() >= 7 ? children : 0; },
        KOKKOS_LAMBDA(const ParticleRef&, const ConstParticleRef&, int){});
  }

  void add(std::int64_t count) { particles.add(count, KOKKOS_LAMBDA(const ParticleRef&, std::int64_t){}); }

  void read_ahead(const MultiFab& field, double distance, int attribute = 0) {
    const auto read = KOKKOS_LAMBDA(const ParticleRef& p, const Interpolant& u) {
      const RealVect x = p.position();
      p.real(attribute) = u({x[0] + distance, x[1], x[2]});
    };
    ParallelFor(particles, field, read, "ahead");
  }

  double greatest(const MultiFab& field, int comp = 0) const {
    return ParallelReduce(
        particles, interpolated<1>(field, comp), Max{},
        KOKKOS_LAMBDA(const ConstParticleRef&, const Kokkos::Array<double, 1>& u) { return u[0]; });
  }
};

class ScratchFile {
 public:
  ~ScratchFile() {
    world().barrier();
    if (world().rank() == 0) std::filesystem::remove(path);
  }
  ScratchFile() = default;
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  const std::string path =
      detail::broadcast(world(), detail::cat(testing::TempDir(), "particles_", getpid(), ".hdf"), 0);
};

}  // namespace contract

TEST(Errors, NameTheLowestParticleAndLoseNone) {
  const std::pair<RealVect, const char*> cases[] = {
      {{0.5, NAN, 0.5}, "particle 41 is at (0.5, nan, 0.5), which is not finite"},
      {{-INFINITY, 0, 0}, "particle 41 is at (-inf, 0, 0), which is not finite"},
      {{0.5, 0.5, 1.25}, "particle 41 is at (0.5, 0.5, 1.25), beyond the domain"}};
  for (const auto& each : cases) {
    contract::Cube cube;
    EXPECT_TRUE(fails_with(each.second, [&] { cube.send(41, each.first); }));
    EXPECT_EQ(all_records(cube.particles).size(), 100);
    EXPECT_TRUE(fails_with("cannot be used after this error: particle 41", [&] { cube.send(0, {}); }));
  }
  contract::Cube cube;
  cube.send(41, {0.9, 0.9, 0.9});
  const Layout lower(BoxArray(Box(0, {7, 7, 6}), 4), world());
  EXPECT_TRUE(fails_with("where its layout has no box", [&] { cube.particles.redistribute(lower); }));
}

TEST(Errors, LeaveTheParticlesAsTheyWere) {
  contract::Cube cube;
  const std::vector<Record> before = all_records(cube.particles);
  EXPECT_TRUE(fails_with("particles on one rank, which take", [&] { cube.add(std::int64_t{1} << 40); }));
  EXPECT_TRUE(fails_with("must not be negative", [&] { cube.add(-1); }));
  EXPECT_TRUE(fails_with("ids", [&] { cube.add(std::int64_t{1} << 62); }));
  EXPECT_TRUE(fails_with("particle 7 has a number of children", [&] { cube.breed(-1); }));
  EXPECT_TRUE(fails_with("out of memory", [&] { cube.breed(2000000000); }));
  MultiFab density(cube.layout, 1, 0);
  EXPECT_TRUE(fails_with("amount of particle 0 is not finite",
                         [&] { deposit_vx(cube.particles, density, {}, NAN); }));
  EXPECT_TRUE(fails_with("the field has 1", [&] { deposit_vx(cube.particles, density, {.comp = 1}); }));
  EXPECT_TRUE(fails_with("needs (1,1,1) ghost layers", [&] { cube.greatest(density); }));
  const MultiFab elsewhere(chopped(cube.geom, 2), 1, 1);
  EXPECT_TRUE(fails_with("the field has 1", [&] { cube.greatest(elsewhere, 1); }));
  EXPECT_TRUE(fails_with("not on the particles' layout", [&] { cube.read_ahead(elsewhere, 0); }));
  EXPECT_EQ(all_records(cube.particles), before);
  MultiFab nodes(cube.layout, 1, 0, IndexType::node());
  nodes.set(3);
  EXPECT_EQ(cube.greatest(nodes), 3);
}

// Each of several ranks would fit by itself.
TEST(Errors, TheRanksOfANodeShareItsMemory) {
  const double room = world().all_reduce(detail::memory_room().bytes, Max{});
  if (detail::has_gpu || !std::isfinite(room)) GTEST_SKIP();
  contract::Cube cube;
  EXPECT_TRUE(
      fails_with("out of memory: no room for", [&] { cube.add(static_cast<std::int64_t>(2 * room / 68)); }));
  EXPECT_EQ(cube.particles.size(), 100);
}

TEST(Errors, RefuseBadNames) {
  const contract::Cube cube;
  const auto refuses = [&](const char* words, const ParticleOptions& bad) {
    return fails_with(words, [&] { ParticleContainer(cube.geom, cube.layout, bad); });
  };
  EXPECT_TRUE(refuses("two attributes are named 'q'", {.reals = {"q"}, .integers = {"q"}}));
  EXPECT_TRUE(refuses("cannot be named 'id'", {.integers = {"id"}}));
  EXPECT_TRUE(refuses("no '/'", {.reals = {"q/m"}}));
  const auto reflect = ParticleBoundaries().set(1, Side::hi, ParticleBoundary::reflect);
  EXPECT_TRUE(refuses("no real attribute 'vy' to reverse", {.reals = {"u", "v"}, .boundaries = reflect}));
  EXPECT_FALSE(refuses("", {.reals = {"u", "v"}, .boundaries = reflect, .velocity = {"", "v", ""}}));
  EXPECT_FALSE(refuses("", {.boundaries = reflect, .velocity = {"", "", ""}}));
  EXPECT_TRUE(fails_with("no real attribute 'q', only 'vx'", [&] { cube.particles.real_index("q"); }));
  EXPECT_TRUE(fails_with("so use integer_index", [&] { cube.particles.real_index("mark"); }));
  EXPECT_TRUE(fails_with("so use real_index", [&] { cube.particles.integer_index("vx"); }));
  EXPECT_EQ(cube.particles.real_index("vz"), 2);
  EXPECT_EQ(cube.particles.integer_index("mark"), 0);
}

TEST(Errors, RefuseASideOnAPeriodicAxis) {
  const Geometry geom(Box(0, 3), {0, 0, 0}, {1, 1, 1}, {false, true, false});
  const auto make = [&](const ParticleBoundaries& sides) {
    ParticleContainer(geom, chopped(geom, 4), options(sides));
  };
  ParticleBoundaries sides = ParticleBoundary::absorb;
  EXPECT_NO_THROW(make(sides.set(0, ParticleBoundary::reflect)));
  EXPECT_TRUE(fails_with("y is periodic", [&] { make(sides.set(1, Side::hi, ParticleBoundary::absorb)); }));
}

#ifdef ASHLAR_CHECKED
TEST(Errors, ACheckedBuildFindsAKernelThatReachesTooFar) {
  if (detail::on_gpu()) GTEST_SKIP();
  const auto fails = [](const char* words, double distance, int attribute, bool fills) {
    contract::Cube cube;
    MultiFab field(cube.layout, 1, 1);
    if (fills) field.fill_boundary(Walls(cube.geom).set(Wall::even()), 0);
    return fails_with(words, [&] { cube.read_ahead(field, distance, attribute); });
  };
  EXPECT_FALSE(fails("", 0.06, 0, true));
  EXPECT_TRUE(fails("outside its array", 0.2, 0, true));
  EXPECT_TRUE(fails("kernel ahead read", 0, 0, false));
  EXPECT_TRUE(fails("kernel ahead used real attribute 3, and its particles have 3", 0, 3, true));
}
#endif

TEST(Files, RestoreEveryBitOnOtherBoxesAndCells) {
  const contract::ScratchFile file;
  Random random(2);
  const Geometry geom = unit_cube(6, /*periodic=*/false);
  ParticleContainer saved(geom, chopped(geom, 2), options(ParticleBoundary::absorb));
  for (const int count : {0, 500}) {
    std::vector<Record> list = scattered(random, {-0.1, 0, 0}, geom.hi(), count);
    for (Record& p : list) p.mark = (std::int64_t{1} << 62) + p.id;
    add_records(saved, list);
    write_particles(file.path, saved, 0.25, 7);
    ParticleContainer loaded(geom, random_layout(random, geom.domain(), 5), options());
    add_records(loaded, scattered(random, geom.lo(), geom.hi(), 900));
    const FileHeader header = read_particles(file.path, loaded);
    EXPECT_EQ(header.step, 7);
    EXPECT_EQ(all_records(loaded), all_records(saved));
    EXPECT_EQ(loaded.num_absorbed(), saved.num_absorbed());
    add_records(loaded, {Record{}});
    EXPECT_EQ(all_records(loaded).back().id, count);
  }
  ParticleContainer fewer(geom, chopped(geom, 6), {.reals = {"vz"}});
  read_particles(file.path, fewer);
  const HostParticles host = fewer.to_host();
  for (const Record& p : all_records(saved)) {
    const auto found = std::ranges::find(host.ids, p.id);
    EXPECT_TRUE(found == host.ids.end() || host.reals[0][found - host.ids.begin()] == p.v[2]);
  }
  ParticleContainer more(geom, chopped(geom, 6), {.reals = {"mark"}});
  EXPECT_TRUE(fails_with("no real attribute 'mark'", [&] { read_particles(file.path, more); }));
  contract::Cube finer;
  read_particles(file.path, finer.particles);
  EXPECT_EQ(all_records(finer.particles), all_records(saved));
  const Geometry taller(geom.domain(), geom.lo(), {1, 1, 2}, {false, false, false});
  ParticleContainer other(taller, chopped(taller, 6), options());
  add_records(other, {Record{}});
  EXPECT_TRUE(fails_with("another grid: hi", [&] { read_particles(file.path, other); }));
  EXPECT_EQ(other.size(), 1);
  EXPECT_TRUE(fails_with("a file of particles", [&] { levels_of_checkpoint(file.path, geom, world()); }));
}

// euler3d's tracers, after a wind along x has carried them a quarter of the way.
TEST(Files, ThatOfVersion2StillOpens) {
  const std::string path = FIXTURES "/particles_v2.hdf";
  const Geometry geom = read_header(path).geom;
  ParticleContainer particles(geom, chopped(geom, 2), {.reals = {"vx"}});
  EXPECT_EQ(read_particles(path, particles).time, 0.25);
  EXPECT_EQ(particles.size(), 6);
  const HostParticles host = particles.to_host();
  for (std::size_t n = 0; n < host.ids.size(); ++n) {
    EXPECT_NEAR(host.positions[n][0], (host.ids[n] % 8 + 2.5) / 8, 1e-15);
    EXPECT_NEAR(host.reals[0][n], 1, 1e-15);
  }
}

}  // namespace ashlar::test::particles
