#include "ashlar/diffusion/conduction.hpp"

#include <algorithm>

#include "ashlar/diffusion/euler_launch.hpp"

namespace ashlar::detail::diffusion {

struct AddHeat {
  VaryingCapacity law;
  double dt;

  /// `next` holds the rate at first.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<double>& next,
                                              const Values& phi, const Values& capacity) const {
    next(i, j, k) = law.after({i, j, k}, phi(i, j, k), dt * next(i, j, k), capacity(i, j, k));
  }
};

template <class Law>
struct HeatBetween {
  Law law;
  CellReader capacity;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j, int k, const Values& from, const Values& to,
                                                const Values& capacities) const {
    return law.heat({i, j, k}, from(i, j, k), to(i, j, k), capacity(capacities(i, j, k)));
  }
};

struct ExcessChange {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j, int k, const Values& phi,
                                                const Values& next) const {
    return excess_change(phi(i, j, k), next(i, j, k));
  }
};

struct SetToZero {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<double>& cells) const {
    cells(i, j, k) = 0;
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

Box clear_of(const std::vector<WallFlux>& walls, const Box& domain) {
  IntVect lo = domain.lo();
  IntVect hi = domain.hi();
  for (const WallFlux& wall : walls) {
    const WallSide& side = wall.side();
    (side.side == Side::lo ? lo : hi)[side.axis] -= side.outward();
  }
  return {lo, hi};
}

double limit_for(double decay_rate) {
  return decay_rate == 0 ? std::numeric_limits<double>::infinity() : 1 / decay_rate;
}

}  // namespace

MultiFab& with_ghosts(MultiFab& phi, const Geometry& geom) {
  const BoxArray& boxes = phi.layout().boxes();
  require(phi.ncomp() == 1 && phi.type() == IndexType::cell(),
          "Diffusion: phi must have one component, on cells");
  require(boxes.bounds() == geom.domain() && boxes.num_cells() == geom.domain().num_points(),
          "Diffusion: phi must cover the domain, ", geom.domain());
  if (all_le(geom.reach(1), phi.nghost())) return phi;
  MultiFab wider(phi.layout(), 1, max(phi.nghost(), geom.reach(1)));
  wider.copy_from(phi);
  return phi = std::move(wider);
}

Conduction::Conduction(const DiffusionProblem& problem, const Layout& layout, Purpose purpose)
    : insulated_(Walls(problem.walls.geometry()).set(Wall::even())),
      conductivity_(problem, layout, purpose),
      capacity_(problem.capacity, layout, geometry(), positive),
      source_(problem, layout, /*is_scaled_by_caller=*/is_for_a_level(purpose)),
      walls_(WallFlux::of_each_wall(problem, layout)),
      interior_(clear_of(walls_, geometry().domain())),
      is_linear_(!follows_phi(problem.capacity) && !follows_phi(problem.source) &&
                 std::ranges::none_of(problem.conductivity, follows_phi) &&
                 std::ranges::none_of(walls_, &WallFlux::radiates)) {
  require(!problem.capacity.varies_in_time(), "Diffusion: the capacity must not depend on the time");
}

bool Conduction::slope_varies_in_time() const {
  return std::ranges::any_of(walls_, &WallFlux::conductance_varies_in_time);
}

bool Conduction::holds_a_temperature() const {
  return std::ranges::any_of(walls_,
                             [](const WallFlux& wall) { return wall.is_dirichlet() && wall.conducts(); });
}

void Conduction::update(MultiFab& phi, double time) {
  conductivity_.update(phi, insulated_);
  capacity_.update(phi, 0);
  update_time(phi, time);
}

void Conduction::update_time(MultiFab& phi, double time) {
  time_ = time;
  source_.update(phi, time);
  for (WallFlux& wall : walls_)
    wall.update(phi, time, conductivity_.cells(), conductivity_.comp_for(wall.side().axis));
  phi.fill_boundary(insulated_, 0, {.faces_only = true});  // What crosses a wall is added apart.
}

// Only the cells outside the interior are set.
void Conduction::set_wall_heating(MultiFab& cells) const {
  if (walls_.empty()) return;
  const FieldShape& shape = storage(cells);
  const CacheKey key = cache_key("beside walls", interior_.lo(), interior_.hi());
  const WorkTable& layers = cached_table(shape, key, [&](int local) {
    std::vector<Box> pieces{shape.validbox(local)};
    if (!interior_.empty()) subtract(pieces, interior_);
    return pieces;
  });
  for_each_cell(layers, fuse(SetToZero{}, 0, std::tie(cells)), "ashlar::wall_heating", {});
  for (const WallFlux& wall : walls_) wall.add_heating(cells);
}

// Calls `launch(fields, kernel)` for a step of `dt`, or without one for the rate.
template <class Launch>
auto Conduction::with_euler_update(MultiFab& next, const MultiFab& phi, std::optional<double> dt,
                                   const Launch& launch) const {
  set_wall_heating(next);
  const CellValues& source = source_.values();
  return conductivity_.with_stencil(phi, [&]<class Faces>(const SevenPoint<Faces>& stencil,
                                                          const MultiFab& conductivity) {
    return launch(std::tie(next, phi, conductivity, dt ? capacity_.field_or(phi) : phi, source.field_or(phi)),
                  EulerUpdate<Faces>{.conduct = stencil,
                                     .capacity = dt ? capacity_.reader() : CellReader(1),
                                     .source = source.reader(),
                                     .source_scale = source_.scale(),
                                     .interior = interior_,
                                     .keep = dt ? 1.0 : 0.0,
                                     .dt = dt.value_or(1)});
  });
}

void Conduction::set_rate(MultiFab& rate, const MultiFab& phi) const {
  with_euler_update(rate, phi, std::nullopt, [](const auto& fields, const auto& kernel) {
    launch_euler(fields, kernel, "ashlar::diffusion_rate");
  });
}

void Conduction::advance(MultiFab& next, const MultiFab& phi, double dt) const {
  if (follows_phi(capacity_.formula())) {
    set_rate(next, phi);
    return ParallelFor(std::tie(next, phi, capacity_.field_or(phi)), AddHeat{varying_capacity(phi), dt},
                       "ashlar::diffusion_step");
  }
  with_euler_update(next, phi, dt, [](const auto& fields, const auto& kernel) {
    launch_euler(fields, kernel, "ashlar::diffusion_step");
  });
}

ExplicitStep Conduction::advance_and_check(MultiFab& next, const MultiFab& phi, double dt) const {
  if (follows_phi(capacity_.formula()) || source_follows_phi()) {
    const double limit = stability_limit(phi);
    if (is_unstable(dt, limit)) return {limit};
    advance(next, phi, dt);
    return {limit, ParallelReduce(std::tie(phi, std::as_const(next)), Max{}, ExcessChange{},
                                  "ashlar::diffusion_change") > 0};
  }
  const auto [decay_rate, excess] =
      with_euler_update(next, phi, dt, [](const auto& fields, const auto& kernel) {
        return reduce_euler(fields, kernel, "ashlar::diffusion_step");
      });
  return {limit_for(decay_rate), excess > 0};
}

// Heating can raise the conductivity so far within a step that the limit at its start means nothing.
Conduction::Attempt Conduction::try_to_advance(MultiFab& next, const MultiFab& phi, double dt) {
  const ExplicitStep taken = advance_and_check(next, phi, dt);
  if (is_unstable(dt, taken.limit)) return {false, taken.limit};
  if (!taken.is_large) return {true, taken.limit};
  update(next, time_ + dt);
  const double limit = stability_limit(next);
  return {limit >= dt / 2, limit < dt / 2 ? std::max(limit, dt / 10) : limit, true};
}

void Conduction::fill_for_slopes(MultiFab& phi, double time) {
  phi.fill_boundary(insulated_, 0);
  for (WallFlux& wall : walls_) {
    wall.update(phi, time);
    wall.set_ghosts(phi);
  }
}

std::pair<double, double> Conduction::power(const Cover& cover) {
  double net = source_.power(cover);
  double gross = std::abs(net);
  for (const WallFlux& wall : walls_) {
    const double flow = wall.flow(cover);
    net += flow;
    gross += std::abs(flow);
  }
  return {net, gross};
}

double Conduction::heat_between(const MultiFab& from, const MultiFab& sampled, const MultiFab& phi,
                                const Cover& cover) const {
  return cell_volume(geometry()) * with_capacity_law(phi, [&]<class Law>(const Law& law) {
           return reduce_uncovered<Sum>(std::tie(from, sampled, capacity_.field_or(sampled)), cover,
                                        HeatBetween<Law>{law, capacity_.reader()}, "ashlar::stored_heat");
         });
}

std::vector<double> Conduction::varying_flows(const MultiFab& phi, double time, const Cover& cover) {
  std::vector<double> flows;
  if (source_.varies_in_time()) flows.push_back(source_.power_at(phi, time, cover));
  for (WallFlux& wall : walls_) {
    if (!wall.varies_in_time()) continue;
    wall.update(phi, time);
    flows.push_back(wall.flow(cover));
  }
  return flows;
}

double Conduction::stability_limit(const MultiFab& phi) const {
  std::optional<MultiFab> sink;
  if (source_follows_phi()) {
    sink = MultiFab::scratch(phi.layout(), 1, 0);
    sink->set(0);
    add_source_slope(*sink, phi);
  }
  return limit_for(conductivity_.with_stencil(
      phi, [&]<class Faces>(const SevenPoint<Faces>& stencil, const MultiFab& conductivity) {
        return ParallelReduce(std::tie(phi, conductivity, capacity_.field_or(phi), sink ? *sink : phi), Max{},
                              DecayRate<Faces>{stencil, capacity_.reader(),
                                               CellReader(sink ? std::nullopt : std::optional(0.0))},
                              "ashlar::diffusion_limit");
      }));
}

void Conduction::add_source_slope(MultiFab& sink, const MultiFab& phi) const {
  const CellValues& source = source_.values();
  ParallelFor(std::tie(sink, phi, source.field_or(phi)),
              AddSourceSlope{source.coefficient().view(time_), geometry(), norm_inf(phi)},
              "ashlar::source_slope");
}

// Multigrid's coarse levels do best with a Dirichlet wall as a wall. Any other is a sink in the cells beside
// it.
EllipticOperator Conduction::slope(MultiFab& sink, const MultiFab& phi, double capacity_weight) {
  if (const MultiFab* capacity = capacity_.field()) {
    sink.linear_combination(capacity_weight, *capacity, 0, *capacity);
  } else {
    sink.set(capacity_weight * capacity_.uniform().value());
  }
  if (source_follows_phi()) add_source_slope(sink, phi);
  for (const WallFlux& wall : walls_) {
    if (!wall.is_dirichlet()) wall.add_conductance(sink);
  }
  EllipticOperator op = conductivity_.elliptic_operator();
  op.a = 1;
  op.a_cells = &sink;
  return op;
}

Walls Conduction::slope_walls() const {
  Walls walls = insulated_;
  for (const WallFlux& wall : walls_) {
    if (wall.is_dirichlet()) walls.set(wall.side().axis, wall.side().side, Wall::odd());
  }
  return walls;
}

}  // namespace ashlar::detail::diffusion
