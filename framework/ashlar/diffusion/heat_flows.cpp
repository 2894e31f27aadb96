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
  struct Level {
    std::vector<detail::diffusion::WallFlux> walls;
    detail::Cover cover;
    std::optional<DeviceFormula> source{};
  };

  std::vector<FieldLevel> phi;
  DiffusionProblem problem;
  std::vector<Level> levels{};
  std::optional<double> constant_power{};

  double source_on(int level, double time);
};

double HeatFlows::Parts::source_on(int level, double time) {
  namespace df = detail::diffusion;
  const Formula& formula = problem.source;
  const auto& [field, geom, number] = phi[level];
  auto& [walls, cover, compiled] = levels[level];
  if (df::is_uniform(formula))
    return formula({}, time) * static_cast<double>(cover.cells_left_of(field.layout().boxes().num_cells()));
  if (detail::Access::data(formula)) {
    if (!compiled) compiled.emplace(formula, field.layout(), geom);
    return df::reduce_formula<Sum, df::Itself>(*compiled, time, field, {geom}, "ashlar::source_power", cover);
  }
  MultiFab values = MultiFab::scratch(field.layout(), 1, 0);
  values.set(formula, geom, 0, time);
  return detail::uncovered_sum(values, 0, cover);
}

HeatFlows::HeatFlows(const MultiFab& phi, const DiffusionProblem& problem)
    : HeatFlows(std::vector<FieldLevel>{{phi, problem.walls.geometry()}}, problem) {}

HeatFlows::HeatFlows(const std::vector<FieldLevel>& phi, DiffusionProblem problem)
    : parts_(std::make_unique<Parts>(Parts{phi, std::move(problem)})) {
  detail::require(!phi.empty(), "HeatFlows: there are no levels");
  for (int level = 0; level < std::ssize(phi); ++level) {
    const DiffusionProblem own = detail::diffusion::on_geometry(parts_->problem, phi[level].geom);
    parts_->levels.push_back({detail::diffusion::WallFlux::of_each_wall(own, phi[level].field.layout()),
                              detail::cover_of(phi, level)});
  }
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
  auto& [phi, problem, levels, constant_power] = parts();
  if (problem.total_source) return (*problem.total_source)({}, time);
  if (constant_power) return *constant_power;
  double power = 0;
  for (int level = 0; level < std::ssize(levels); ++level)
    power += parts().source_on(level, time) * df::cell_volume(phi[level].geom);
  if (problem.source.varies_in_time() || df::follows_phi(problem.source)) return power;
  for (Parts::Level& level : levels) level.source.reset();
  return constant_power.emplace(power);
}

double HeatFlows::wall(int axis, Side side, double time) {
  detail::require(axis >= 0 && axis < 3, "HeatFlows::wall: the axis must be 0, 1 or 2, and is ", axis);
  double flow = 0;
  for (std::size_t level = 0; level < parts().levels.size(); ++level) {
    for (auto& each : parts().levels[level].walls) {
      if (each.side().axis != axis || each.side().side != side) continue;
      each.update(parts().phi[level].field, time);
      flow += each.flow(parts().levels[level].cover);
    }
  }
  return flow;
}

std::optional<std::pair<double, RealVect>> HeatFlows::wall_peak(double time) {
  std::optional<std::pair<double, RealVect>> peak;
  for (std::size_t level = 0; level < parts().levels.size(); ++level) {
    for (auto& each : parts().levels[level].walls) {
      each.update(parts().phi[level].field, time);
      const auto face = each.hottest_face(parts().levels[level].cover);
      if (face && (!peak || face->first > peak->first))
        peak.emplace(face->first, each.side().position(face->second));
    }
  }
  return peak;
}

double HeatFlows::mean_ambient(double time) {
  double sum = 0;
  double count = 0;
  for (auto& each : parts().levels[0].walls) {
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
