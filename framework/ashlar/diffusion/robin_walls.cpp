#include "ashlar/diffusion/robin_walls.hpp"

#include "ashlar/diffusion/wall_flux.hpp"
#include "ashlar/expression/graph.hpp"

namespace ashlar {
namespace detail::diffusion {
namespace {

// flux + h ambient. It is an expression if they all are, so that kernels can evaluate it.
Formula heat_at_zero(const HeatTransfer& terms) {
  if (is_zero(terms.h)) return terms.flux;
  const auto varies = [](const Formula& term) { return term.varies_in_space() || term.varies_in_time(); };
  std::string name = varies(terms.flux) ? terms.flux.name() : terms.ambient.name();
  if (varies(terms.flux) && varies(terms.ambient)) name += " or " + terms.ambient.name();
  Graph graph;
  std::vector<int> nodes;
  bool in_space = false;
  bool in_time = false;
  for (const Formula* term : {&terms.flux, &terms.h, &terms.ambient}) {
    if (const auto& own = Access::data(*term)) nodes.push_back(graph.copy(*own, own->last()));
    in_space = in_space || term->varies_in_space();
    in_time = in_time || term->varies_in_time();
  }
  if (nodes.size() == 3) {
    const int drawn = graph.apply(Operation::multiply, nodes[1], nodes[2]);
    return formula_of(graph, graph.apply(Operation::add, nodes[0], drawn)).named(name);
  }
  const auto on_host = [terms](const RealVect& position, double time) {
    return terms.flux(position, time) + terms.h(position, time) * terms.ambient(position, time);
  };
  return Formula(on_host, in_space, in_time).named(name);
}

// At each point of a wall, the conductivity at the centre of the cell beside it.
std::optional<Formula> conductivity_beside(const WallSide& wall, const Formula& conductivity,
                                           const Layout& layout) {
  if (follows_phi(conductivity)) return std::nullopt;
  MultiFab values(layout_beside(wall, layout), 1, 0);
  values.set(conductivity, wall.geom);
  const double least = values.min();
  if (least <= 0) return std::nullopt;
  if (least == values.max()) return least;
  const double centre = wall.geom.position(IntVect(wall.last_inside()))[wall.axis];
  if (const auto& graph = Access::data(conductivity)) {
    // An array that is much finer than the grid has another element at the wall than at the centre.
    const double edge = (wall.side == Side::lo ? wall.geom.lo() : wall.geom.hi())[wall.axis];
    const auto agrees = [&](const auto& array) {
      return array->map().along(wall.axis, edge) == array->map().along(wall.axis, centre);
    };
    if (std::ranges::all_of(graph->arrays(), agrees)) {
      const Graph pinned = graph->with_constant(Operation::coordinate, wall.axis, centre);
      return formula_of(pinned, pinned.last()).named(conductivity.name());
    }
  }
  const auto at_centre = [conductivity, centre, axis = wall.axis](RealVect position, double time) {
    position[axis] = centre;
    return conductivity(position, time);
  };
  return Formula(at_centre, /*varies_in_space=*/true, /*varies_in_time=*/false).named(conductivity.name());
}

}  // namespace
}  // namespace detail::diffusion

std::optional<Walls> robin_walls(const DiffusionProblem& problem, const Layout& layout) {
  Walls walls = problem.walls;
  const Geometry& geom = walls.geometry();
  for (int axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::lo, Side::hi}) {
      const Wall* given = problem.walls.find(axis, side, 0);
      const auto* wall =
          given != nullptr ? std::get_if<detail::ThermalWall>(&detail::Access::data(*given)) : nullptr;
      if (wall == nullptr || !detail::has_walls(geom, axis)) continue;
      const HeatTransfer& terms = wall->transfer;
      if (!detail::is_zero(terms.emissivity) || terms.h.varies_in_time() ||
          wall->is_thermal.varies_in_time() || wall->other.highest_order > 0 || wall->other.fixes_ghosts)
        return std::nullopt;
      const auto conductivity = detail::diffusion::conductivity_beside({geom, IndexType::cell(), axis, side},
                                                                       problem.conductivity[axis], layout);
      if (!conductivity) return std::nullopt;
      const Wall transfer = Wall::robin(terms.h, *conductivity, detail::diffusion::heat_at_zero(terms));
      const auto& [a, b, c] = wall->other.robin;
      const bool is_whole = !wall->is_thermal.varies_in_space() && !detail::is_zero(wall->is_thermal);
      walls.set(axis, side,
                is_whole ? transfer : Wall::where(wall->is_thermal, transfer, Wall::robin(a, b, c)));
    }
  }
  return walls;
}

}  // namespace ashlar
