#include "ashlar/diffusion/wall_flux.hpp"

#include <algorithm>
#include <cmath>

#include "ashlar/field/fused.hpp"

namespace ashlar::detail::diffusion {

struct SolveWall {
  WallFlux::Terms terms;
  double dx;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& state,
                                  const Array4<const double>& phi, const Array4<const double>& values) const {
    const WallLaw law = terms.at({i, j, k}, values);
    const WallState wall = law.solve(phi(i, j, k), values(i, j, k), dx / 2);
    state(i, j, k, WallFlux::heating) = wall.flux / dx;
    state(i, j, k, WallFlux::conductance) = Kokkos::fmax(wall.conductance, 0.0) / dx;
    state(i, j, k, WallFlux::temperature) = wall.temperature;
    state(i, j, k, WallFlux::radiating_at) = law.values[WallLaw::emissivity] > 0 ? wall.temperature : 0;
  }
};

struct MirrorInWall {
  IntVect outward;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<const double>& phi,
                                  const Array4<const double>& state, const Array4<double>& ghosts) const {
    ghosts(IntVect(i, j, k) + outward) = 2 * state(i, j, k, WallFlux::temperature) - phi(i, j, k);
  }
};

struct Ambients {
  WallFlux::Terms terms;

  KOKKOS_FUNCTION std::tuple<double, double> operator()(int i, int j, int k,
                                                        const Array4<const double>& values) const {
    const WallLaw law = terms.at({i, j, k}, values);
    const double* v = law.values;
    if (v[WallLaw::a] != 0) return {v[WallLaw::c] / v[WallLaw::a], 1.0};
    if (v[WallLaw::h] > 0) return {v[WallLaw::ambient], 1.0};
    if (v[WallLaw::emissivity] > 0) return {v[WallLaw::surroundings], 1.0};
    return {0.0, 0.0};
  }
};

namespace {

Box layer_beside(const WallSide& side) {
  return slice(side.geom.domain(), side.axis, side.last_inside(), side.last_inside());
}

Allowed allowed_for(int term) {
  if (term == WallLaw::emissivity) return {{0, 1}, "it must be from 0 to 1"};
  if (term == WallLaw::surroundings)
    return {{.lowest = 0}, "radiation needs kelvin, which are not below zero"};
  return term == WallLaw::h ? not_negative : Allowed{};
}

int count_varying(const ThermalWall& wall) {
  return static_cast<int>(std::ranges::count_if(WallLaw::formulas_of(wall), &Formula::varies_in_space));
}

}  // namespace

Layout layout_beside(const WallSide& side, const Layout& layout) {
  std::vector<Box> boxes;
  std::vector<int> owners;
  for (int n = 0; n < layout.boxes().size(); ++n) {
    const Box part = intersect(layout.boxes()[n], layer_beside(side));
    if (part.empty()) continue;
    boxes.push_back(part);
    owners.push_back(layout.owners()[n]);
  }
  return {BoxArray(boxes), DistributionMapping(owners), layout.comm()};
}

Geometry geometry_on(const WallSide& side) {
  RealVect lo = side.geom.lo();
  RealVect hi = side.geom.hi();
  const double wall = (side.side == Side::lo ? lo : hi)[side.axis];
  const double half = wall == 0 ? 1 : std::ldexp(1.0, std::ilogb(wall) - 50);
  lo[side.axis] = wall - half;
  hi[side.axis] = wall + half;
  return {layer_beside(side), lo, hi, {false, false, false}};
}

std::vector<WallFlux> WallFlux::of_each_wall(const DiffusionProblem& problem, const Layout& layout) {
  std::vector<WallFlux> all;
  const Geometry& geom = problem.walls.geometry();
  for (int axis = 0; axis < 3; ++axis) {
    if (!has_walls(geom, axis)) continue;
    for (const Side side : {Side::lo, Side::hi}) {
      const WallSide where{geom, IndexType::cell(), axis, side};
      const Wall* given = problem.walls.find(axis, side, 0);
      require(given != nullptr, "Diffusion: ", wall_name(axis, side),
              " has no condition, and the axis is not periodic");
      require(!is_custom(*given), "Diffusion: ", wall_name(axis, side), " is custom, and gives no heat flux");
      require(!fixes_ghosts(*given), "Diffusion: ", wall_name(axis, side), " is fixed; use dirichlet");
      const ThermalWall wall = as_thermal(*given);
      if (wall.other.highest_order > 0)
        throw InputError(cat(wall_name(axis, side),
                             " is extrapolate 1, which defines no flow of heat; only explicit steps of a "
                             "plain problem can take it, on one level"));
      if (is_zero(wall.is_thermal) && is_zero(wall.other.robin.a) && is_zero(wall.other.robin.c) &&
          !is_zero(wall.other.robin.b))
        continue;
      all.emplace_back(where, wall, problem.conductivity[axis], layout);
    }
  }
  return all;
}

WallFlux::WallFlux(const WallSide& side, const ThermalWall& wall, const Formula& conductivity,
                   const Layout& layout)
    : side_(side),
      phi_(layout_beside(side, layout), 1, 0),
      state_(phi_.layout(), 4, 0),
      values_(phi_.layout(), 1 + count_varying(wall), 0),
      conductivity_(conductivity, phi_.layout(), side.geom, not_negative) {
  for (const Formula& formula : WallLaw::formulas_of(wall)) {
    require_variables(formula, 0);
    terms_.emplace_back(formula, phi_.layout(), geometry_on(side),
                        allowed_for(static_cast<int>(terms_.size())));
  }
}

bool WallFlux::is_dirichlet() const {
  return is_zero(terms_[WallLaw::is_thermal].formula()) && is_zero(terms_[WallLaw::b].formula());
}

bool WallFlux::varies_in_time() const {
  return std::ranges::any_of(terms_, [](const Coefficient& term) { return term.formula().varies_in_time(); });
}

bool WallFlux::conductance_varies_in_time() const {
  return std::ranges::any_of(std::array{WallLaw::is_thermal, WallLaw::a, WallLaw::b, WallLaw::h},
                             [&](int term) { return terms_[term].formula().varies_in_time(); });
}

WallFlux::Terms WallFlux::update_terms(double time) {
  Terms terms;
  int comp = 0;
  for (int n = 0; n < WallLaw::num_terms; ++n) {
    terms.comps[n] = terms_[n].formula().varies_in_space() ? ++comp : -1;
    if (terms.comps[n] < 0) {
      terms.uniform.values[n] = terms_[n].uniform_value(time);
    } else {
      terms_[n].update(values_, comp, phi_, time);
    }
  }
  return terms;
}

void WallFlux::update(const MultiFab& phi, double time, const MultiFab* conductivity, int comp) {
  phi_.copy_from(phi, 0, 0, 1);
  if (conductivity != nullptr && follows_phi(conductivity_.formula())) {
    values_.copy_from(*conductivity, comp, 0, 1);
  } else {
    conductivity_.update(values_, 0, phi_, time);
  }
  ParallelFor(std::tie(state_, std::as_const(phi_), std::as_const(values_)),
              SolveWall{update_terms(time), side_.geom.cell_size()[side_.axis]}, "ashlar::wall_flux");
  if (radiates() || !is_checked_) require_a_solution(time);
  is_checked_ = true;
}

void WallFlux::set_ghosts(MultiFab& phi) {
  const IntVect outward = IntVect::unit(side_.axis) * side_.outward();
  if (!ghosts_) {
    std::vector<Box> beyond;
    for (const Box& box : phi_.layout().boxes()) beyond.push_back(shift(box, outward));
    ghosts_.emplace(matching_layout(phi_.layout(), BoxArray(beyond)), 1, 0);
  }
  ParallelFor(std::tie(std::as_const(phi_), std::as_const(state_), *ghosts_), MirrorInWall{outward},
              "ashlar::wall_ghosts");
  phi.copy_from(*ghosts_, {.dst_ghosts = side_.geom.reach(1), .periodicity = side_.geom});
}

void WallFlux::require_a_solution(double time) const {
  if (state_.min(radiating_at) < 0) {
    throw InputError(cat(
        terms_[WallLaw::emissivity].formula().name(), ": the temperature is below zero beside cell ",
        min_location(state_, radiating_at).index, " at t = ", time,
        "; radiation needs kelvin, and cannot bring in the heat that a negative flux or source takes out"));
  }
  if (is_checked_ || std::isfinite(norm_inf(state_, heating)) || !std::isfinite(norm_inf(phi_))) return;
  throw InputError(cat(terms_[WallLaw::a].formula().name(), ": with b, this gives ",
                       wall_name(side_.axis, side_.side), " no finite flux; they must not both be 0"));
}

std::pair<double, double> WallFlux::sum_of_ambients(double time) {
  const auto [sum, count] = ParallelReduce(std::as_const(values_), ReduceOps<Sum, Sum>{},
                                           Ambients{update_terms(time)}, "ashlar::wall_ambients");
  return {sum, count};
}

}  // namespace ashlar::detail::diffusion
