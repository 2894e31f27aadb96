// Seeded mixes of wall conditions, with an oracle that works out any ghost from their definitions.
#pragma once

#include <cmath>
#include <functional>

#include "support/fields.hpp"

namespace ashlar::test {

struct Shifted {
  KOKKOS_FUNCTION double operator()(const WallPoint& p, const Array4<const double>& u) const {
    return 0.5 * u(p.mirror, p.comp) + p.position[0] - p.position[1] * p.position[2] + p.time;
  }
};

class RandomWalls {
 public:
  /// With `steady`, nothing varies in time and no condition is custom.
  RandomWalls(Random& random, const Geometry& geom, int ncomp, bool steady, bool with_custom = true)
      : walls(geom), geom_(geom), steady_(steady) {
    for (int n = 0; n < 6 * ncomp; ++n) {
      const Condition& c = conditions_.emplace_back(
          Condition{static_cast<Kind>(random.between(0, steady || !with_custom ? linear : custom)),
                    formula(random, 2), formula(random, 2), formula(random, 0)});
      const Wall choices[] = {
          Wall::dirichlet(c.c), Wall::neumann(c.c),   Wall::robin(c.a, c.b, c.c), Wall::even(),
          Wall::odd(),          Wall::extrapolate(0), Wall::extrapolate(1),       Wall::custom(Shifted{})};
      if (!geom.is_periodic(n / 2 % 3))
        walls.set(n / 2 % 3, static_cast<Side>(n % 2), choices[c.kind], n / 6);
    }
  }

  /// The value at any index. Only the axes in `active` have their walls applied.
  double oracle(const std::function<double(const IntVect&, int)>& inside, IndexType type,
                const IntVect& active, const IntVect& index, int comp, double time) const {
    const IntVect p = wrapped(index, geom_);
    const Box domain = convert(geom_.domain(), type);
    for (int axis = 2; axis >= 0; --axis) {
      for (int side = 0; side < 2 && !geom_.is_periodic(axis) && active[axis] != 0; ++side) {
        const int out = 2 * side - 1;
        const int last = (side == 0 ? domain.lo() : domain.hi())[axis];
        const int layer = (p[axis] - last) * out;
        const bool nodal = type.nodal()[axis] != 0;
        const Condition& c = conditions_[6 * comp + 2 * axis + side];
        RealVect x = geom_.position(p, type);
        const double ghost_x = x[axis];
        x[axis] = (side == 0 ? geom_.lo() : geom_.hi())[axis];
        if (layer == 0 && nodal && (c.kind == dirichlet || c.kind == odd))
          return c.kind == odd ? 0 : c.c(x, time);
        if (layer <= 0) continue;
        const auto u = [&](int depth) {
          return oracle(inside, type, active, p.with(axis, last - out * depth), comp, time);
        };
        const int mirror = nodal ? layer : layer - 1;
        const double h = 2 * std::abs(ghost_x - x[axis]);
        switch (c.kind) {
          case dirichlet:
            return 2 * c.c(x, time) - u(mirror);
          case neumann:
            return u(mirror) + h * c.c(x, time);
          case robin:
            return (c.c(x, time) - u(mirror) * (c.a(x, time) / 2 - c.b(x, time) / h)) /
                   (c.a(x, time) / 2 + c.b(x, time) / h);
          case even:
            return u(mirror);
          case odd:
            return -u(mirror);
          case constant:
            return u(0);
          case linear:
            return domain.size()[axis] == 1 ? u(0) : (1 + layer) * u(0) - layer * u(1);
          case custom:
            return 0.5 * u(mirror) + x[0] - x[1] * x[2] + time;
        }
      }
    }
    return inside(p, comp);
  }

  Walls walls;

 private:
  enum Kind { dirichlet, neumann, robin, even, odd, constant, linear, custom };
  struct Condition {
    Kind kind;
    Formula a, b, c;
  };

  // Within 1 of `mean`.
  Formula formula(Random& random, double mean) const {
    const double k = random.real(0.5, 1);
    switch (random.between(0, steady_ ? 1 : 3)) {
      case 0:
        return mean + k;
      case 1:
        return [=](double x, double y, double z) { return mean + std::sin(k * x + 2 * y - 3 * z); };
      case 2:
        return [=](double t) { return mean + std::cos(k * t); };
      default:
        return [=](double x, double y, double z, double t) { return mean + std::sin(x - k * y + z * t); };
    }
  }

  Geometry geom_;
  bool steady_;
  std::vector<Condition> conditions_;
};

}  // namespace ashlar::test
