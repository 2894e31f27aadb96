// StaggeredMultigrid on random problems, against a dense solve, against fill_boundary, and on other boxes.
#include "multigrid/staggered_problems.hpp"

namespace ashlar::test::staggered {
namespace {

constexpr double solve_time = 0.75;

struct Condition {
  Formula a = 0, b = 1, c = 0;
  bool extrapolates = false;
};

// Small, with axes of every kind and length, and each kind of wall.
struct RandomCase {
  Random random;
  Geometry geom = random.geometry(1, 5);
  IndexType type;
  Walls walls{geom};
  Condition conditions[3][2];
  double a = random.real(0.1, 2);
  double b = random.real(0.1, 2);
  double contrast = 10;

  explicit RandomCase(unsigned seed) : random(seed), type(all_types[seed % all_types.size()]) {
    for (int axis = 0; axis < 3; ++axis) {
      if (geom.is_periodic(axis)) continue;
      for (const Side side : {Side::lo, Side::hi})
        walls.set(axis, side, pick_wall(axis, conditions[axis][static_cast<int>(side)]));
    }
  }

  Wall pick_wall(int axis, Condition& is) {
    const Formula value = [](double x, double y, double z, double t) { return std::sin(x + 2 * y - z + t); };
    const double middle = (geom.lo()[(axis + 1) % 3] + geom.hi()[(axis + 1) % 3]) / 2;
    const auto patch = [=](const RealVect& p, double t) {
      return p[(axis + 1) % 3] <= middle + t - solve_time;
    };
    const auto either = [=](double inside, double outside, bool moves) {
      return Formula(
          [=](const RealVect& p, double t) { return patch(p, moves ? t : solve_time) ? inside : outside; },
          true, moves);
    };
    switch (const int kind = random.between(0, 10)) {
      case 0:
        is.extrapolates = true;
        return Wall::extrapolate(0);
      case 1:
        is = {1, 0, 0};
        return Wall::odd();
      case 2:
      case 3:
        is = {1, 0, value};
        return Wall::dirichlet(value);
      case 4:
        is = {0, 1, value};
        return Wall::neumann(value);
      case 5:
      case 6: {
        const bool moves = kind == 6;
        is = {either(1, 0, moves), either(0, 1, moves), either(3, 0, moves), moves};
        return Wall::where(either(1, 0, moves), Wall::dirichlet(3),
                           moves ? Wall::extrapolate(0) : Wall::even());
      }
      case 7:
        is = {-0.5, -2, value};
        break;
      case 8:
        is = {1, 1e-3, 2};  // It conducts better than half a cell does.
        break;
      case 9:
        is = {[](double t) { return 1 + t; }, 0.5, value};
        break;
      default:
        is = {value + 1, value * value + 0.1, 1};
    }
    return Wall::robin(is.a, is.b, is.c);
  }

  bool has_walls(int axis) const { return !geom.is_periodic(axis) && !geom.is_flat(axis); }
  Box points() const { return convert(geom.domain(), type); }

  // a, b and c in line with `p`.
  std::array<double, 3> condition(IntVect p, int axis, int side) const {
    RealVect x = geom.position(p, type);
    x[axis] = (side == 0 ? geom.lo() : geom.hi())[axis];
    const Condition& is = conditions[axis][side];
    return {is.a(x, solve_time), is.b(x, solve_time), is.c(x, solve_time)};
  }

  bool is_at_wall(const IntVect& p, int axis, int side) const {
    return has_walls(axis) && p[axis] == (side == 0 ? points().lo() : points().hi())[axis];
  }

  std::optional<double> fixed_value(const IntVect& p) const {
    std::optional<double> value;
    for (int axis = 0; axis < 3; ++axis) {
      for (int side = 0; side < 2; ++side) {
        if (type.nodal()[axis] == 0 || !is_at_wall(p, axis, side)) continue;
        if (const auto [wa, wb, wc] = condition(p, axis, side); wb == 0) value = wc / wa;
      }
    }
    return value;
  }

  // On a Robin or extrapolated wall, a point's half volume is no difference of ghosts.
  bool follows_ghosts(const IntVect& p) const {
    for (int axis = 0; axis < 3; ++axis) {
      for (int side = 0; side < 2; ++side) {
        if (type.nodal()[axis] == 0 || !is_at_wall(p, axis, side)) continue;
        if (conditions[axis][side].extrapolates || condition(p, axis, side)[0] != 0) return false;
      }
    }
    return true;
  }

  MultiFab rough(const Layout& layout, IndexType on, int salt, double mean = 0) const {
    return field_of(layout, [&](const IntVect& p) { return mean + noise(first_copy(p, geom), salt); }, on);
  }
};

// Gaussian elimination. The last column is the right-hand side, and the rest is diagonally dominant.
std::vector<long double> solve_dense(std::vector<std::vector<long double>> rows) {
  const std::size_t count = rows.size();
  for (std::size_t pivot = 0; pivot < count; ++pivot) {
    for (std::size_t row = pivot + 1; row < count; ++row) {
      const long double factor = rows[row][pivot] / rows[pivot][pivot];
      if (factor == 0) continue;
      for (std::size_t column = pivot; column <= count; ++column)
        rows[row][column] -= factor * rows[pivot][column];
    }
  }
  std::vector<long double> x(count);
  for (std::size_t row = count; row-- > 0;) {
    x[row] = rows[row][count];
    for (std::size_t column = row + 1; column < count; ++column) x[row] -= rows[row][column] * x[column];
    x[row] /= rows[row][row];
  }
  return x;
}

// The B at `link`, an index of the midpoints. It does not vary along a nodal axis with walls, so that its
// value on those is plain.
double link_value(const RandomCase& problem, int axis, IntVect link) {
  if (problem.has_walls(axis) && problem.type.nodal()[axis] != 0) link[axis] = 0;
  return std::pow(problem.contrast, noise(first_copy(link, problem.geom), axis) / 2);
}

// Each row is the differential equation's own, with nothing eliminated and no symmetry.
HostFab<double> dense_answer(const RandomCase& problem, const HostFab<double>& sink,
                             const HostFab<double>& f) {
  const Geometry& geom = problem.geom;
  const Box points = problem.points();
  const auto count = static_cast<std::size_t>(points.num_points());
  std::vector<std::vector<long double>> rows(count, std::vector<long double>(count + 1));
  for_each_point(points, [&](const IntVect& p) {
    std::vector<long double>& row = rows[place_in(points, p)];
    long double& diagonal = row[place_in(points, p)];
    if (const auto value = problem.fixed_value(p); value || p != first_copy(p, geom)) {
      diagonal = 1;
      row[count] = value.value_or(0);
      return;
    }
    diagonal = problem.a * sink(p);
    row[count] = f(p);
    for (int axis = 0; axis < 3; ++axis) {
      const double dx = geom.cell_size()[axis];
      const int nodal = problem.type.nodal()[axis];
      for (int side = 0; side < 2 && !geom.is_flat(axis); ++side) {
        const double per_gradient = problem.b *
                                    link_value(problem, axis, p.with(axis, p[axis] + side - nodal)) /
                                    (dx * width_of(p, axis, problem.type, geom));
        if (problem.is_at_wall(p, axis, side)) {
          const auto [wa, wb, wc] = problem.condition(p, axis, side);
          const double divisor = wb + (nodal != 0 ? 0 : wa * dx / 2);
          diagonal += per_gradient * wa / divisor;
          row[count] += per_gradient * wc / divisor;
        } else {
          diagonal += per_gradient / dx;
          row[place_in(points, wrapped(p.with(axis, p[axis] + 2 * side - 1), geom))] -= per_gradient / dx;
        }
      }
    }
  });
  const std::vector<long double> x = solve_dense(std::move(rows));
  HostFab<double> answer(points);
  for_each_point(points, [&](const IntVect& p) { answer(p) = static_cast<double>(x[place_in(points, p)]); });
  return answer;
}

// Each point must be within `allowed` times the answer's range, with a little more for its size.
void expect_dense_answer(RandomCase& problem, double tolerance, double allowed) {
  const Layout layout = random_layout(problem.random, problem.geom.domain(), 5);
  const MultiFab sink = problem.rough(layout, problem.type, 4, 1.1);
  const MultiFab f = problem.rough(layout, problem.type, 5);
  const auto along = [&](int axis) {
    return field_of(
        layout, [&](const IntVect& p) { return link_value(problem, axis, p); },
        StaggeredMultigrid::midpoints(problem.type, axis));
  };
  const MultiFab bx = along(0), by = along(1), bz = along(2);
  StaggeredMultigrid solver(layout, problem.type, problem.walls,
                            {problem.a, problem.b, &sink, {&bx, &by, &bz}});
  MultiFab phi = problem.rough(layout, problem.type, 6);
  solver.solve(phi, f, {.tolerance = 1e-3, .time = 0.25});
  solver.solve(phi, f, {.tolerance = tolerance, .time = solve_time});
  const HostFab<double> answer = dense_answer(problem, whole(sink), whole(f));
  const MultiFab expected =
      field_of(layout, [&](const IntVect& p) { return answer(first_copy(p, problem.geom)); }, problem.type);
  EXPECT_LE(distance(phi, expected), allowed * (expected.max() - expected.min() + 1e-3 * norm_inf(expected)));
  EXPECT_TRUE(every_copy_is(phi, whole(phi), problem.geom));
}

}  // namespace

TEST(StaggeredOracle, ADenseSolveAgrees) {
  for (unsigned seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    RandomCase problem(seed);
    expect_dense_answer(problem, 1e-13, 1e-9);
  }
}

TEST(StaggeredOracle, TheErrorIsSmallAtAHighContrast) {
  for (unsigned seed = 600; seed < 680; ++seed) {
    SCOPED_TRACE(seed);
    RandomCase problem(seed);
    problem.contrast = 1e8;
    problem.a *= 1e-3;
    expect_dense_answer(problem, 1e-10, 1e-6);
  }
}

TEST(StaggeredOracle, TheOperatorAndFluxesAreDifferencesOfFilledGhosts) {
  for (unsigned seed = 200; seed < 320; ++seed) {
    SCOPED_TRACE(seed);
    RandomCase problem(seed);
    const Geometry& geom = problem.geom;
    const IndexType type = problem.type;
    const Layout layout = random_layout(problem.random, geom.domain(), 5);
    MultiFab phi = problem.rough(layout, type, 1);

    // The first fill sets the points on walls, which are mirrors in the second.
    MultiFab filled(Layout(BoxArray({geom.domain()}), Comm(MPI_COMM_SELF)), 1, geom.reach(1), type);
    assign_valid(filled, [&](const IntVect& p, int) { return noise(first_copy(p, geom), 1); });
    for (int n = 0; n < 2; ++n) filled.fill_boundary(problem.walls, solve_time);
    const HostBox<double> u(filled, *filled.mfiter().begin());

    StaggeredMultigrid solver(layout, type, problem.walls, {problem.a, problem.b});
    std::array<MultiFab, 3> fluxes = solver.fluxes(phi, solve_time);
    solver.apply(phi, phi, solve_time);

    const auto flux_up_to = [&](const IntVect& p, int axis) {
      if (geom.is_flat(axis)) return 0.0;
      return -problem.b * (u.at(p) - u.at(p - IntVect::unit(axis))) / geom.cell_size()[axis];
    };
    HostFab<double> product = whole(phi);
    for_each_point(product.box(), [&](const IntVect& p) {
      if (problem.fixed_value(p)) product(p) = 0;
      if (!problem.follows_ghosts(p)) return;
      product(p) = problem.a * u.at(p);
      for (int axis = 0; axis < 3; ++axis)
        product(p) +=
            (flux_up_to(p + IntVect::unit(axis), axis) - flux_up_to(p, axis)) / geom.cell_size()[axis];
    });
    EXPECT_TRUE(every_copy_is(phi, product, geom, 1e-10));
    for (int axis = 0; axis < 3; ++axis) {
      HostFab<double> expected = whole(fluxes[axis]);
      for_each_point(expected.box(), [&](const IntVect& p) {
        // In the plane of a Dirichlet wall, a ghost beyond another wall may have either's value.
        const bool crosses_wall =
            problem.has_walls(axis) && (!problem.points().contains(p) || p[axis] == geom.domain().lo()[axis]);
        if (crosses_wall && type.nodal()[axis] == 0 && !problem.follows_ghosts(p)) return;
        expected(p) = flux_up_to(p + type.nodal() * IntVect::unit(axis), axis);
      });
      EXPECT_TRUE(every_copy_is(fluxes[axis], expected, geom, 1e-11)) << "along " << axis;
    }
  }
}

TEST(StaggeredOracle, TheBitsAreThoseOfOneBoxOnOneRank) {
  for (unsigned seed = 400; seed < 464; ++seed) {
    SCOPED_TRACE(seed);
    RandomCase problem(seed);
    const Geometry& geom = problem.geom;
    const bool on_cells = problem.random.coin();
    const auto run = [&](const Layout& layout, bool updated) {
      // The two ends of a periodic axis differ in these, and the low one must count.
      const auto uneven = [&](IndexType on, int salt) {
        return field_of(layout, [&](const IntVect& p) { return 1.1 + noise(p, salt); }, on);
      };
      const auto along = [&](int axis) {
        return uneven(on_cells ? IndexType::cell() : StaggeredMultigrid::midpoints(problem.type, axis), axis);
      };
      const MultiFab sink = uneven(on_cells ? IndexType::cell() : problem.type, 3);
      const MultiFab bx = along(0), by = along(1), bz = along(2);
      const EllipticOperator op{problem.a, problem.b, &sink, {&bx, &by, &bz}};
      StaggeredMultigrid solver(layout, problem.type, problem.walls, updated ? EllipticOperator{3, 2} : op);
      if (updated) {
        MultiFab other = uneven(problem.type, 6);
        solver.solve(other, other, {.time = solve_time});
        solver.update_coefficients(op);
      }
      MultiFab phi = uneven(problem.type, 4);
      const SolveResult result = solver.solve(phi, uneven(problem.type, 5), {.time = solve_time});
      std::array<MultiFab, 3> fluxes = solver.fluxes(phi, solve_time);
      return std::tuple(result, std::move(phi), std::move(fluxes));
    };
    const auto [alone, its_phi, its_fluxes] =
        run(Layout(BoxArray({geom.domain()}), Comm(MPI_COMM_SELF)), false);
    const auto [result, phi, fluxes] = run(random_layout(problem.random, geom.domain(), 12), true);
    EXPECT_EQ(result.iterations, alone.iterations);
    EXPECT_EQ(result.residual, alone.residual);
    EXPECT_TRUE(every_copy_is(phi, whole(its_phi), geom));
    for (int axis = 0; axis < 3; ++axis)
      EXPECT_TRUE(every_copy_is(fluxes[axis], whole(its_fluxes[axis]), geom));
  }
}

}  // namespace ashlar::test::staggered
