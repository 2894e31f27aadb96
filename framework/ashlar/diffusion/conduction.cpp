#include "ashlar/diffusion/conduction.hpp"

#include <algorithm>

#include "ashlar/field/fused.hpp"

namespace ashlar::detail::diffusion {

using Values = Array4<const double>;

struct HarmonicMean {
  IntVect step;
  int comp;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& face,
                                  const Values& cells) const {
    const double below = cells(IntVect(i, j, k) - step, comp);
    const double above = cells(i, j, k, comp);
    face(i, j, k) = 2 * (below * above) / (below + above + 0x1p-1022);  // 0, not NaN, between zeros
  }
};

struct Rate {
  IntVect reach;
  RealVect weights;
  double source_scale;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<double>& rate,
                                              const Values& phi, const Values& source, const Values& x,
                                              const Values& y, const Values& z) const {
    const double centre = phi(i, j, k);
    const auto inflow = [&](const Values& faces, int di, int dj, int dk) {
      return faces(i, j, k) * (phi(i - di, j - dj, k - dk) - centre) +
             faces(i + di, j + dj, k + dk) * (phi(i + di, j + dj, k + dk) - centre);
    };
    rate(i, j, k) = source_scale * source(i, j, k) + weights[0] * inflow(x, reach[0], 0, 0) +
                    (weights[1] * inflow(y, 0, reach[1], 0) + weights[2] * inflow(z, 0, 0, reach[2]));
  }
};

// Half of Gershgorin's bound on the fastest decay. It is never below that of a body all of the cell's
// material.
struct DecayRate {
  IntVect reach;
  RealVect weights;
  int comp_step;  // 1 if each axis has its own conductivity

  template <class... Sink>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j, int k, const Values& capacity,
                                                const Values& cells, const Values& x, const Values& y,
                                                const Values& z, const Sink&... sink) const {
    const auto along = [&](int axis, const Values& faces, int di, int dj, int dk) {
      const double own = 2 * cells(i, j, k, axis * comp_step);
      const double both = faces(i, j, k) + faces(i + di, j + dj, k + dk);
      return weights[axis] * (both > own ? both : own);
    };
    const double conduction =
        along(0, x, reach[0], 0, 0) + along(1, y, 0, reach[1], 0) + along(2, z, 0, 0, reach[2]);
    return (conduction + ... + sink(i, j, k)) / capacity(i, j, k);
  }
};

// How fast the source falls as phi rises. The lesser of two one-sided slopes is not misled by a jump.
struct AddSourceSlope {
  FormulaView formula;
  Geometry geom;
  double size;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& sink, const Values& phi,
                                  const Values& source) const {
    const double step = 1e-7 * (size > 0 ? Kokkos::fabs(phi(i, j, k)) + size / 1000 : 1);
    double slopes[2];
    ASHLAR_DETAIL_NO_UNROLL
    for (int side = 0; side < 2; ++side) {
      const double change = side == 0 ? -step : step;
      slopes[side] = (source(i, j, k) - formula(geom.position({i, j, k}), phi(i, j, k) + change)) / change;
    }
    const double slope = Kokkos::fmin(slopes[0], slopes[1]);
    if (slope > 0 && Kokkos::isfinite(slope)) sink(i, j, k) += slope;
  }
};

namespace {

constexpr FillOptions across_faces{.faces_only = true};

std::vector<Coefficient> conductivities_of(const DiffusionProblem& problem, const Layout& layout) {
  const auto& first = Access::data(problem.conductivity[0]);
  const bool is_isotropic = first && std::ranges::all_of(problem.conductivity, [&](const Formula& each) {
                              return Access::data(each) == first;
                            });
  std::vector<Coefficient> all;
  for (int axis = 0; axis < (is_isotropic ? 1 : 3); ++axis) {
    require(!problem.conductivity[axis].varies_in_time(),
            "Diffusion: the conductivity must not depend on the time");
    all.emplace_back(problem.conductivity[axis], layout, problem.walls.geometry(), not_negative);
  }
  return all;
}

}  // namespace

Conduction::Conduction(const DiffusionProblem& problem, const Layout& layout)
    : insulated_(Walls(problem.walls.geometry()).set(Wall::even())),
      conductivity_(conductivities_of(problem, layout)),
      capacity_(problem.capacity, layout, geometry(), positive),
      conductivity_values_(layout, static_cast<int>(conductivity_.size()), geometry().reach(1)),
      capacity_values_(layout, 1, 0),
      source_(problem, layout),
      walls_(WallFlux::of_each_wall(problem, layout)),
      is_linear_(!follows_phi(problem.capacity) && !follows_phi(problem.source) &&
                 std::ranges::none_of(problem.conductivity, follows_phi) &&
                 std::ranges::none_of(walls_, &WallFlux::radiates)) {
  require(!problem.capacity.varies_in_time(), "Diffusion: the capacity must not depend on the time");
  for (int axis = 0; axis < 3; ++axis) {
    if (!geometry().is_flat(axis)) faces_[axis].emplace(layout, 1, 0, IndexType::face(axis));
  }
}

bool Conduction::slope_varies_in_time() const {
  return std::ranges::any_of(walls_, &WallFlux::conductance_varies_in_time);
}

bool Conduction::holds_a_temperature() const {
  return std::ranges::any_of(walls_,
                             [](const WallFlux& wall) { return wall.is_dirichlet() && wall.conducts(); });
}

void Conduction::update(MultiFab& phi, double time) {
  update_conductivity(phi);
  capacity_.update(capacity_values_, 0, phi, 0);
  update_time(phi, time);
}

void Conduction::update_time(MultiFab& phi, double time) {
  time_ = time;
  source_.update(phi, time);
  for (WallFlux& wall : walls_) wall.update(phi, time);
  phi.fill_boundary(insulated_, 0, across_faces);  // What crosses a wall is added apart.
}

void Conduction::update_conductivity(const MultiFab& phi) {
  const int count = conductivity_values_.ncomp();
  for (int n = 0; n < count; ++n)
    are_faces_stale_ |= conductivity_[n].update(conductivity_values_, n, phi, 0);
  if (!std::exchange(are_faces_stale_, false)) return;
  conductivity_values_.fill_boundary(insulated_, 0, across_faces);
  for (int axis = 0; axis < 3; ++axis) {
    if (!faces_[axis]) continue;
    ParallelFor(std::tie(*faces_[axis], std::as_const(conductivity_values_)),
                HarmonicMean{IntVect::unit(axis), axis % count}, "ashlar::face_conductivity");
  }
}

RealVect Conduction::inverse_squares() const {
  RealVect weights;
  for (int axis = 0; axis < 3; ++axis) {
    const double dx = geometry().cell_size()[axis];
    weights[axis] = geometry().is_flat(axis) ? 0 : 1 / (dx * dx);
  }
  return weights;
}

void Conduction::set_rate(MultiFab& rate, const MultiFab& phi) const {
  ParallelFor(std::tie(rate, phi, source_.values(), faces(0), faces(1), faces(2)),
              Rate{geometry().reach(1), inverse_squares(), source_.scale()}, "ashlar::diffusion_rate");
  for (const WallFlux& wall : walls_) wall.add_heating(rate);
}

std::pair<double, double> Conduction::power() {
  double net = source_.power();
  double gross = std::abs(net);
  for (const WallFlux& wall : walls_) {
    const double flow = wall.flow();
    net += flow;
    gross += std::abs(flow);
  }
  return {net, gross};
}

std::vector<double> Conduction::varying_flows(const MultiFab& phi, double time) {
  std::vector<double> flows;
  if (source_.varies_in_time()) flows.push_back(source_.power_at(phi, time));
  for (WallFlux& wall : walls_) {
    if (!wall.varies_in_time()) continue;
    wall.update(phi, time);
    flows.push_back(wall.flow());
  }
  return flows;
}

// No wall conducts better than one that holds a temperature, and that is within the bound.
double Conduction::stability_limit(const MultiFab& phi) const {
  const DecayRate decay{geometry().reach(1), inverse_squares(), conductivity_.size() > 1 ? 1 : 0};
  const auto limit = [&](const auto&... sink) {
    const double fastest = ParallelReduce(
        std::tie(capacity_values_, conductivity_values_, faces(0), faces(1), faces(2), sink...), Max{}, decay,
        "ashlar::diffusion_limit");
    return fastest == 0 ? std::numeric_limits<double>::infinity() : 1 / fastest;
  };
  if (!source_follows_phi()) return limit();
  MultiFab sink = MultiFab::scratch(phi.layout(), 1, 0);
  sink.set(0);
  add_source_slope(sink, phi);
  return limit(sink);
}

void Conduction::add_source_slope(MultiFab& sink, const MultiFab& phi) const {
  ParallelFor(std::tie(sink, phi, source_.values()),
              AddSourceSlope{source_.coefficient().view(time_), geometry(), norm_inf(phi)},
              "ashlar::source_slope");
}

// Multigrid's coarse levels do best with a Dirichlet wall as a wall. Any other is a sink in the cells beside
// it.
EllipticOperator Conduction::slope(MultiFab& sink, const MultiFab& phi, double capacity_weight) const {
  sink.linear_combination(capacity_weight, capacity_values_, 0, capacity_values_);
  if (source_follows_phi()) add_source_slope(sink, phi);
  for (const WallFlux& wall : walls_) {
    if (!wall.is_dirichlet()) wall.add_conductance(sink);
  }
  return {.a = 1, .b = 1, .a_cells = &sink, .b_faces = {&faces(0), &faces(1), &faces(2)}};
}

Walls Conduction::slope_walls() const {
  Walls walls = insulated_;
  for (const WallFlux& wall : walls_) {
    if (wall.is_dirichlet()) walls.set(wall.side().axis, wall.side().side, Wall::odd());
  }
  return walls;
}

}  // namespace ashlar::detail::diffusion
