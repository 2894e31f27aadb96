#include "ashlar/walls/wall_samples.hpp"

#include <algorithm>

#include "ashlar/core/no_traps.hpp"
#include "ashlar/expression/lane_machine.hpp"
#include "ashlar/field/sampling.hpp"

namespace ashlar::detail {
namespace {

// A face's ghosts may wrap round to the other end of a periodic axis.
std::vector<Extent> extents_of(const WallPoints& points) {
  const WallSide& wall = points.wall;
  const Box domain = wall.geom.domain();
  std::vector<Extent> extents;
  for (const Box& face : points.faces) {
    const Box cells(face.lo(), face.hi());
    for_each_point(coarsen(shift(cells, 0 - domain.lo()), domain.size()), [&](const IntVect& period) {
      const Box piece = intersect(cells, shift(domain, period * domain.size()));
      extents.push_back({wall.position(piece.lo()), wall.position(piece.hi())});
    });
  }
  return extents;
}

}  // namespace

WallPoints::WallPoints(const WallSide& side, std::vector<Box> boxes) : wall(side), faces(std::move(boxes)) {
  for (const Box& face : faces) starts.push_back(starts.back() + face.num_points());
}

IntVect WallPoints::index(std::int64_t point) const {
  const auto face = std::ranges::upper_bound(starts, point) - starts.begin() - 1;
  return nth_point(faces[face], point - starts[face]);
}

std::int64_t WallPoints::nearest_inside(std::int64_t point) const {
  const auto face = std::ranges::upper_bound(starts, point) - starts.begin() - 1;
  const Box domain = convert(wall.geom.domain(), wall.type);
  IntVect inside = nth_point(faces[face], point - starts[face]);
  for (int axis = 0; axis < 3; ++axis) {
    if (!wall.geom.is_periodic(axis))
      inside[axis] = std::clamp(inside[axis], domain.lo()[axis], domain.hi()[axis]);
  }
  return starts[face] + place_in(faces[face], inside);
}

WallSamples::WallSamples(const std::vector<Formula>& formulas, const WallPoints& points) {
  const std::int64_t count = points.size();
  bool any_program = false;
  for (const Formula& formula : formulas) {
    require_variables(formula, 0);
    Samples& samples = each_.emplace_back(Samples{formula});
    if (!formula.varies_in_space()) continue;
    samples.values = {static_cast<std::size_t>(count), "ashlar::wall_samples"};
    if (!Access::data(formula)) continue;
    samples.program.emplace(formula).load_arrays(extents_of(points));
    any_program = true;
  }
  std::vector<double> coordinates(any_program ? 3 * count : 0);
  std::vector<std::int64_t> inside(count);
  for (std::int64_t point = 0; point < count; ++point) {
    inside[point] = points.nearest_inside(point);
    if (!any_program) continue;
    const RealVect position = points.position(point);
    for (int axis = 0; axis < 3; ++axis) coordinates[axis * count + point] = position[axis];
  }
  coordinates_ = {coordinates, "ashlar::wall_positions"};
  inside_ = {inside, "ashlar::wall_points"};
}

void WallSamples::update(int n, const WallPoints& points, double time) {
  Samples& samples = each_[n];
  if (samples.program)
    return evaluate_at(samples.program->at(time), coordinates_.data(), points.size(), samples.values.data());
  if (!samples.formula.varies_in_space()) {
    samples.uniform = samples.formula(points.position(0), time);
    return;
  }
  std::vector<double> values(points.size());
  share_formula(samples.formula, points.size(),
                [&](const Formula& own, std::int64_t first, std::int64_t end) {
                  const NoTraps no_traps;  // A value that is not finite is replaced or reported.
                  for (std::int64_t point = first; point < end; ++point)
                    values[point] = own(points.position(point), time);
                });
  samples.values.upload(values);
}

}  // namespace ashlar::detail
