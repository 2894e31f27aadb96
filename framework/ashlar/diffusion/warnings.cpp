#include "ashlar/diffusion/warnings.hpp"

#include <algorithm>
#include <cmath>

#include "ashlar/diffusion/stored_heat.hpp"
#include "ashlar/diffusion/thin_features.hpp"
#include "ashlar/diffusion/wall_flux.hpp"
#include "ashlar/expression/jumps.hpp"

namespace ashlar {
namespace detail::diffusion {
namespace {

using Lines = std::vector<std::string>;

constexpr const char* refine = "; use more cells, or put its edges on the cells' faces";

std::vector<std::pair<WallSide, ThermalWall>> walls_of(const DiffusionProblem& problem) {
  std::vector<std::pair<WallSide, ThermalWall>> all;
  const Geometry& geom = problem.walls.geometry();
  for (int axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::lo, Side::hi}) {
      const Wall* wall = problem.walls.find(axis, side, 0);
      if (has_walls(geom, axis) && wall != nullptr && !is_custom(*wall))
        all.emplace_back(WallSide{geom, IndexType::cell(), axis, side}, as_thermal(*wall));
    }
  }
  return all;
}

void warn_of_load(Lines& lines, const Formula& load, bool has_total,
                  const std::vector<SampledCells>& levels) {
  if (!Access::data(load) || !load.varies_in_space()) return;
  const double share = share_at_centres(load, levels);
  if (share >= 0.9 && share <= 1 / 0.9) return;
  if (!lies_outside(load, levels)) {
    lines.push_back(cat(load.name(), ": is too thin for the grid, whose centres see ",
                        share > 10 ? "many times too much" : cat("about ", std::round(100 * share), "%"),
                        " of it", has_total ? ". The total is exact all the same" : "", refine));
  } else if (has_total) {
    lines.push_back(load.name() +
                    ": lies outside the grid at t = 0, so the nearest cells get all of the total");
  }
}

void warn_of_flux(Lines& lines, const Formula& flux, const WallSide& wall,
                  const std::vector<SampledCells>& levels) {
  std::vector<MultiFab> beside;
  std::vector<SampledCells> faces;
  beside.reserve(levels.size());
  faces.reserve(levels.size());
  for (const auto& [phi, geom, cover] : levels) {
    const WallSide side{geom, wall.type, wall.axis, wall.side};
    beside.emplace_back(layout_beside(side, phi.layout()), 1, 0).copy_from(phi, 0, 0, 1);
    faces.push_back({beside.back(), geometry_on(side), cover});
  }
  warn_of_load(lines, flux, /*has_total=*/false, faces);
}

void warn_of_materials(Lines& lines, const DiffusionProblem& problem,
                       const std::vector<SampledCells>& levels) {
  std::vector<const Graph*> seen;
  for (const Formula* material :
       {problem.conductivity.data(), &problem.conductivity[1], &problem.conductivity[2], &problem.capacity}) {
    if (!has_jump(*material, [](unsigned uses) { return (uses & Graph::on_space) != 0; })) continue;
    if (std::ranges::count(seen, Access::data(*material).get()) > 0) continue;
    seen.push_back(Access::data(*material).get());
    if (has_a_thin_part(*material, levels))
      lines.push_back(
          material->name() +
          ": has a material that is too thin for the grid, whose centres miss it or misjudge its size" +
          refine);
  }
}

void warn_of_narrow_peaks(Lines& lines, const Formula& capacity) {
  const auto& graph = Access::data(capacity);
  if (!graph) return;
  for (const Graph::Node& node : graph->nodes()) {
    if (node.operation != Operation::table || (node.uses & Graph::on_variables) == 0) continue;
    const Table& table = *graph->tables()[node.source];
    for (std::size_t row = 1; row < table.size(); row += 2) {
      const double half_width = VaryingCapacity::widest_panel / 2 * std::abs(table[row]);
      const double beside = std::max(interpolate_table(table.data(), table[row] - half_width),
                                     interpolate_table(table.data(), table[row] + half_width));
      if (!(beside >= 0 && table[row + 1] > 10 * beside)) continue;
      return lines.push_back(
          cat(capacity.name(), ": has a peak at ", table[row],
              " that is so narrow that steps can miss its heat; widen it to a 500th of the "
              "greatest temperature, and keep its area"));
    }
  }
}

void warn_of_celsius(Lines& lines, const Formula& surroundings) {
  if (!is_uniform(surroundings)) return;
  const double value = surroundings({}, 0);
  if (value < 10 || value > 50) return;
  const std::string line = cat(surroundings.name(), ": is ", value,
                               " kelvin; radiation needs kelvin in every temperature, not Celsius");
  if (std::ranges::count(lines, line) == 0) lines.push_back(line);
}

}  // namespace
}  // namespace detail::diffusion

std::vector<std::string> diffusion_warnings(const DiffusionProblem& problem, const MultiFab& phi) {
  return diffusion_warnings(problem, std::vector<FieldLevel>{{phi, problem.walls.geometry()}});
}

std::vector<std::string> diffusion_warnings(const DiffusionProblem& problem,
                                            const std::vector<FieldLevel>& phi) {
  using namespace detail::diffusion;
  detail::require(!phi.empty(), "diffusion_warnings: there are no levels");
  std::vector<SampledCells> levels;
  levels.reserve(phi.size());
  for (int level = 0; level < std::ssize(phi); ++level)
    levels.push_back({phi[level].field, phi[level].geom, detail::cover_of(phi, level)});
  Lines lines;
  warn_of_load(lines, problem.source, problem.total_source.has_value(), levels);
  warn_of_materials(lines, problem, levels);
  warn_of_narrow_peaks(lines, problem.capacity);
  for (const auto& [side, wall] : walls_of(problem)) {
    warn_of_celsius(lines, wall.transfer.surroundings);
    if (wall.transfer.flux.varies_in_space()) warn_of_flux(lines, wall.transfer.flux, side, levels);
  }
  return lines;
}

std::vector<std::string> switches_in_time(const DiffusionProblem& problem) {
  using namespace detail::diffusion;
  std::vector<Formula> formulas{problem.source, problem.total_source.value_or(0)};
  for (const auto& [side, wall] : walls_of(problem))
    std::ranges::copy(WallLaw::formulas_of(wall), std::back_inserter(formulas));
  std::vector<std::string> names;
  for (const Formula& formula : formulas) {
    if (detail::jumps_in_time(formula) && formula.name() != Formula(0).name() &&
        std::ranges::count(names, formula.name()) == 0)
      names.push_back(formula.name());
  }
  return names;
}

}  // namespace ashlar
