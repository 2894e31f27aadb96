// Conservation laws against a plain loop over the whole grid, and against exact solutions.
#include <cmath>

#include "support/fields.hpp"

namespace ashlar::test {
namespace laws {

using Method = FiniteVolume::Method;
using Scalar = ConservationLaw<1>;
using Plane = ConservationLaw<1, 2>;
using Line = ConservationLaw<1, 1>;

// It is not periodic, so it shows whether a period's two end faces are one.
KOKKOS_INLINE_FUNCTION double wind(int axis, const RealVect& p, double time) {
  return 1 - axis + p[0] - 0.5 * p[1] + 0.3 * p[2] + time;
}

KOKKOS_INLINE_FUNCTION double upwind(double speed, double left, double right) {
  return speed * (speed > 0 ? left : right);
}

// Unlimited slopes undershoot at every jump, which only the fallback keeps above 0.
FiniteVolume transport(MultiFab& u, const Walls& walls, Method method) {
  const auto flux = KOKKOS_LAMBDA(const Scalar::Face& face) {
    return Scalar::State{
        {upwind(wind(face.axis, face.position(), face.time()), face.left[0], face.right[0])}};
  };
  const auto speeds = KOKKOS_LAMBDA(const Scalar::Cell& cell) {
    return RealVect(6 + cell.time(), 6, 6 + cell.position()[0]);
  };
  const auto is_positive = KOKKOS_LAMBDA(const Scalar::State& w) { return w[0] >= 0; };
  const auto law = Scalar().flux(flux).wave_speed(speeds).admissible(is_positive);
  return {u, walls, law.limiter(SlopeLimiter::Unlimited()), {.method = method}};
}

// du/dt + du/dx = nu (d/dx + d/dy)^2 u - decay u
FiniteVolume drift_and_spread(MultiFab& u, const Walls& walls, Method method, double nu, double decay) {
  const auto flux = KOKKOS_LAMBDA(const Plane::Face& face) {
    const IntVect back = -IntVect::unit(face.axis);
    const IntVect side = IntVect::unit(1 - face.axis);
    const double along = (face.conserved(0)[0] - face.conserved(-1)[0]) / face.cell_size()[face.axis];
    const double across = (face.conserved(side)[0] + face.conserved(back + side)[0] -
                           face.conserved(-side)[0] - face.conserved(back - side)[0]) /
                          (4 * face.cell_size()[1 - face.axis]);
    return Plane::State{{(face.axis == 0 ? face.left[0] : 0) - nu * (along + across)}};
  };
  const auto speeds = KOKKOS_LAMBDA(const Plane::Cell& cell) {
    return RealVect(1 + 2 * nu / cell.cell_size()[0], 2 * nu / cell.cell_size()[1], 0);
  };
  const auto source = KOKKOS_LAMBDA(const Plane::Cell& cell) {
    return Plane::State{{-decay * cell.state[0]}};
  };
  const auto law = Plane().flux(flux).wave_speed(speeds).source(source);
  return {u, walls, law.limiter(SlopeLimiter::Unlimited()), {.method = method}};
}

// Advection at unit speed, from the fifth-order polynomial through the cells.
FiniteVolume fifth_order(MultiFab& u, const Walls& walls, int reach) {
  const auto flux = KOKKOS_LAMBDA(const Line::Face& face) {
    const auto at = [&](int cell) { return face.conserved(cell)[0]; };
    return Line::State{{(2 * at(-3) - 13 * at(-2) + 47 * at(-1) + 27 * at(0) - 3 * at(1)) / 60}};
  };
  const auto speeds = KOKKOS_LAMBDA(const Line::Cell&) { return RealVect(1, 0, 0); };
  return {u, walls, Line().flux(flux).wave_speed(speeds).reach(reach), {.method = Method::ssp3}};
}

constexpr std::array all_methods = {Method::hancock, Method::ssp2, Method::ssp3};

// `transport` on a periodic grid, as the textbook has it, with every flux stored.
struct PlainTransport {
  using Values = std::vector<double>;
  Geometry geom;

  std::int64_t place(const IntVect& p) const {
    const IntVect size = geom.domain().size();
    return detail::place_in(geom.domain(), p - size * coarsen(p - geom.domain().lo(), size));
  }

  double speed(int axis, const IntVect& face, double time) const {
    return wind(axis, geom.position(detail::nth_point(geom.domain(), place(face)), IndexType::face(axis)),
                time);
  }

  template <class Flux>
  double outflow(const IntVect& p, const Flux& flux) const {
    double total = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (!geom.is_flat(axis))
        total += (flux(axis, p + IntVect::unit(axis)) - flux(axis, p)) / geom.cell_size()[axis];
    }
    return total;
  }

  // A forward-Euler step whose faces are first carried `lead` ahead.
  Values stage(const Values& u, double time, double dt, double lead) const {
    const auto half_slope = [&](int axis, const IntVect& p) {
      return (u[place(p + IntVect::unit(axis))] - u[place(p - IntVect::unit(axis))]) / 4;
    };
    Values centre = u;
    for_each_point(geom.domain(), [&](const IntVect& p) {
      centre[place(p)] -=
          lead * outflow(p, [&](int axis, const IntVect& face) {
            return speed(axis, face, time) * (u[place(p)] + (face == p ? -1 : 1) * half_slope(axis, p));
          });
    });
    Values next = u;
    for_each_point(geom.domain(), [&](const IntVect& p) {
      next[place(p)] -= dt * outflow(p, [&](int axis, const IntVect& face) {
                          const IntVect left = face - IntVect::unit(axis);
                          return upwind(speed(axis, face, time), centre[place(left)] + half_slope(axis, left),
                                        centre[place(face)] - half_slope(axis, face));
                        });
    });
    return next;
  }

  Values step(const Values& u, Method method, double time, double dt) const {
    const auto blend = [&](double share, Values v) {
      for (std::size_t n = 0; n < u.size(); ++n) v[n] = (1 - share) * u[n] + share * v[n];
      return v;
    };
    if (method == Method::hancock) return stage(u, time + dt / 2, dt, dt / 2);
    const Values twice = stage(stage(u, time, dt, 0), time + dt, dt, 0);
    if (method == Method::ssp2) return blend(0.5, twice);
    return blend(2.0 / 3, stage(blend(0.25, twice), time + dt / 2, dt, 0));
  }
};

// The greatest difference from `exact(index)` over this rank's valid cells, and then over the ranks.
template <class Exact>
double distance(const MultiFab& u, const Exact& exact) {
  double greatest = 0;
  for (const MFIter& mfi : u.mfiter()) {
    const HostBox<double> box(u, mfi);
    for_each_point(mfi.validbox(),
                   [&](const IntVect& p) { greatest = Max{}(greatest, std::abs(box.at(p) - exact(p))); });
  }
  return world().all_reduce(greatest, Max{});
}

double distance_between(const MultiFab& u, const MultiFab& v) {
  MultiFab difference(u.layout(), 1, 0);
  difference.copy_from(v);
  difference.add(u, -1);
  return norm_inf(difference);
}

// Each set of flat axes in turn. The first axis that is not flat is sometimes longer than a tile.
Geometry grid_for(int trial, Random& random, bool periodic) {
  const int mask = 1 + trial % 7;
  IntVect cells = random.vect(2, mask == 7 ? 9 : 19);
  if (trial % 2 == 0) cells[mask % 2 == 1 ? 0 : mask == 4 ? 2 : 1] = random.between(129, 150);
  if (mask == 7 && trial % 2 == 0) cells = {cells[0], 18, 2};
  for (int axis = 0; axis < 3; ++axis) cells[axis] = (mask >> axis & 1) != 0 ? cells[axis] : 1;
  const IntVect lo = random.vect(-5, 5);
  return {Box(lo, lo + cells - 1), {0, 0, 0}, {1, 1, 1}, {periodic, periodic, periodic}};
}

TEST(FiniteVolume, AgreesWithAPlainLoopOnAnyBoxesAndAxes) {
  Random random(1701);
  for (int trial = 0; trial < 21; ++trial) {
    const PlainTransport plain{grid_for(trial, random, true)};
    const Method method = all_methods[trial % 3];
    PlainTransport::Values values(plain.geom.domain().num_points());
    for (double& value : values) value = random.real(10, 11);
    MultiFab u(random_layout(random, plain.geom.domain(), trial % 4), 1, random.vect(0, 3));
    assign_valid(u, [&](const IntVect& p, int) { return values[plain.place(p)]; });
    FiniteVolume solver = transport(u, Walls(plain.geom), method);
    const double dt = std::min(0.01, solver.stability_limit(0));
    const double next_limit = solver.step(0.25, dt);
    EXPECT_EQ(next_limit, solver.stability_limit(0.25 + dt));
    values = plain.step(values, method, 0.25, dt);
    EXPECT_LT(distance(u, [&](const IntVect& p) { return values[plain.place(p)]; }), 1e-13)
        << "trial " << trial;
  }
}

TEST(FiniteVolume, FallsBackConservativelyAndWithTheSameBitsOnAnyBoxes) {
  Random random(1702);
  for (int trial = 0; trial < 7; ++trial) {
    const PlainTransport plain{grid_for(2 * trial + 1, random, true)};
    const Box domain = plain.geom.domain();
    PlainTransport::Values values(domain.num_points());
    for (double& value : values) value = random.coin() ? 1 : 1e-3;
    values[0] = 1;
    values[1] = 1e-3;
    const Method method = all_methods[trial % 3];
    const auto result_on = [&](const Layout& layout) {
      MultiFab u(layout, 1, 0);
      assign_valid(u, [&](const IntVect& p, int) { return values[plain.place(p)]; });
      const double total = u.sum();
      FiniteVolume solver = transport(u, Walls(plain.geom), method);
      double limit = solver.stability_limit(0);
      for (int step = 0; step < 3; ++step) limit = solver.step(0, limit);
      EXPECT_GE(u.min(), 0);
      EXPECT_NEAR(u.sum(), total, 1e-14 * total);
      return u;
    };
    EXPECT_EQ(
        distance_between(result_on(chopped(plain.geom, 256)), result_on(random_layout(random, domain, 5))),
        0);
  }
}

TEST(FiniteVolume, FallsBackOnlyRoundTheCellThatNeedsIt) {
  // The wind is 1 + x. Ahead of the jump, the unlimited slope would give cell 5 a flux of -1/4 of it.
  const Geometry geom = unit_cube({16, 1, 1});
  const PlainTransport plain{geom};
  PlainTransport::Values values(16, 1);
  for (int i = 2; i <= 5; ++i) values[i] = 0;
  MultiFab u(chopped(geom, 3), 1, 0);
  assign_valid(u, [&](const IntVect& p, int) { return values[p[0]]; });
  transport(u, Walls(geom), Method::ssp2).step(0, 1e-3);
  values = plain.step(values, Method::ssp2, 0, 1e-3);
  EXPECT_LT(std::ranges::min(values), -1e-3);
  EXPECT_GE(u.min(), 0);
  const std::vector<double> far = probe(u, geom, {geom.position({10, 0, 0}), geom.position({14, 0, 0})});
  EXPECT_NEAR(far[0], values[10], 1e-15);
  EXPECT_NEAR(far[1], values[14], 1e-15);
}

TEST(FiniteVolume, NamesAStateThatItCannotMendAndKeepsTheLastGoodOne) {
  const Geometry geom = unit_cube({8, 1, 1}, false);
  const auto spike = [](const IntVect& p, int = 0) { return p[0] == 5 ? 1.0 : 0.0; };
  MultiFab u(chopped(geom, 3), 1, 0);
  assign_valid(u, spike);
  const Walls open = Walls(geom).set(0, Wall::extrapolate(0));
  for (const Method method : all_methods) {
    EXPECT_TRUE(
        fails_with("to time 1, even with first-order fluxes: at cell (5,0,0), position (0.6875, 0.5, 0.5)",
                   [&] { transport(u, open, method).step(0, 1); }));
    EXPECT_EQ(distance(u, spike), 0);
  }
  const Walls negative = Walls(open).set(0, Side::hi, Wall::fixed(-2));
  EXPECT_TRUE(
      fails_with("3 and in the ghost beyond the hi wall of x, at (1, 0.5, 0.5), the state (-2) is not",
                 [&] { transport(u, negative, Method::hancock).stability_limit(3); }));
  u.scale(-1);
  EXPECT_TRUE(fails_with("(0.6875, 0.5, 0.5), the state (-1) is not",
                         [&] { transport(u, open, Method::hancock).stability_limit(0); }));
}

TEST(FiniteVolume, TakesDiffusiveFluxesAndSourcesAtSecondOrder) {
  constexpr double k = 2 * M_PI;
  constexpr double end = 0.2;
  for (const Method method : all_methods) {
    // Hancock's one stage is forward Euler for what the cells themselves give, so it is tested without.
    const double nu = method == Method::hancock ? 0 : 0.005;
    const auto error = [&](int cells) {
      const Geometry geom = unit_cube({cells, cells, 1});
      const auto exact = [&](const IntVect& p, double t) {
        const RealVect x = geom.position(p);
        return std::exp(-(4 * nu * k * k + 2) * t) * std::sin(k * (x[0] + x[1] - t));
      };
      MultiFab u(chopped(geom, 16), 1, 0);
      assign_valid(u, [&](const IntVect& p, int) { return exact(p, 0); });
      FiniteVolume solver = drift_and_spread(u, Walls(geom), method, nu, 2);
      const auto steps = static_cast<int>(std::ceil(end / (0.8 * solver.stability_limit(0))));
      for (int step = 0; step < steps; ++step) solver.step(step * end / steps, end / steps);
      return distance(u, [&](const IntVect& p) { return exact(p, end); });
    };
    const double fine = error(32);
    EXPECT_LT(fine, 0.005);
    EXPECT_GT(error(16) / fine, 3.4);
  }
}

TEST(FiniteVolume, StepsALoneCellByItsSource) {
  const Geometry geom = unit_cube(1);
  MultiFab u(chopped(geom, 1), 1, 0);
  u.set(1);
  EXPECT_EQ(drift_and_spread(u, Walls(geom), Method::hancock, 0, 1).step(0, 0.5),
            std::numeric_limits<double>::infinity());
  EXPECT_EQ(u.max(), 1 - 0.5 + 0.125);
}

TEST(FiniteVolume, LetsAFluxReachFurtherForAHigherOrder) {
  const auto error = [](int cells, int reach) {
    const Geometry geom = unit_cube({cells, 1, 1});
    const auto wave = [&](const IntVect& p, double t) {
      return std::sin(2 * M_PI * (geom.position(p)[0] - t));
    };
    MultiFab u(chopped(geom, 9), 1, 0);
    assign_valid(u, [&](const IntVect& p, int) { return wave(p, 0); });
    FiniteVolume solver = fifth_order(u, Walls(geom), reach);
    for (int step = 0; step < 10; ++step) solver.step(step * 1e-3, 1e-3);
    return distance(u, [&](const IntVect& p) { return wave(p, 0.01); });
  };
  EXPECT_NEAR(std::log2(error(16, 3) / error(32, 3)), 5, 0.1);
  if (detail::checked_build && world().size() == 1 && !detail::on_gpu()) {
    EXPECT_TRUE(fails_with("beyond its law's reach of 2", [&] { error(16, 2); }));
  }
}

TEST(FiniteVolume, RefusesAFieldThatDoesNotFitItsLaw) {
  const Geometry geom = unit_cube({4, 4, 1});
  MultiFab pair(chopped(geom, 4), 2, 0);
  MultiFab part(Layout(BoxArray(Box(0, {1, 3, 0}), 4), world()), 1, 0);
  MultiFab u(chopped(geom, 4), 1, 0);
  EXPECT_TRUE(fails_with("the field has 2 on cells", [&] { transport(pair, Walls(geom), Method::ssp2); }));
  EXPECT_TRUE(fails_with("must cover the domain", [&] { transport(part, Walls(geom), Method::ssp2); }));
  EXPECT_TRUE(fails_with("has no flux along y", [&] { fifth_order(u, Walls(geom), 3); }));
  EXPECT_TRUE(fails_with("dt must be finite", [&] { transport(u, Walls(geom), Method::ssp2).step(0, NAN); }));
}

}  // namespace laws
}  // namespace ashlar::test
