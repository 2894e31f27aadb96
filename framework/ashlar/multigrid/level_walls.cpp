#include "ashlar/multigrid/level_walls.hpp"

#include <limits>

#include "ashlar/walls/ghost_rule.hpp"

namespace ashlar::detail::multigrid {
namespace {

std::string name_in_messages(int axis, Side side) { return "Multigrid: " + wall_name(axis, side); }

// The Dirichlet weight beside one wall, or its square, and 0 elsewhere.
struct WeightBeside {
  int axis;
  int last_inside;
  int outward;
  bool squared;

  KOKKOS_FUNCTION double operator()(int i, int j, int k, const Array4<const double>& probe) const {
    const IntVect cell(i, j, k);
    if (cell[axis] != last_inside) return 0;
    const double theta = probe(cell.with(axis, last_inside + outward)) / 2;
    return squared ? theta * theta : theta;
  }
};

}  // namespace

RobinWall as_robin(const Wall* wall, const std::string& name) {
  require(wall != nullptr, name, " has no condition, and the axis is not periodic");
  if (const auto* robin = std::get_if<RobinWall>(&Access::data(*wall))) return *robin;
  const auto* split = std::get_if<SplitWall>(&Access::data(*wall));
  if (split != nullptr && split->highest_order == 0 && !split->fixes_ghosts) return split->robin;
  const auto* extrapolated = std::get_if<ExtrapolatedWall>(&Access::data(*wall));
  if (extrapolated != nullptr && extrapolated->order == 0) return {0, 1, 0};
  throw InputError(cat(name, " is ",
                       fixes_ghosts(*wall)                                        ? "fixed"
                       : extrapolated != nullptr || split != nullptr              ? "extrapolate 1"
                       : std::holds_alternative<ThermalWall>(Access::data(*wall)) ? "heat_transfer"
                                                                                  : "custom",
                       "; it must be dirichlet, neumann, robin, even, odd or extrapolate 0"));
}

void fill_wall_offsets(MultiFab& field, const Walls& walls, double time) {
  field.set(0);
  field.fill_boundary(walls, time, star);
  storage(field).checks().note_ghosts_written();  // They stay right when their mirrors change.
}

LevelWalls::LevelWalls(const Walls& walls) : probing_(walls.geometry()) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!has_walls(walls.geometry(), axis)) continue;
    for (const Side side : {Side::lo, Side::hi}) {
      const RobinWall robin = as_robin(walls.find(axis, side, 0), name_in_messages(axis, side));
      probing_.set(axis, side, Wall::robin(robin.a, robin.b, robin.a));
      in_space_ = in_space_ || robin.a.varies_in_space() || robin.b.varies_in_space();
      in_time_ = in_time_ || robin.a.varies_in_time() || robin.b.varies_in_time();
    }
  }
}

void LevelWalls::update(MultiFab& probe, double time) {
  // This also refuses a condition that determines no ghost.
  fill_wall_offsets(probe, probing_, time);
  for (int axis = 0; axis < 3; ++axis) {
    if (!has_walls(probing_.geometry(), axis)) continue;
    for (const Side side : {Side::lo, Side::hi})
      thetas_[axis][static_cast<int>(side)] = evaluate(axis, side, probe, time);
  }
}

double LevelWalls::evaluate(int axis, Side side, const MultiFab& probe, double time) const {
  const WallSide wall{probing_.geometry(), IndexType::cell(), axis, side};
  const auto& robin = std::get<RobinWall>(Access::data(*probing_.find(axis, side, 0)));
  constexpr const char* rule = "; they must have one sign, so that the wall draws phi towards a value";
  if (!robin.a.varies_in_space() && !robin.b.varies_in_space()) {
    const double a = robin.a({}, time);
    const double b = robin.b({}, time);
    if (a * b < 0) throw InputError(cat(name_in_messages(axis, side), " has a = ", a, " and b = ", b, rule));
    return Robin{a, b, 0}.dirichlet_fraction(wall.geom.cell_size()[axis]);
  }
  const WeightBeside weight{axis, wall.last_inside(), wall.outward(), false};
  const char* name = "ashlar::multigrid_wall_weight";
  constexpr double dirichlet = 1 + 4 * std::numeric_limits<double>::epsilon();
  if (ParallelReduce(probe, Min{}, weight, name) < 0 ||
      ParallelReduce(probe, Max{}, weight, name) > dirichlet)
    throw InputError(
        cat(name_in_messages(axis, side), " has a and b of opposite signs in places at t = ", time, rule));
  // Each point counts by its own weight, so Dirichlet patches on a Neumann wall have a mean of 1.
  const double total = ParallelReduce(probe, Sum{}, weight, name);
  const WeightBeside square{axis, wall.last_inside(), wall.outward(), true};
  return total > 0 ? ParallelReduce(probe, Sum{}, square, name) / total : 0;
}

void LevelWalls::see_patches_of(const LevelWalls& finer) {
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      if (thetas_[axis][side] == 0) thetas_[axis][side] = finer.thetas_[axis][side];
    }
  }
}

bool LevelWalls::all_neumann() const {
  return std::ranges::all_of(thetas_, [](const auto& sides) { return sides[0] == 0 && sides[1] == 0; });
}

WallFaces LevelWalls::faces() const {
  const Geometry& geom = probing_.geometry();
  WallFaces faces;
  for (int axis = 0; axis < 3; ++axis) {
    const int beyond = has_walls(geom, axis) ? 0 : 1;
    faces.beside[axis][0] = geom.domain().lo()[axis] - beyond;
    faces.beside[axis][1] = geom.domain().hi()[axis] + beyond;
    for (int side = 0; side < 2; ++side) faces.weights[axis][side] = 2 * thetas_[axis][side];
  }
  return faces;
}

FaceValues<double> LevelWalls::inverse_distances(const Grid& grid, int axis) const {
  const int cells = grid.domain().size()[axis];
  const double last = grid.last_width(axis);
  const double first = cells > 1 ? grid.width(axis) : last;
  FaceValues<double> faces{.first_face = grid.domain().lo()[axis],
                           .last_face = grid.domain().hi()[axis] + 1,
                           .inner = 1 / grid.width(axis),
                           .before_last = 2 / (grid.width(axis) + last)};
  if (grid.finest().is_periodic(axis)) {
    faces.first = faces.last = cells > 1 ? faces.before_last : 0;
  } else {
    // Half a cell, and then as far beyond the wall as a straight line must go to reach zero.
    const auto to_zero = [](double theta, double width) { return 2 * theta / (theta * width + (1 - theta)); };
    faces.first = to_zero(thetas_[axis][0], first);
    faces.last = to_zero(thetas_[axis][1], last);
  }
  return faces;
}

FaceValues<double> LevelWalls::distance_ratios(int axis, int ratio) const {
  const Geometry& geom = probing_.geometry();
  const double inner = 1.0 / ratio;
  const auto at_wall = [&](double theta) {
    return geom.is_periodic(axis) ? inner : 1 / (theta * ratio + (1 - theta));
  };
  return {geom.domain().lo()[axis] / ratio,
          (geom.domain().hi()[axis] + 1) / ratio,
          at_wall(thetas_[axis][0]),
          inner,
          inner,
          at_wall(thetas_[axis][1])};
}

}  // namespace ashlar::detail::multigrid
