// The solver against exact solutions of the differential equation.
#include <numbers>

#include "multigrid/problems.hpp"

namespace ashlar::test {
namespace {

// phi and B are periodic on the unit cube, and neither is symmetric about a wall.
double angle(const RealVect& x, int axis) { return two_pi * x[axis] + 0.4 + 0.5 * axis; }
double exact_phi(const RealVect& x) {
  return std::sin(angle(x, 0)) * std::sin(angle(x, 1)) * std::sin(angle(x, 2));
}
double slope(const RealVect& x, int axis) {
  return two_pi * std::cos(angle(x, axis)) * std::sin(angle(x, (axis + 1) % 3)) *
         std::sin(angle(x, (axis + 2) % 3));
}
double diffusivity_at(const RealVect& x) { return 2 + std::cos(two_pi * (x[0] + x[1] + x[2])); }

// `a` and `b` are the walls' Robin coefficients. With `varying`, A and B are fields.
double rms_error(int n, bool periodic, const Formula& a, const Formula& b, bool varying) {
  const Geometry geom = unit_cube(n, periodic);
  Problem problem{Walls(geom)};
  for (int side = 0; side < 6 && !periodic; ++side) {
    const Formula c(
        [=](const RealVect& x, double) {
          return a(x, 0) * exact_phi(x) + b(x, 0) * slope(x, side / 2) * (side % 2 == 0 ? -1 : 1);
        },
        true, false);
    problem.walls.set(side / 2, static_cast<Side>(side % 2), Wall::robin(a, b, c));
  }
  problem.f = [&](const IntVect& p) {
    const RealVect x = geom.position(p);
    const double minus_laplacian = 3 * two_pi * two_pi * exact_phi(x);
    if (!varying) return minus_laplacian;
    const double b_slope = -two_pi * std::sin(two_pi * (x[0] + x[1] + x[2]));
    return 30 * (1 + x[0]) * exact_phi(x) + diffusivity_at(x) * minus_laplacian -
           b_slope * (slope(x, 0) + slope(x, 1) + slope(x, 2));
  };
  if (varying) {
    problem.a = 30;
    problem.a_cells = [&](const IntVect& p) { return 1 + geom.position(p)[0]; };
    problem.b_faces = [&](int axis, const IntVect& p) {
      return diffusivity_at(geom.position(p, IndexType::face(axis)));
    };
  }
  MultiFab phi = problem.solve({.tolerance = 1e-6, .remove_mean = true}).phi;
  phi.add(field_of(phi.layout(), [&](const IntVect& p) { return exact_phi(geom.position(p)); }), -1);
  return norm2(phi) / std::pow(n, 1.5);
}

void expect_second_order(bool periodic, const Formula& a, const Formula& b) {
  for (const bool varying : {false, true}) {
    const double fine = rms_error(22, periodic, a, b, varying);
    EXPECT_NEAR(std::log2(rms_error(11, periodic, a, b, varying) / fine), 2, 0.1) << "varying: " << varying;
    EXPECT_LT(fine, 0.01);
  }
}

}  // namespace

TEST(Order, Periodic) { expect_second_order(true, 0, 0); }
TEST(Order, Dirichlet) { expect_second_order(false, 1, 0); }
TEST(Order, Neumann) { expect_second_order(false, 0, 1); }
TEST(Order, Robin) { expect_second_order(false, 3, 1); }
TEST(Order, RobinThatVariesAlongTheWall) {
  expect_second_order(false, [](double x, double y, double z) { return 1 + x + 2 * y * z; }, 0.5);
}

TEST(Slab, OfTwoMaterialsCarries20Elevenths) {
  for (int axis = 0; axis < 3; ++axis) {
    constexpr int n = 50;
    Problem problem{walled(IntVect(1).with(axis, n), Wall::dirichlet(0)), [](const IntVect&) { return 0.0; }};
    problem.walls.set(axis, Side::hi, Wall::dirichlet(1));
    problem.b_faces = between([=](const IntVect& p) { return p[axis] < n / 2 ? 1 : 10; });
    std::vector<double> line = values_of(problem.solve({.tolerance = 1e-13}).phi);
    line.insert(line.begin(), -line.front());
    line.push_back(2 - line.back());
    for (int face = 0; face <= n; ++face) {
      const double flux =
          problem.b_faces(axis, IntVect::unit(axis) * face) * (line[face + 1] - line[face]) * n;
      EXPECT_NEAR(flux, 20.0 / 11, 1e-10);
    }
  }
}

}  // namespace ashlar::test
