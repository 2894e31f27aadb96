#include "ashlar/multigrid/staggered_walls.hpp"

#include <algorithm>
#include <cmath>

#include "ashlar/field/sampling.hpp"
#include "ashlar/kernel/parallel_reduce.hpp"
#include "ashlar/multigrid/level_walls.hpp"
#include "ashlar/walls/ghost_rule.hpp"

namespace ashlar::detail::staggered {
namespace {

constexpr const char* walls_label = "ashlar::staggered_walls";

std::string name_of(const WallSide& wall) { return "StaggeredMultigrid: " + wall_name(wall.axis, wall.side); }

bool is_constant(const Formula& formula) { return !formula.varies_in_space() && !formula.varies_in_time(); }
bool a_or_b_varies_in_time(const SampledWall& wall) {
  return wall.condition.a.varies_in_time() || wall.condition.b.varies_in_time();
}
bool has_points_on_it(const WallSide& wall) { return wall.type.nodal()[wall.axis] != 0; }
double spacing(const WallSide& wall) { return wall.geom.cell_size()[wall.axis]; }

// From the nearest points to the wall.
double gap(const WallSide& wall) { return has_points_on_it(wall) ? 0 : spacing(wall) / 2; }

// The conductance is a / (a gap + b), and a cell-centred solver's gap is half a cell. This b makes up the
// difference, for an a of |a|. It is negative if no wall of that solver conducts so well.
double equivalent_b(const WallSide& wall, const RobinWall& condition) {
  return std::abs(condition.b({}, 0)) + std::abs(condition.a({}, 0)) * (gap(wall) - spacing(wall) / 2);
}

// Elimination must leave two points, or the axis would count as flat.
Treatment treatment_of(const WallSide& wall, const RobinWall& condition, int points_left) {
  if (!is_constant(condition.a) || !is_constant(condition.b)) return Treatment::folded;
  if (has_points_on_it(wall) && is_zero(condition.b))
    return points_left > 2 ? Treatment::eliminated : Treatment::folded;
  return equivalent_b(wall, condition) >= 0 ? Treatment::robin : Treatment::folded;
}

Wall homogeneous_wall(const SampledWall& wall) {
  if (wall.treatment == Treatment::folded) return Wall::even();
  if (wall.treatment == Treatment::eliminated) return Wall::robin(1, spacing(wall.side) / 2, 0);
  return Wall::robin(std::abs(wall.condition.a({}, 0)), equivalent_b(wall.side, wall.condition), 0);
}

// An array, or one number for all of its points.
struct ValuesOrUniform {
  Array4<const double> values;
  double uniform = 1;
  bool varies = false;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const IntVect& p) const {
    return varies ? values(p) : uniform;
  }
};

// The part of a wall that is in line with one box.
struct WallFace {
  Box points;
  ValuesOrUniform a, b, c;
  double gap;
  IntVect to_link;  // from a point to its link across the wall

  // It is 0 at a fixed point.
  KOKKOS_FORCEINLINE_FUNCTION double divisor(const IntVect& p) const { return a(p) * gap + b(p); }
};

// Calls `visit(local box, face)`.
template <class Visit>
void for_each_face(const SampledWall& wall, const Visit& visit) {
  const IntVect to_link = IntVect().with(wall.side.axis, wall.side.side == Side::hi ? 1 : 0);
  for (std::size_t n = 0; n < wall.local_boxes.size(); ++n) {
    const Box& points = wall.points.faces[n];
    const auto values = [&](int formula) -> ValuesOrUniform {
      const WallSamples::View view = wall.samples->view(formula);
      if (view.values == nullptr) return {{}, view.uniform, false};
      return {{view.values + wall.points.starts[n], points}, 0, true};
    };
    visit(wall.local_boxes[n], WallFace{points, values(0), values(1), values(2), gap(wall.side), to_link});
  }
}

ValuesOrUniform links_in(const Coefficients& coefficients, int axis, int local) {
  if (!coefficients.links[axis]) return {};
  return {storage(*coefficients.links[axis]).array(local), 0, true};
}

// A point's place on its face if its condition is of no use, and otherwise the number of points.
struct PlaceOfFault {
  WallFace face;
  bool has_c;

  KOKKOS_FUNCTION std::int64_t operator()(int i, int j, int k) const {
    const IntVect p(i, j, k);
    const Robin robin{face.a(p), face.b(p), has_c ? face.c(p) : 0};
    const bool is_sound =
        robin.is_finite() && (Kokkos::min(robin.a, robin.b) >= 0) != (Kokkos::max(robin.a, robin.b) <= 0);
    return is_sound ? face.points.num_points() : place_in(face.points, p);
  }
};

[[noreturn]] void refuse_condition(const SampledWall& wall, const IntVect& point, double time, bool has_c) {
  const RealVect position = wall.side.position(point);
  const auto value_of = [&](const Formula& formula) {
    const double value = formula(position, time);
    if (!std::isfinite(value)) refuse_value(formula, value, point, position, time, "it must be finite");
    return value;
  };
  const double a = value_of(wall.condition.a);
  const double b = value_of(wall.condition.b);
  if (has_c) value_of(wall.condition.c);
  throw InputError(
      cat(name_of(wall.side), " has a = ", a, " and b = ", b, " at ", position,
          a_or_b_varies_in_time(wall) ? cat(" and t = ", time) : "",
          "; they must have one sign and not both be 0, so that the wall draws phi towards a value"));
}

// Evaluates a and b, and c if `has_c`. With `all_of_them` that includes those which are steady.
void evaluate(SampledWall& wall, double time, bool has_c, bool all_of_them) {
  if (!wall.samples) return;
  const std::array formulas{&wall.condition.a, &wall.condition.b, &wall.condition.c};
  for (int n = 0; n < (has_c ? 3 : 2); ++n) {
    if (all_of_them || formulas[n]->varies_in_time()) wall.samples->update(n, wall.points, time);
  }
  for_each_face(wall, [&](int /*local*/, const WallFace& face) {
    const std::int64_t place = ParallelReduce(face.points, Min{}, PlaceOfFault{face, has_c}, walls_label);
    if (place < face.points.num_points()) refuse_condition(wall, nth_point(face.points, place), time, has_c);
  });
}

struct SetFixedPoint {
  WallFace face;
  Array4<double> field;
  bool to_wall_value;
  double otherwise;

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    const IntVect p(i, j, k);
    if (face.b(p) == 0) field(p) = to_wall_value ? face.c(p) / face.a(p) : otherwise;
  }
};

void set_fixed(const SampledWall& wall, MultiFab& field, std::optional<double> value) {
  if (!has_points_on_it(wall.side)) return;
  for_each_face(wall, [&](int local, const WallFace& face) {
    const SetFixedPoint kernel{face, storage(field).array(local), !value, value.value_or(0)};
    ParallelFor(face.points, kernel, walls_label);
  });
}

struct AddWallTerm {
  WallFace face;
  ValuesOrUniform numerator;  // c for the supply, and a for the conductance
  ValuesOrUniform links;
  double factor;
  Array4<double> field;

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    const IntVect p(i, j, k);
    if (face.divisor(p) != 0) field(p) += factor * links(p + face.to_link) * (numerator(p) / face.divisor(p));
  }
};

void add_term(const SampledWall& wall, MultiFab& field, ValuesOrUniform WallFace::* numerator,
              const Coefficients& coefficients) {
  for_each_face(wall, [&](int local, const WallFace& face) {
    const AddWallTerm kernel{face, face.*numerator, links_in(coefficients, wall.side.axis, local),
                             coefficients.b / spacing(wall.side), storage(field).array(local)};
    ParallelFor(face.points, kernel, walls_label);
  });
}

struct SetWallFlux {
  WallFace face;
  ValuesOrUniform links;
  ControlVolumes volumes;
  double factor;
  Array4<const double> phi;
  Array4<double> fluxes;

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    const IntVect p(i, j, k);
    const IntVect link = p + face.to_link;
    const double conductivity = links.varies ? links(link) / volumes.volume(p) : 1;
    fluxes(link) = factor * conductivity * ((face.a(p) * phi(p) - face.c(p)) / face.divisor(p));
  }
};

SampledWall sampled_wall(const PointGrid& grid, const WallSide& side, const RobinWall& condition,
                         Treatment treatment) {
  std::vector<int> locals;
  std::vector<Box> faces;
  const std::vector<int>& own = grid.layout().local_boxes();
  for (int local = 0; local < std::ssize(own); ++local) {
    const Box face =
        slice(grid.layout().boxes()[own[local]], side.axis, side.last_inside(), side.last_inside());
    if (face.empty()) continue;
    locals.push_back(local);
    faces.push_back(face);
  }
  return {side, condition, treatment, std::move(locals), WallPoints(side, std::move(faces)), {}};
}

}  // namespace

PointWalls::PointWalls(const PointGrid& grid, const Walls& walls)
    : homogeneous_(grid.geometry()), volumes_(grid.volumes()), comm_(grid.layout().comm()) {
  const Geometry& geom = walls.geometry();
  IntVect lo = grid.geometry().domain().lo();
  IntVect hi = grid.geometry().domain().hi();
  for (int axis = 0; axis < 3; ++axis) {
    if (!has_walls(geom, axis)) continue;
    for (const Side side : {Side::lo, Side::hi}) {
      const WallSide wall{geom, grid.type(), axis, side};
      const RobinWall condition = multigrid::as_robin(walls.find(axis, side, 0), name_of(wall));
      const Treatment treatment = treatment_of(wall, condition, hi[axis] - lo[axis] + 1);
      if (treatment == Treatment::eliminated) (side == Side::lo ? lo : hi)[axis] -= wall.outward();
      walls_.push_back(sampled_wall(grid, wall, condition, treatment));
    }
  }
  succeed_together(comm_, [this] {
    for (SampledWall& wall : walls_) {
      const auto& [a, b, c] = wall.condition;
      if (wall.points.size() > 0) wall.samples.emplace(std::vector{a, b, c}, wall.points);
      if (!a_or_b_varies_in_time(wall)) evaluate(wall, 0, /*has_c=*/false, /*all_of_them=*/true);
    }
  });
  homogeneous_ = Walls(same_spacing(geom, Box(lo, hi)));
  for (const SampledWall& wall : walls_)
    homogeneous_.set(wall.side.axis, wall.side.side, homogeneous_wall(wall));
}

bool PointWalls::any_folded() const {
  return std::ranges::count(walls_, Treatment::folded, &SampledWall::treatment) > 0;
}

bool PointWalls::any_half_volumes() const {
  return std::ranges::any_of(walls_, [](const SampledWall& wall) {
    return has_points_on_it(wall.side) && wall.treatment != Treatment::eliminated;
  });
}

bool PointWalls::may_fix_points() const {
  return std::ranges::any_of(walls_, [](const SampledWall& wall) {
    return has_points_on_it(wall.side) && wall.treatment != Treatment::robin;
  });
}

bool PointWalls::vary_in_time() const { return std::ranges::any_of(walls_, a_or_b_varies_in_time); }

void PointWalls::update(double time) {
  const auto is_unsteady = [](const SampledWall& wall) { return wall.condition.varies_in_time(); };
  if (time_ && (time_ == time || std::ranges::none_of(walls_, is_unsteady))) return;
  const bool is_first = !std::exchange(time_, std::nullopt);
  succeed_together(comm_, [&] {
    for (SampledWall& wall : walls_) {
      if (is_first || is_unsteady(wall)) evaluate(wall, time, /*has_c=*/true, is_first);
    }
  });
  time_ = time;
}

void PointWalls::set_fixed_values(MultiFab& field) const {
  for (const SampledWall& wall : walls_) set_fixed(wall, field, std::nullopt);
}

void PointWalls::set_fixed_points(MultiFab& field, double value) const {
  for (const SampledWall& wall : walls_) set_fixed(wall, field, value);
}

void PointWalls::clear_eliminated_points(MultiFab& field) const {
  for (const SampledWall& wall : walls_) {
    if (wall.treatment == Treatment::eliminated) set_fixed(wall, field, 0);
  }
}

void PointWalls::add_supplies(MultiFab& rhs, const Coefficients& coefficients) const {
  for (const SampledWall& wall : walls_) {
    if (!is_zero(wall.condition.c)) add_term(wall, rhs, &WallFace::c, coefficients);
  }
}

void PointWalls::add_folded_conductances(MultiFab& sinks, const Coefficients& coefficients) const {
  for (const SampledWall& wall : walls_) {
    if (wall.treatment == Treatment::folded) add_term(wall, sinks, &WallFace::a, coefficients);
  }
}

void PointWalls::set_fluxes(MultiFab& fluxes, int axis, const MultiFab& phi,
                            const Coefficients& coefficients) const {
  for (const SampledWall& wall : walls_) {
    if (wall.side.axis != axis) continue;
    for_each_face(wall, [&](int local, const WallFace& face) {
      const SetWallFlux kernel{face,
                               links_in(coefficients, axis, local),
                               volumes_,
                               coefficients.b * wall.side.outward(),
                               storage(phi).array(local),
                               storage(fluxes).array(local)};
      ParallelFor(face.points, kernel, walls_label);
    });
  }
}

}  // namespace ashlar::detail::staggered
