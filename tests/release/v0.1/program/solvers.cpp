// Stencil, RungeKutta, cfl_limit and Multigrid, on problems whose discrete answers are known.
#include "released_api.hpp"

namespace released {

void stencils(const Layout& layout) {
  const Geometry geom = brick(true);
  MultiFab u(layout, 1, 0);
  u.set([](double x, double, double) { return x < 1 ? 16.0 : 0.0; }, geom);
  Stencil<1> spread(u, Walls(geom));
  const auto smooth = KOKKOS_LAMBDA(const Stencil<1>::Point& p) {
    return (p(-1, 0, 0) + 2 * p(0, 0, 0) + p(1, 0, 0)) / 4;
  };
  spread.advance(2, smooth);
  check(u.max() == 6 && peek(u, {6, 0, 0}, {6, 0, 0}) == 1);
  check(spread.steps_per_pass() >= 1 && !spread.reason().empty());

  // The wall's value is 1 and then 2, so the ghost is 2 and then 4 - 0.5.
  const Walls walls =
      Walls(brick(false)).set(Wall::even()).set(0, Side::lo, Wall::dirichlet([](double t) { return t; }));
  MultiFab v(layout, 1, 0);
  Stencil<1>(v, walls, StencilOptions{1, true})
      .advance(2, [](std::int64_t n) { return 1.0 + static_cast<double>(n); }, smooth, "smooth");
  check(v.max() == 1.125);
}

void stencil_with_coefficients(const Layout& layout) {
  using Pair = Stencil<2, 2, 1>;
  const Geometry geom = brick(true);
  const Formula position = [](double x, double, double) { return x; };
  MultiFab state(layout, 2, 0);
  MultiFab weights(layout, 1, 0);
  state.set(position, geom, 1);
  weights.set(position, geom);
  const StencilOptions options{.steps_per_pass = 1, .overlap = false};
  check(options.steps_per_pass == 1 && options.overlap == false && !StencilOptions{}.overlap);
  Pair pair(state, Walls(geom), options, std::move(weights));
  pair.advance(
      1,
      KOKKOS_LAMBDA(const Pair::Point& p) {
        return Kokkos::Array<double, 2>{
            {p(2, 0, 0, 1) * p.coefficient(1, 0, 0, 0), p(0, 0, 0, 0) + p.coefficient(0, 0, 0)}};
      },
      "pair");
  check(pair.steps_per_pass() == 1 && peek(state, 0, 0) == 2.5 * 1.5 && state.max(1) == 7.5);
}

void runge_kutta(const Layout& layout) {
  const Walls walls(brick(true));
  // One step of du/dt = u gives the first terms of exp(dt), and one of du/dt = t is exact.
  const std::pair<RungeKutta::Method, double> growths[] = {{RungeKutta::Method::ssp2, 2.5},
                                                           {RungeKutta::Method::ssp3, 8.0 / 3},
                                                           {RungeKutta::Method::rk4, 65.0 / 24}};
  for (const auto& [method, growth] : growths) {
    MultiFab u(layout, 1, 1);
    u.set(1);
    RungeKutta(u, walls, method).step(0, 1, [](MultiFab& dudt, const MultiFab& now, double) {
      dudt.copy_from(now);
    });
    check(near(u.min(), growth));
    RungeKutta stepper(u, walls, method, {.faces_only = true});
    stepper.step(3, 2, [](MultiFab& dudt, const MultiFab&, double t) { dudt.set(t); });
    check(near(u.max(), growth + 8));
  }
}

void courant_limit(const Layout& layout) {
  MultiFab u(layout, 1, 0);
  u.set([](double x, double, double) { return -x; }, brick(true));
  const auto speeds = KOKKOS_LAMBDA(int i, int j, int k, Read v) { return RealVect(v(i, j, k), 0.25, 0.25); };
  check(cfl_limit(u, brick(true), speeds) == 0.125);
  check(cfl_limit(std::tie(u), brick(true), speeds, "courant") == 0.125);
}

void poisson(const Layout& layout) {
  const Geometry geom = brick(false);
  const Walls walls = Walls(geom).set(Wall::even()).set(0, Wall::dirichlet(0));
  MultiFab phi(layout, 1, 0);
  MultiFab f(layout, 1, 0);
  f.set(1);
  Multigrid solver(layout, walls);
  const auto [iterations, initial_residual, residual, at_rounding_floor, removed_mean] = solver.solve(phi, f);
  check(iterations > 0 && near(initial_residual, 1) && residual <= 1e-10 && !at_rounding_floor);
  // The answer is x (8 - x) / 2 + 1 / 8.
  check(removed_mean == 0 && near(phi.min(), 2, 1e-8) && near(phi.max(), 8, 1e-8));
  solver.apply(f, phi);
  check(near(f.min(), 1, 1e-8) && near(f.max(), 1, 1e-8));

  Multigrid singular(layout, Walls(brick(true)), {});
  f.set([](double x, double, double) { return x; }, geom);
  phi.set(5);
  check(throws<Error>([&] { singular.solve(phi, f); }) && phi.max() == 5);
  const SolveResult result = singular.solve(phi, f, {.remove_mean = true});
  check(near(result.removed_mean, 4) && near(phi.sum(), 5 * 64, 1e-10) && near(phi.max(), 9.375, 1e-8));

  const SolveResult named{
      .iterations = 1, .initial_residual = 2, .residual = 3, .at_rounding_floor = true, .removed_mean = 4};
  const SolveResult listed{1, 2, 3, true, 4};
  check(listed.iterations == named.iterations && listed.initial_residual == named.initial_residual &&
        listed.residual == named.residual && listed.at_rounding_floor && listed.removed_mean == 4);
}

void helmholtz(const Layout& layout) {
  const Geometry geom = brick(false);
  const Formula linear = [](double x, double, double) { return 1 + x; };
  MultiFab capacity(layout, 1, 0);
  MultiFab conductivity(layout, 1, 0, IndexType::face(0));
  capacity.set(4);
  conductivity.set(linear, geom);
  const EllipticOperator op{.a = 0.5, .b = 3, .a_cells = &capacity, .b_faces = {&conductivity}};
  const auto [a, b, a_cells, b_faces] = op;
  const Walls walls =
      Walls(geom).set(Wall::even()).set(0, Wall::dirichlet([](double x, double, double, double t) {
                                          return t * (1 + x);
                                        }));
  Multigrid solver(layout, walls, EllipticOperator{a, b, a_cells, b_faces});

  // For phi = 1 + x, the operator gives 2 (1 + x) - 3.
  MultiFab phi(layout, 1, 0);
  MultiFab f(layout, 1, 0);
  phi.set(linear, geom);
  solver.apply(f, phi, 1);
  check(near(f.min(), 0, 1e-11) && near(f.max(), 14, 1e-11));
  phi.set(0);
  const SolveOptions options{
      .tolerance = 1e-12, .reduction = 1e-3, .max_iterations = 200, .time = 1, .remove_mean = false};
  const auto [tolerance, reduction, max_iterations, time, remove_mean] = options;
  const SolveResult result =
      solver.solve(phi, f, SolveOptions{tolerance, reduction, max_iterations, time, remove_mean});
  check(result.residual <= 1e-12 && near(phi.min(), 1.5, 1e-8) && near(phi.max(), 8.5, 1e-8));
}

void solvers(const Comm& comm) {
  for (const auto part :
       {stencils, stencil_with_coefficients, runge_kutta, courant_limit, poisson, helmholtz}) {
    part(brick_layout(comm));
  }
}

}  // namespace released
