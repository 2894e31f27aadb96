// Wall conditions, against an oracle and against fields that they must continue exactly.
#include <atomic>

#include "support/random_walls.hpp"

namespace ashlar::test {

TEST(Walls, FillEveryGhostAsTheOracleDoes) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const Geometry geom = random.geometry(1, 6);
    MultiFab field(random_layout(random, geom.domain(), 6), 2, random.vect(0, 4), random.centring());
    const RandomWalls walls(random, geom, 2, /*steady=*/false);
    const FillOptions options{seed % 4 == 0 ? Components(1) : Components(), seed % 5 == 0};
    const auto inside = [&](const IntVect& p, int n) { return std::sin(tag(wrapped(p, geom), n)); };
    const IntVect active = max(geom.reach(1), field.nghost());
    for (const double time : {0.25, 1.5}) {
      assign_valid(field, inside);
      field.fill_boundary(walls.walls, time, options);
      const auto expected = [&](const MFIter& mfi, const IntVect& p, int n) {
        const int outside = axes_outside(mfi.validbox(), p);
        if (n < options.comps.first) return outside == 0 ? inside(p, n) : unset;
        return options.faces_only && outside > 1 ? unset
                                                 : walls.oracle(inside, field.type(), active, p, n, time);
      };
      EXPECT_TRUE(holds(field, expected, 1e-11)) << "seed " << seed;
    }
  }
}

TEST(Walls, ContinueALinearFieldIntoEdgesAndCorners) {
  const Geometry geom = unit_cube({6, 5, 4}, false);
  const auto line = [](double x, double y, double z) { return 1 + 2 * x - 3 * y + 5 * z; };
  Walls walls(geom);
  walls.set(0, Side::lo, Wall::dirichlet(line)).set(0, Side::hi, Wall::neumann(2));
  walls.set(1, Side::lo, Wall::neumann(3)).set(1, Side::hi, Wall::extrapolate(1));
  walls.set(2, Side::lo,
            Wall::robin(4, 7, [&](double x, double y, double z) { return 4 * line(x, y, z) - 7 * 5; }));
  walls.set(2, Side::hi, Wall::dirichlet(line));
  for (const IndexType type : {IndexType::cell(), IndexType::face(2), IndexType::node()}) {
    MultiFab field(chopped(geom, 3), 1, 3, type);
    field.set(line, geom);
    field.fill_boundary(walls, 0);
    const auto expected = [&](const MFIter&, const IntVect& p, int) {
      return Formula(line)(geom.position(p, type), 0);
    };
    EXPECT_TRUE(holds(field, expected, 1e-13));
  }
}

template <class T>
void check_reflection() {
  const Geometry geom(Box(0, {3, 0, 0}), {0, 0, 0}, {1, 1, 1}, {false, false, true});
  FabArray<T> field(chopped(geom, 2), 1, geom.reach(2));
  assign_valid(field, [](const IntVect& p, int) { return p[0] + 1; });
  field.fill_boundary(Walls(geom).set(0, Wall::odd()).set(0, Side::hi, Wall::even()), 0);
  const int line[] = {-2, -1, 1, 2, 3, 4, 4, 3};
  EXPECT_TRUE(holds(field, [&](const MFIter&, const IntVect& p, int) { return line[p[0] + 2]; }));
}

TEST(Walls, ServeEveryTypeAndNeedNothingOnAFlatAxis) {
  check_reflection<float>();
  check_reflection<int>();
}

TEST(Walls, EvaluateFormulasNoMoreThanTheyMust) {
  const Geometry geom = unit_cube(8, false);
  MultiFab field(chopped(geom, 4), 1, 1);
  std::atomic<int> in_space = 0;
  std::atomic<int> in_time = 0;
  Walls walls(geom);
  walls.set(Wall::even())
      .set(0, Side::lo,
           Wall::robin([&](double) { return ++in_time; }, 1,
                       [&](double, double, double) { return ++in_space; }));
  field.fill_boundary(walls, 0);
  const int first_space = in_space;
  const int first_time = in_time;
  for (int step = 1; step < 5; ++step) field.fill_boundary(walls, step);
  EXPECT_EQ(world().all_reduce(first_space, Sum{}), 4 * 6 * 6);
  EXPECT_EQ(in_space, first_space);
  EXPECT_LE(first_time, 1);
  EXPECT_EQ(in_time, 5 * first_time);
}

TEST(Walls, FollowALaterSetting) {
  const Geometry geom = unit_cube({4, 1, 1}, false);
  MultiFab field(chopped(geom, 4), 1, geom.reach(1));
  Walls walls(geom);
  for (const double value : {1, 2, 3}) {
    field.fill_boundary(walls.set(Wall::dirichlet(value)), 0);
    EXPECT_TRUE(holds(field, [&](const MFIter& mfi, const IntVect& p, int) {
      return mfi.validbox().contains(p) ? 0 : 2 * value;
    }));
  }
}

TEST(Walls, GiveOneComponentsConditionsToAFieldOfItsOwn) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    Random random(seed);
    const Geometry geom = random.geometry(2, 6);
    MultiFab field(random_layout(random, geom.domain(), 4), 1, 2, random.centring());
    const RandomWalls walls(random, geom, 3, /*steady=*/false);
    const auto inside = [&](const IntVect& p, int) { return std::sin(tag(wrapped(p, geom))); };
    for (int comp = 0; comp < 3; ++comp) {
      assign_valid(field, inside);
      field.fill_boundary(walls.walls.component(comp), 0.5);
      const auto expected = [&](const MFIter&, const IntVect& p, int) {
        return walls.oracle(inside, field.type(), 1, p, comp, 0.5);
      };
      EXPECT_TRUE(holds(field, expected, 1e-11)) << "seed " << seed;
    }
  }
}

TEST(Walls, OfTwoComponentsOnAFieldOfOneAreReportedByACheckedBuild) {
  const Geometry geom = unit_cube({4, 1, 1}, false);
  MultiFab field(chopped(geom, 4), 1, geom.reach(1));
  Walls walls = Walls(geom).set(Wall::dirichlet(1), 0).set(Wall::dirichlet(2), 1);
  const auto has_walls_at = [&](double value) {
    field.fill_boundary(walls, 0);
    return holds(field, [&](const MFIter& mfi, const IntVect& p, int) {
      return mfi.validbox().contains(p) ? 0 : 2 * value;
    });
  };
  if (detail::checked_build) {
    EXPECT_TRUE(fails_with("component 1, and the field has 1 component(s); pass walls.component(c)",
                           [&] { field.fill_boundary(walls, 0); }));
  } else {
    EXPECT_TRUE(has_walls_at(1));
  }
  for (const int comp : {-1, 2})
    EXPECT_TRUE(fails_with(detail::cat("component ", comp), [&] { walls = walls.component(comp); }));
  walls.set(Wall::dirichlet(3));
  EXPECT_TRUE(has_walls_at(3));
}

TEST(Walls, ServeRanksThatRebuildAnEqualLayoutAtDifferentTimes) {
  const Geometry geom(Box(0, 7), {0, 0, 0}, {1, 1, 1}, {false, true, true});
  const Walls steady = Walls(geom).set(Wall::dirichlet(4));
  const Walls heated = Walls(geom).set(Wall::dirichlet([](double t) { return t; }));
  const auto inside = [&](const IntVect& p, int) { return tag(wrapped(p, geom)); };
  MultiFab source(chopped(geom, 8), 1, 0);
  assign_valid(source, inside);
  std::optional<MultiFab> field;
  for (int round = 0; round < 6; ++round) {
    // The old layout, and all that it had cached, is gone before the new one is made.
    if (!field || round % world().size() == world().rank()) {
      field.reset();
      field.emplace(chopped(geom, 3), 1, 1);
    }
    const int time = round / 3;
    for (const auto& [walls, value] : {std::pair(&steady, 4), std::pair(&heated, time)}) {
      field->copy_from(source);
      field->fill_boundary(*walls, time);
      const auto expected = [&, wall = value](const MFIter&, const IntVect& p, int) {
        const IntVect mirror = p.with(0, std::clamp(p[0], 0, 7));
        return mirror == p ? inside(p, 0) : 2 * wall - inside(mirror, 0);
      };
      EXPECT_TRUE(holds(*field, expected)) << "round " << round;
    }
  }
}

TEST(Walls, FailOnAllRanksHoweverManyTimesHaveGoneBefore) {
  const Geometry geom = unit_cube({8, 1, 1}, false);
  MultiFab field(chopped(geom, 2), 1, geom.reach(1));
  const Wall pole = Wall::dirichlet([](double t) { return 1 / t; });
  const Walls walls = Walls(geom).set(Wall::even()).set(0, Side::hi, pole);
  for (int step = 1; step < 1100; ++step) field.fill_boundary(walls, step);
  for (int again = 0; again < 2; ++again)
    EXPECT_TRUE(fails_with("is inf at cell", [&] { field.fill_boundary(walls, 0); }));
  field.fill_boundary(walls, 1);
  EXPECT_TRUE(holds(field, [](const MFIter&, const IntVect& p, int) { return p[0] == 8 ? 2 : 0; }));
}

TEST(Walls, FixGhostsInEveryLayerAndInPartOfASide) {
  const Geometry geom(Box(0, {5, 3, 0}), {0, 0, 0}, {1, 4, 1}, {false, true, true});
  MultiFab field(chopped(geom, 3), 1, {3, 0, 0});
  field.set(1);
  const Formula height = [](double, double y, double) { return y; };
  const Formula is_low = [](double, double y, double) { return y < 2 ? 1 : 0; };
  const Wall moving = Wall::fixed(height * Formula([](double t) { return t; }) + 10);
  field.fill_boundary(Walls(geom)
                          .set(0, Side::lo, Wall::fixed(Formula(2) * 3 + 1))
                          .set(0, Side::hi, Wall::where(is_low, moving, Wall::odd())),
                      4);
  EXPECT_TRUE(holds(field, [](const MFIter&, const IntVect& p, int) {
    return p[0] < 0 ? 7 : p[0] <= 5 ? 1 : p[1] < 2 ? 4 * p[1] + 12 : -1;
  }));
}

TEST(Walls, RefuseWhatIsMissingOrMeaningless) {
  const Geometry geom(Box(0, 7), {0, 0, 0}, {1, 1, 1}, {true, false, false});
  MultiFab field(chopped(geom, 4), 2, 1);
  const auto fill_with = [&](const Wall& wall) { field.fill_boundary(Walls(geom).set(wall), 2); };
  const Formula root = [](double, double y, double z) { return std::sqrt(y * z); };
  const Formula pole = [](double t) { return 1 / (t - 2); };
  // These make no sense only past the wall's end.
  fill_with(Wall::dirichlet(root));
  fill_with(Wall::robin([](double, double y, double z) { return y < 0 || z < 0 ? 0 : 1; }, 0, 1));
  EXPECT_TRUE(fails_with("z is not periodic, and its hi side has no condition for component 1", [&] {
    field.fill_boundary(Walls(geom).set(1, Wall::odd()).set(2, Side::lo, Wall::odd()).set(2, Wall::odd(), 0),
                        0);
  }));
  EXPECT_TRUE(fails_with("x is periodic", [&] { Walls(geom).set(0, Wall::odd()); }));
  EXPECT_TRUE(fails_with("pole: is inf at cell", [&] { fill_with(Wall::neumann(pole.named("pole"))); }));
  EXPECT_TRUE(fails_with("determines no value", [&] { fill_with(Wall::robin(0, 0, 1)); }));
  EXPECT_TRUE(fails_with("use Wall::custom<T>", [&] {
    FabArray<float>(field.layout(), 1, 1).fill_boundary(Walls(geom).set(Wall::custom(Shifted{})), 0);
  }));
}

}  // namespace ashlar::test
