// Passes of several steps have the bits of single steps taken on the host.
#include <algorithm>

#include "ashlar/stencil/step_exchange.hpp"
#include "support/random_walls.hpp"

namespace ashlar::test {
namespace stencils {

// Each weighs every neighbour differently, so that no mix-up cancels.
struct Star {
  using Type = Stencil<1>;
  template <class U>
  KOKKOS_FUNCTION double operator()(const U& u) const {
    return 0.3 * u(0, 0, 0) + 0.1 * u(-1, 0, 0) + 0.11 * u(1, 0, 0) + 0.12 * u(0, -1, 0) + 0.13 * u(0, 1, 0) +
           0.14 * u(0, 0, -1) + 0.09 * u(0, 0, 1);
  }
};

struct Cube {
  using Type = Stencil<1>;
  template <class U>
  KOKKOS_FUNCTION double operator()(const U& u) const {
    double sum = 0;
    for (int n = 0; n < 27; ++n) sum += (n + 1) / 378.0 * u(n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1);
    return sum;
  }
};

struct Wide {
  using Type = Stencil<2>;
  template <class U>
  KOKKOS_FUNCTION double operator()(const U& u) const {
    return 0.2 * u(-2, 0, 0) + 0.1 * u(2, 1, 0) + 0.15 * u(0, -2, 1) + 0.05 * u(-1, 2, 0) +
           0.12 * u(1, 0, -2) + 0.18 * u(0, -1, 2) + 0.07 * u(-2, -2, -2) + 0.13 * u(2, 2, 2);
  }
};

struct Pair {
  using Type = Stencil<1, 2, 2>;
  template <class U>
  KOKKOS_FUNCTION Kokkos::Array<double, 2> operator()(const U& u) const {
    const double mixed = u(0, 0, 0, 0) > 0 ? u(-1, 0, 0, 1) : u(0, 0, 1, 0);
    return {{0.4 * u(1, 0, 0, 0) * u.coefficient(-1, 1, 0, 0) + 0.3 * u(0, -1, -1, 1) + 0.2 * mixed,
             0.5 * u(0, 1, 0, 1) + 0.4 * u(0, 0, 0, 0) * u.coefficient(1, 0, -1, 1) +
                 0.1 * u.coefficient(0, -1, 1, 0)}};
  }
};

// It asks for everything. A cell that lay outside the domain would give another value than its image inside.
struct Placed {
  using Type = Stencil<1, 1, 1, 2>;
  template <class U>
  KOKKOS_FUNCTION double operator()(const U& u) const {
    const IntVect cell = u.cell();
    double sum = 0.01 * (cell[0] + 3 * cell[1] - 7 * cell[2]) * (1 + u.time()) + u.coefficient(0, 0, 0, 0);
    for (int axis = 0; axis < 3; ++axis) {
      const IntVect d = IntVect::unit(axis);
      sum += 0.1 * (u.face_coefficient(axis, Side::lo, 0) + 0.5) * u(-d[0], -d[1], -d[2]) +
             0.12 * u.face_coefficient(axis, Side::hi, 1) * u(d[0], d[1], d[2]) +
             0.03 * u.face_coefficient(axis, Side::hi, 0);
    }
    return sum;
  }
};

// Does for each cell what a GPU's single step does, with the value that it has.
void write_to_ghosts(MultiFab& field, const detail::GhostTargets& targets) {
  int local = 0;
  for (const MFIter& mfi : field.mfiter()) {
    const auto u = field.array(mfi);
    for_each_point(mfi.validbox(), [&](const IntVect& p) {
      targets.write(local, u.data(), targets.interior(u), p, Kokkos::Array<double, 2>{{u(p, 0), u(p, 1)}});
    });
    ++local;
  }
}

}  // namespace stencils

namespace {

// The two ends of a periodic axis are one face.
double face_value(const Geometry& geom, int axis, const IntVect& face, int n) {
  return std::cos(axis + tag(wrapped(face, geom), n));
}

struct HostPoint {
  Array4<double> field;
  Array4<double> fixed;
  IntVect index;
  IntVect varies;
  double now;
  double faces[3][2][2] = {};

  KOKKOS_FUNCTION double operator()(int i, int j, int k, int n = 0) const {
    return field(index + varies * IntVect(i, j, k), n);
  }
  KOKKOS_FUNCTION double coefficient(int i, int j, int k, int n) const {
    return fixed(index + varies * IntVect(i, j, k), n);
  }
  KOKKOS_FUNCTION double face_coefficient(int axis, Side side, int n) const {
    return faces[axis][static_cast<int>(side)][n];
  }
  KOKKOS_FUNCTION IntVect cell() const { return index; }
  KOKKOS_FUNCTION double time() const { return now; }
};

double component(double value, int /*n*/) { return value; }
double component(const Kokkos::Array<double, 2>& values, int n) { return values[n]; }

template <class Kernel>
void step_on_host(MultiFab& field, const MultiFab& coefficients, const Walls& walls, double time) {
  field.fill_boundary(walls, time);
  for (const MFIter& mfi : field.mfiter()) {
    const HostBox<double> before(field, mfi);
    const HostBox<double> fixed(coefficients, mfi);
    const HostBox<double> after(field, mfi);
    for_each_point(mfi.validbox(), [&](const IntVect& p) {
      const Geometry& geom = walls.geometry();
      HostPoint point{before.at, fixed.at, p, geom.reach(1), time};
      for_each_point(Box(0, {2, 1, Kernel::Type::Point::nface - 1}), [&](const IntVect& which) {
        const auto [axis, side, n] = std::tuple(which[0], which[1], which[2]);
        if (!geom.is_flat(axis))
          point.faces[axis][side][n] = face_value(geom, axis, p + side * IntVect::unit(axis), n);
      });
      const auto values = Kernel{}(point);
      for (int n = 0; n < field.ncomp(); ++n) after.at(p, n) = component(values, n);
    });
    after.store(field, mfi);
  }
}

template <class Kernel>
void expect_single_steps(const Layout& layout, const Walls& walls,
                         const std::vector<StencilOptions>& choices) {
  using Point = typename Kernel::Type::Point;
  constexpr int steps = 11;  // so the last pass is short
  const auto start = [](const IntVect& p, int n) { return std::sin(tag(p, n)); };
  const auto time_at = [](std::int64_t step) { return 0.125 * static_cast<double>(step); };
  const auto coefficients = [&](const IntVect& nghost) {
    MultiFab values(layout, std::max(Point::ncoef, 1), nghost);
    assign_valid(values, [](const IntVect& p, int n) { return std::cos(tag(p, n)); });
    values.fill_boundary(Walls(walls.geometry()).set(Wall::even()), 0);
    return values;
  };
  MultiFab expected(layout, Point::ncomp, walls.geometry().reach(Point::radius));
  assign_valid(expected, start);
  const MultiFab fixed = coefficients(expected.nghost());
  for (int step = 0; step < steps; ++step) step_on_host<Kernel>(expected, fixed, walls, time_at(step));

  for (const StencilOptions& options : choices) {
    // Every other field comes with ghosts of its own, also on flat axes.
    const int nghost = (&options - choices.data()) % 2 == 0 ? 1 : 0;
    MultiFab field(layout, Point::ncomp, nghost);
    assign_valid(field, start);
    typename Kernel::Type stencil(field, walls, options,
                                  Point::ncoef > 0 ? std::optional(coefficients(2 * nghost)) : std::nullopt);
    if (Point::nface > 0) {
      stencil.update_face_coefficients([&](int axis, MultiFab& faces) {
        assign_valid(faces,
                     [&](const IntVect& p, int n) { return face_value(walls.geometry(), axis, p, n); });
      });
    }
    stencil.advance(steps, time_at, Kernel{});
    field.add(expected, -1);
    for (int n = 0; n < Point::ncomp; ++n)
      EXPECT_EQ(norm_inf(field, n), 0) << stencil.steps_per_pass() << " steps a pass";
  }
}

template <class Kernel>
void check_random_cases() {
  for (unsigned seed = 0; seed < 21; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    // From domains thinner than a pass's reach, through flat ones, to some that need several tiles each way.
    const IntVect sizes[] = {random.vect(2, 5),
                             random.vect(2, 20),
                             random.vect(9, 20),
                             {seed == 10 ? 110 : 31, 1, seed == 17 ? 1 : 17},
                             {seed == 4 ? 40 : 130, 75, 1},
                             seed / 7 != 1 ? IntVect(53, 70, 9) : IntVect(1100, 3, 4),
                             {5, 6, 170}};
    const IntVect lo = random.vect(-5, 5);
    const auto wraps = [&] { return seed % 4 == 0 || (seed % 4 != 1 && random.coin()); };
    const Geometry geom(Box(lo, lo + sizes[seed % 7] - 1), {0, 0, 0}, {1, 2, 1.5},
                        {wraps(), wraps(), wraps()});
    Walls walls = RandomWalls(random, geom, 2, /*steady=*/seed % 2 == 0, /*with_custom=*/false).walls;
    // A GPU has a path of its own for walls whose values are all plain numbers.
    const int first_uniform_axis = seed >= 14 ? 0 : seed >= 7 ? 1 : 3;
    for_each_point(Box({first_uniform_axis, 0, 0}, {2, 1, 1}), [&](const IntVect& which) {
      const auto [axis, side, comp] = std::tuple(which[0], static_cast<Side>(which[1]), which[2]);
      const auto drifts = [rate = random.real(-1, 1)](double t) { return 0.3 + rate * t; };
      const Wall wall = Wall::robin(random.real(0.5, 2), random.real(0, 1),
                                    random.coin() ? Formula(drifts) : Formula(random.real(-1, 1)));
      if (!geom.is_periodic(axis)) walls.set(axis, side, wall, comp);
    });
    if (Kernel::Type::Point::ncomp == 1) walls = walls.component(0);
    std::vector<StencilOptions> choices = {{}};
    for (const int steps : {1, 2, 3, 4, detail::has_gpu ? 4 : 8}) choices.push_back({steps, random.coin()});
    expect_single_steps<Kernel>(random_layout(random, geom.domain(), seed % 3 == 0 ? 0 : 5), walls, choices);
  }
}

std::string launches;

// What Kokkos Tools see of `steps` steps: ( where an exchange starts, ) where it ends, and k for the kernel.
std::string launches_of(Stencil<1>& stencil, int steps) {
  namespace tools = Kokkos::Tools::Experimental;
  launches.clear();
  const tools::EventSet before = tools::get_callbacks();
  tools::set_begin_parallel_for_callback([](const char* name, std::uint32_t, std::uint64_t*) {
    if (std::string_view(name) == "star") launches += 'k';
  });
  tools::set_push_region_callback([](const char* name) {
    if (std::string_view(name) == "ashlar::exchange_start") launches += '(';
    if (std::string_view(name) == "ashlar::exchange_finish") launches += ')';
  });
  stencil.advance(steps, stencils::Star{}, Label("star"));
  tools::set_callbacks(before);
  return launches;
}

}  // namespace

TEST(Stencil, SevenPoints) { check_random_cases<stencils::Star>(); }
TEST(Stencil, TwentySevenPoints) { check_random_cases<stencils::Cube>(); }
TEST(Stencil, RadiusTwo) { check_random_cases<stencils::Wide>(); }
TEST(Stencil, TwoComponentsAndCoefficients) { check_random_cases<stencils::Pair>(); }

TEST(Stencil, CellsTimesAndFaces) { check_random_cases<stencils::Placed>(); }

// Between single steps on a GPU, boxes that meet face to face get their ghosts from the step itself.
TEST(Stencil, SingleStepsOnBoxesInRows) {
  for (const IntVect& size : {IntVect(13, 9, 11), IntVect(14, 12, 1), IntVect(1, 9, 8)}) {
    for (const bool periodic : {true, false}) {
      const Geometry geom = unit_cube(size, periodic);
      const Walls walls = Walls(geom).set(Wall::dirichlet([](double t) { return 1 + t; }));
      for (const int box : {3, 5, 16}) {
        const Layout layout = chopped(geom, box);
        expect_single_steps<stencils::Cube>(layout, walls, {{1, true}, {1, false}});
        expect_single_steps<stencils::Wide>(layout, walls, {{1}});
        expect_single_steps<stencils::Pair>(layout, walls, {{1}});
      }
    }
  }
}

TEST(Stencil, AStepsWritesAndItsExchangeFillEveryGhost) {
  if (detail::checked_build || detail::has_gpu) GTEST_SKIP() << "the host stands in for a GPU's step here";
  const Geometry geom = unit_cube({13, 9, 11});
  Random random(16);
  int with_targets = 0;
  for (const Layout& layout :
       {chopped(geom, 16), chopped(geom, 5), chopped(geom, 3), random_layout(random, geom.domain(), 5)}) {
    for (const int width : {1, 2}) {
      MultiFab field(layout, 2, width);
      assign_valid(field, tag);
      const auto& storage = detail::storage(field);
      detail::StepExchange exchange(storage, geom, width);
      if (exchange.targets().table != nullptr) {
        ++with_targets;
        stencils::write_to_ghosts(field, exchange.targets());
      }
      exchange.rest().run(detail::Ends<double>{storage.table(), storage.table(), 0, 0, 2});
      for (const MFIter& mfi : field.mfiter()) {
        const HostBox<double> box(field, mfi);
        int wrong = 0;
        for_each_point(mfi.fabbox(), [&](const IntVect& p) {
          for (int n = 0; n < 2; ++n) wrong += box.at(p, n) != tag(wrapped(p, geom), n) ? 1 : 0;
        });
        EXPECT_EQ(wrong, 0) << mfi.validbox();
      }
    }
  }
  EXPECT_GE(world().all_reduce(with_targets, Sum{}), 4);
}

TEST(Stencil, FollowsAFieldThatIsReplacedBetweenCalls) {
  const Geometry geom = unit_cube({8, 8, 8});
  const Layout layout = chopped(geom, 4);
  MultiFab expected(layout, 1, 1);
  assign_valid(expected, tag);
  MultiFab field(layout, 1, 0);
  Stencil<1> stencil(field, Walls(geom), {1});
  for (const int nghost : {3, 0}) {
    field = MultiFab(layout, 1, nghost);
    field.copy_from(expected);
    stencil.advance(3, stencils::Cube{});
    for (int step = 0; step < 3; ++step) step_on_host<stencils::Cube>(expected, expected, Walls(geom), 0);
    field.add(expected, -1);
    EXPECT_EQ(norm_inf(field), 0);
  }
}

TEST(Stencil, GivesASharedFaceOneValue) {
  const Geometry geom = unit_cube({12, 6, 1});
  std::vector<double> sums;
  for (const auto& [box, steps] : {std::pair{12, 1}, {4, 1}, {4, 3}}) {
    MultiFab field(chopped(geom, box), 1, 0);
    assign_valid(field, tag);
    stencils::Placed::Type stencil(field, Walls(geom), {steps}, MultiFab(field.layout(), 1, 0));
    stencil.update_face_coefficients([](int /*axis*/, MultiFab& faces) {
      assign_valid(faces, [](const IntVect& p, int n) { return std::cos(tag(p, n)); });
    });
    stencil.advance(6, [](std::int64_t) { return 0.0; }, stencils::Placed{});
    sums.push_back(field.sum());
  }
  EXPECT_EQ(sums, std::vector(3, sums[0]));
}

TEST(Stencil, RefusesFacesThatItCannotUse) {
  const Geometry geom = unit_cube(4);
  MultiFab field(chopped(geom, 4), 1, 0);
  EXPECT_TRUE(fails_with(
      "NFace is 0", [&] { Stencil<1>(field, Walls(geom)).update_face_coefficients([](int, MultiFab&) {}); }));
  stencils::Placed::Type stencil(field, Walls(geom), {}, MultiFab(field.layout(), 1, 0));
  stencil.advance(1, stencils::Placed{});
  EXPECT_TRUE(std::isnan(field.max())) << "the kernel asked for a time that it was not given";
  EXPECT_TRUE(fails_with("must have 2 component(s) on x faces", [&] {
    stencil.update_face_coefficients([&](int, MultiFab& faces) { faces = MultiFab(field.layout(), 2, 0); });
  }));
}

TEST(Stencil, OverlapsMessagesWithTheInterior) {
  for (const bool periodic : {true, false}) {
    const Geometry geom = unit_cube({72, 66, 40}, periodic);
    const Layout layout(BoxArray::for_ranks(geom.domain(), world().size()), world());
    expect_single_steps<stencils::Cube>(layout, Walls(geom).set(Wall::dirichlet(1)), {{1, true}, {3, true}});
    MultiFab field(layout, 1, 0);
    for (const bool overlap : {true, false}) {
      Stencil<1> stencil(field, Walls(geom).set(Wall::dirichlet(1)), {1, overlap});
      EXPECT_EQ(launches_of(stencil, 1), overlap && world().size() > 1 ? "(k)k" : "()k");
    }
  }
}

TEST(Stencil, TakesSingleStepsWhereItMust) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    Random random(seed);
    const Geometry geom = unit_cube(min(random.vect(3, 12), {seed < 4 ? 1 : 7, seed < 2 ? 1 : 9, 12}), false);
    expect_single_steps<stencils::Pair>(random_layout(random, geom.domain(), 4),
                                        RandomWalls(random, geom, 2, false).walls, {{}, {}});
  }
}

TEST(Stencil, TimingTheKernelLeavesTheFieldAlone) {
  if (world().size() > (detail::checked_build ? 1 : 2)) GTEST_SKIP() << "fewer ranks show as much, sooner";
  // Too large for the threads' caches, which is what calls for a trial.
  const int threads = world().all_reduce(detail::state().threads, Sum{});
  const Geometry geom = unit_cube({128, 128, std::max(96, 24 * threads)});
  const Layout layout(BoxArray::for_ranks(geom.domain(), world().size()), world());
  MultiFab field(layout, 1, 0);
  assign_valid(field, tag);
  MultiFab change(layout, 1, 0);
  change.copy_from(field);
  Stencil<1> stencil(field, Walls(geom));
  EXPECT_NE(launches_of(stencil, 0).find('k'), std::string::npos) << "no trial: " << stencil.reason();
  EXPECT_EQ(launches_of(stencil, 0), "");
  change.add(field, -1);
  EXPECT_EQ(norm_inf(change), 0);
  expect_single_steps<stencils::Star>(layout, Walls(geom), {{}});
}

TEST(Stencil, TakesNewCoefficients) {
  const Geometry geom(Box(0, {9, 8, 7}), {0, 0, 0}, {1, 1, 1}, {false, true, false});
  const Layout layout = chopped(geom, 5);
  const Walls walls = Walls(geom).set(Wall::dirichlet(1));
  MultiFab expected(layout, 2, 1);
  MultiFab fixed(layout, 2, 1);
  MultiFab field(layout, 2, 0);
  stencils::Pair::Type stencil(field, walls, {2}, MultiFab(layout, 2, 0));
  for (const double phase : {0.0, 1.0}) {
    const auto values = [&](const IntVect& p, int n) { return std::cos(tag(p, n) + phase); };
    assign_valid(fixed, values);
    fixed.fill_boundary(Walls(geom).set(Wall::even()), 0);
    for (int step = 0; step < 3; ++step) step_on_host<stencils::Pair>(expected, fixed, walls, 0);
    stencil.update_coefficients([&](MultiFab& coefficients) { assign_valid(coefficients, values); });
    stencil.advance(3, stencils::Pair{});
  }
  field.add(expected, -1);
  EXPECT_EQ(norm_inf(field), 0);
  MultiFab plain(layout, 1, 0);
  EXPECT_TRUE(
      fails_with("NCoef is 0", [&] { Stencil<1>(plain, walls).update_coefficients([](MultiFab&) {}); }));
}

TEST(Stencil, EvaluatesWallsOnlyAtTheTimesGiven) {
  const Geometry geom = unit_cube({4, 1, 1}, false);
  MultiFab field(chopped(geom, 4), 1, 0);
  const Walls walls = Walls(geom).set(0, Wall::dirichlet([](double t) { return 1 / t; }));
  for (const int steps_per_pass : {1, 4}) {
    field.set(0);
    Stencil<1> stencil(field, walls, {steps_per_pass});
    stencil.advance(1, [](std::int64_t) { return 2.0; }, stencils::Star{});
    EXPECT_EQ(field.max(), 0.11);
    const auto countdown = [](std::int64_t step) { return 3.0 - static_cast<double>(step); };
    stencil.advance(3, countdown, stencils::Star{});
    EXPECT_TRUE(fails_with("must be finite", [&] { stencil.advance(4, countdown, stencils::Star{}); }));
  }
}

TEST(Stencil, SaysWhyItCannotBlock) {
  const Geometry geom = unit_cube(8, false);
  MultiFab field(chopped(geom, 8), 1, 1);
  const Walls heated = Walls(geom).set(Wall::even()).set(1, Wall::dirichlet([](double t) { return t; }));
  Stencil<1> stencil(field, heated);
  EXPECT_TRUE(fails_with("needs each step's time", [&] { stencil.advance(1, stencils::Star{}); }));
  const Walls custom = Walls(geom).set(Wall::even()).set(1, Wall::custom(Shifted{}));
  EXPECT_EQ(Stencil<1>(field, custom).steps_per_pass(), 1);
  EXPECT_EQ(Stencil<1>(field, custom).reason(), "a condition on the y walls is a custom one");
  EXPECT_TRUE(fails_with("2 is not possible, because a condition", [&] { Stencil<1>(field, custom, {2}); }));
  EXPECT_TRUE(fails_with("a pass takes 1 to", [&] { Stencil<1>(field, heated, {99}); }));
  EXPECT_TRUE(fails_with("must cover the domain", [&] { Stencil<1>(field, Walls(unit_cube(9))); }));
  MultiFab sheet(chopped(unit_cube({512, 512, 2}), 512), 1, 0);
  EXPECT_EQ(Stencil<1>(sheet, Walls(unit_cube({512, 512, 2}))).reason(),
            "the boxes are so thin that wider ghosts would outnumber their cells");
  EXPECT_TRUE(fails_with("has no condition", [&] { Stencil<1>(field, Walls(geom)); }));
  EXPECT_TRUE(fails_with("must have 2 component(s)", [&] { Stencil<1, 2>(field, heated); }));
}

}  // namespace ashlar::test
