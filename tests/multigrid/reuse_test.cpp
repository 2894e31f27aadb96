// One solver through changes of its coefficients, and through failures.
#include "multigrid/problems.hpp"

namespace ashlar::test {
namespace {

// Between them they take each kind of matrix, each precision, and a null space or none.
std::vector<Problem> operators_within(const Walls& walls) {
  const auto layered = [](double contrast) {
    return between([=](const IntVect& p) { return p[0] < 3 ? 1 : contrast; });
  };
  const CellFunction capacity = [](const IntVect& p) { return 1.5 + noise(p, 2); };
  const FaceFunction porous = [](int axis, const IntVect& p) {
    return std::max(0.0, 0.8 + noise(p, 3 + axis));
  };
  return {{.walls = walls},
          {.walls = walls, .a = 3, .b = 1e-3},
          {.walls = walls, .a = 1e-9},
          {.walls = walls, .a = 2, .a_cells = capacity},
          {.walls = walls, .b_faces = layered(10)},
          {.walls = walls, .b_faces = layered(1e3)},
          {.walls = walls, .b_faces = layered(1e6)},
          {.walls = walls, .a = 1, .b_faces = layered(1e9)},
          {.walls = walls, .a = 1, .a_cells = capacity, .b_faces = porous}};
}

int fields_zeroed = 0;

}  // namespace

TEST(NewCoefficients, GiveTheBitsOfANewSolver) {
  const Geometry geom(Box({-3, 1, 0}, {5, 6, 3}), {0, 0, 0}, {1, 1, 1}, {false, true, false});
  const Formula rising = [](double t) { return 1 + t; };
  const Formula patchy = [](double, double y, double, double t) { return 1 + y * t; };
  const SolveOptions options{.time = 2, .remove_mean = true};
  Random random(1);
  for (const Wall& wall :
       {Wall::even(), Wall::dirichlet(1), Wall::robin(rising, 1, 2), Wall::robin(patchy, 1, 2)}) {
    const std::vector<Problem> problems = operators_within(Walls(geom).set(wall));
    const Layout layout = random_layout(random, geom.domain(), 6);
    Multigrid solver = problems[0].solver(layout);
    // Up the list, and then down it in strides.
    for (const int n : {1, 2, 3, 4, 5, 6, 7, 8, 5, 2, 7, 4, 0}) {
      SCOPED_TRACE(n);
      const Problem& problem = problems[n];
      problem.with_operator(layout, [&](const EllipticOperator& op) { solver.update_coefficients(op); });
      MultiFab phi(layout, 1, 0);
      const SolveResult result = solver.solve(phi, field_of(layout, problem.f), options);
      const Answer fresh = problem.solve(layout, options);
      EXPECT_EQ(values_of(phi), values_of(fresh.phi));
      EXPECT_EQ(result.iterations, fresh.result.iterations);
      EXPECT_EQ(result.residual, fresh.result.residual);
    }
  }
}

// A field is zeroed when it is made, wherever its memory comes from, and each level has at least three.
TEST(NewCoefficients, MakeNoLevels) {
  namespace tools = Kokkos::Tools::Experimental;
  const Problem problem = sphere_in_a_cube(16, 10);
  const Layout layout(BoxArray(problem.geom().domain(), 4), Comm(MPI_COMM_SELF));
  Multigrid solver = problem.solver(layout);
  sphere_in_a_cube(16, 20).with_operator(layout, [&](const EllipticOperator& op) {
    const tools::EventSet before = tools::get_callbacks();
    tools::set_begin_parallel_for_callback([](const char* name, std::uint32_t, std::uint64_t*) {
      fields_zeroed += std::string_view(name) == "ashlar::set" ? 1 : 0;
    });
    tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle, const char* name, const void*,
                                         std::uint64_t) { ADD_FAILURE() << "it allocated " << name; });
    fields_zeroed = 0;
    solver.update_coefficients(op);
    tools::set_callbacks(before);
  });
  EXPECT_EQ(fields_zeroed, 2);  // A, which this operator leaves out, and the probe of the walls
}

TEST(NewCoefficients, ThatAreRefusedMustBeReplacedBeforeASolve) {
  const Problem problem{walled({9, 8, 6}, Wall::odd())};
  const Layout layout = chopped(problem.geom(), 4);
  Multigrid solver(layout, problem.walls, {.a = 1});
  MultiFab phi(layout, 1, 0);
  const MultiFab f = field_of(layout, problem.f);
  const MultiFab negative = field_of(layout, [](const IntVect& p) { return p == 3 ? -2 : 1; });
  EXPECT_TRUE(
      fails_with("a_cells is -2 at (3,3,3)", [&] { solver.update_coefficients({.a_cells = &negative}); }));
  EXPECT_TRUE(fails_with("the last update_coefficients failed", [&] { solver.solve(phi, f); }));
  EXPECT_TRUE(fails_with("the last update_coefficients failed", [&] { solver.apply(phi, f); }));
  solver.update_coefficients({});
  solver.solve(phi, f);
  EXPECT_EQ(values_of(phi), values_of(problem.solve().phi));
}

TEST(NoConvergence, SaysWhereTheSolveStopped) {
  const Problem problem{walled({9, 8, 6}, Wall::odd())};
  const SolveResult loose = problem.solve({.tolerance = 1e-2}).result;
  try {
    problem.solve({.max_iterations = loose.iterations});
    ADD_FAILURE() << "nothing was thrown";
  } catch (const ConvergenceError& error) {
    EXPECT_EQ(error.iterations(), loose.iterations);
    EXPECT_EQ(error.residual(), loose.residual);
  }
}

TEST(NoConvergence, IsNotWhatBadInputThrows) {
  try {
    Problem{walled(4, Wall::even())}.solve();
    ADD_FAILURE() << "an inconsistent f was taken";
  } catch (const Error& error) {
    EXPECT_EQ(dynamic_cast<const ConvergenceError*>(&error), nullptr) << error.what();
  }
}

}  // namespace ashlar::test
