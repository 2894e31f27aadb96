#include "ashlar/diffusion/heat_flows.hpp"

#include "ashlar/diffusion/formula_reduction.hpp"
#include "ashlar/diffusion/wall_flux.hpp"
#include "ashlar/index/box_pieces.hpp"
#include "ashlar/kernel/device_buffer.hpp"

namespace ashlar {
namespace detail::diffusion {

struct Itself {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(double value) const { return value; }
};

// Between the first layer of a wall's ghosts, or the cells beside them, and a list.
struct CopyLayer {
  Array4<double> field;
  int comp;
  Box layer;
  DeviceSpan<double> list;
  bool to_list;

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    const std::int64_t place = place_in(layer, {i, j, k});
    if (to_list) {
      list[place] = field(i, j, k, comp);
    } else {
      field(i, j, k, comp) = list[place];
    }
  }
};

namespace {

// A probe reads a few points on every rank, and only the host can evaluate an array outside the rank's own
// boxes.
Wall solved_on_the_host(const ThermalWall& wall, const Formula& conductivity) {
  const auto fill = [terms = WallLaw::formulas_of(wall), conductivity](
                        const WallSide& side, const Box& ghosts, const Array4<double>& field, int comp,
                        double time) {
    const int axis = side.axis;
    require(ghosts.size()[axis] == 1 && side.type == IndexType::cell(),
            "walls_for_probes: they fill one layer of ghosts, on cells");
    const Box cells = shift(ghosts, -side.outward() * IntVect::unit(axis));
    DeviceBuffer<double> list(cells.num_points());
    ParallelFor(cells, CopyLayer{field, comp, cells, list.span(), true}, "ashlar::probe_wall");
    std::vector<double> values = list.to_host();
    for_each_point(cells, [&](const IntVect& index) {
      const Box domain = side.geom.domain();
      const IntVect cell = max(domain.lo(), min(side.wrapped(index), domain.hi()));
      WallLaw law{};
      for (int n = 0; n < WallLaw::num_terms; ++n) law.values[n] = terms[n](side.position(cell), time);
      double& value = values[place_in(cells, index)];
      const double k = conductivity(side.geom.position(cell), time, {&value, 1});
      value = 2 * law.solve(value, k, side.geom.cell_size()[axis] / 2).temperature - value;
    });
    list.copy_from_host(values);
    ParallelFor(ghosts, CopyLayer{field, comp, ghosts, list.span(), false}, "ashlar::probe_wall");
  };
  return Access::make<Wall>(WallRule(CustomWall<double>(fill)));
}

}  // namespace
}  // namespace detail::diffusion

struct HeatFlows::Parts {
  const MultiFab& phi;
  DiffusionProblem problem;
  std::vector<detail::diffusion::WallFlux> walls;
  std::optional<DeviceFormula> source{};
  std::optional<double> constant_power{};
};

HeatFlows::HeatFlows(const MultiFab& phi, DiffusionProblem problem) {
  auto walls = detail::diffusion::WallFlux::of_each_wall(problem, phi.layout());
  parts_ = std::make_unique<Parts>(Parts{phi, std::move(problem), std::move(walls)});
}

HeatFlows::HeatFlows(HeatFlows&&) noexcept = default;
HeatFlows& HeatFlows::operator=(HeatFlows&&) noexcept = default;
HeatFlows::~HeatFlows() = default;

HeatFlows::Parts& HeatFlows::parts() const {
  detail::require(parts_ != nullptr, "a HeatFlows was used after it was moved from");
  return *parts_;
}

double HeatFlows::source(double time) {
  namespace df = detail::diffusion;
  auto& [phi, problem, walls, compiled, constant_power] = parts();
  const Formula& formula = problem.source;
  const Geometry& geom = problem.walls.geometry();
  if (problem.total_source) return (*problem.total_source)({}, time);
  if (constant_power) return *constant_power;
  double sum = 0;
  if (df::is_uniform(formula)) {
    sum = formula({}, time) * static_cast<double>(geom.domain().num_points());
  } else if (detail::Access::data(formula)) {
    if (!compiled) compiled.emplace(formula, phi.layout(), geom);
    sum = df::reduce_formula<Sum, df::Itself>(*compiled, time, phi, {geom}, "ashlar::source_power");
  } else {
    MultiFab values = MultiFab::scratch(phi.layout(), 1, 0);
    values.set(formula, geom, 0, time);
    sum = values.sum();
  }
  if (formula.varies_in_time() || df::follows_phi(formula)) return sum * df::cell_volume(geom);
  compiled.reset();
  return constant_power.emplace(sum * df::cell_volume(geom));
}

double HeatFlows::wall(int axis, Side side, double time) {
  detail::require(axis >= 0 && axis < 3, "HeatFlows::wall: the axis must be 0, 1 or 2, and is ", axis);
  for (auto& each : parts().walls) {
    if (each.side().axis != axis || each.side().side != side) continue;
    each.update(parts().phi, time);
    return each.flow();
  }
  return 0;
}

std::optional<std::pair<double, RealVect>> HeatFlows::wall_peak(double time) {
  std::optional<std::pair<double, RealVect>> peak;
  for (auto& each : parts().walls) {
    each.update(parts().phi, time);
    const auto [value, cell] = each.hottest_face();
    if (!peak || value > peak->first) peak.emplace(value, each.side().position(cell));
  }
  return peak;
}

double HeatFlows::mean_ambient(double time) {
  double sum = 0;
  double count = 0;
  for (auto& each : parts().walls) {
    const auto [its_sum, its_count] = each.sum_of_ambients(time);
    sum += its_sum;
    count += its_count;
  }
  return count > 0 ? sum / count : 0;
}

Walls walls_for_probes(const DiffusionProblem& problem) {
  Walls walls = problem.walls;
  for (int axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::lo, Side::hi}) {
      const Wall* wall = problem.walls.find(axis, side, 0);
      if (const auto* thermal =
              wall != nullptr ? std::get_if<detail::ThermalWall>(&detail::Access::data(*wall)) : nullptr)
        walls.set(axis, side, detail::diffusion::solved_on_the_host(*thermal, problem.conductivity[axis]));
    }
  }
  return walls;
}

}  // namespace ashlar
