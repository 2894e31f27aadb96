#include "ashlar/walls/wall_plan.hpp"

#include "ashlar/runtime/timing.hpp"
#include "ashlar/walls/wall_lines.hpp"

namespace ashlar::detail {

template <class T, bool Split = false>
struct FillWalls {
  const WallSegment* segments;
  const Array4<T>* arrays;
  int ncomp;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int id) const {
    return [side = segments[id], u = arrays[box_of_segment(id, ncomp)], n = comp_of_segment(id, ncomp)](
               int i, int j, int k) {
      const WallSegment wall = Split ? side.split_at({i, j, k}) : side;
      const int ghost = wall.axis == 0 ? i : wall.axis == 1 ? j : k;
      const auto at = [&](int index) -> double {
        return u(wall.axis == 0 ? index : i, wall.axis == 1 ? index : j, wall.axis == 2 ? index : k, n);
      };
      u(i, j, k, n) = static_cast<T>(wall.value(
          wall.layer(ghost), [&] { return wall.weights_at(i, j, k); }, at(wall.source(ghost)),
          at(wall.second_source())));
    };
  }

  void launch(const WorkTable& table) const {
    if (table.empty()) return;
    if constexpr (has_gpu) {
      if (on_gpu()) return for_each_cell_on_gpu(table, *this, "ashlar::walls");
    }
    launch_shares("ashlar::walls", [&](int share) {
      table.work().for_share(share, 0, [this](int id, const Box& ghosts) {
        if (Split) return sweep(ghosts, (*this)(id));
        const Array4<T> u = arrays[box_of_segment(id, ncomp)];
        fill_wall_lines(segments[id], ghosts, u.stride(1),
                        [&](const IntVect& index) { return &u(index, comp_of_segment(id, ncomp)); });
      });
    });
  }
};

namespace {

// Leaves out the ghosts that a later axis will fill.
Box before_later_walls(Box lines, const WallSide& wall) {
  const Box domain = convert(wall.geom.domain(), wall.type);
  for (int later = wall.axis + 1; later < 3; ++later) {
    if (!wall.geom.is_periodic(later)) lines = slice(lines, later, domain.lo()[later], domain.hi()[later]);
  }
  return lines;
}

Box layers_of(const Box& lines, const WallSide& wall, int first, int last) {
  const int near = wall.last_inside() + wall.outward() * first;
  const int far = wall.last_inside() + wall.outward() * last;
  return wall.side == Side::lo ? slice(lines, wall.axis, far, near) : slice(lines, wall.axis, near, far);
}

std::vector<Region> valid_parts(std::vector<Region> regions, const FieldShape& shape) {
  for (Region& region : regions)
    region.box = intersect(region.box, shape.validbox(box_of_segment(region.id, shape.ncomp)));
  return regions;
}

template <class T>
void note_ghosts(const Storage<T>& field, const std::vector<Region>& regions, const WallSegment* segments,
                 bool split) {
  for (const auto& [ghosts, id] : regions) {
    const WallSegment* wall = segments + id;
    field.checks().note_wall(
        box_of_segment(id, field.ncomp), comp_of_segment(id, field.ncomp), ghosts,
        [wall, split](const IntVect& ghost) {
          return ghost.with(wall->axis, (split ? wall->split_at(ghost) : *wall).source(ghost[wall->axis]));
        });
  }
}

// Walls made for several fields at once would give each of them the conditions of the first.
void require_no_spare_conditions(const Walls& walls, int ncomp) {
  for (const auto& [axis, side, comps, wall] : Access::data(walls)->list) {
    require(comps.first < ncomp || walls.find(axis, side, comps.first) != &wall,
            "fill_boundary: the Walls have a condition for component ", comps.first, ", and the field has ",
            ncomp, " component(s); pass walls.component(c) for a field that holds component c alone");
  }
}

}  // namespace

std::shared_ptr<WallPlan> WallPlan::get(const FieldShape& shape, const Walls& walls,
                                        const FillOptions& options) {
  const FillOptions exact{shape.checked(options.comps, "fill_boundary"), options.faces_only,
                          min(options.width, shape.nghost)};
  const CacheKey key =
      cache_key("walls", shape.type, shape.ncomp, exact.comps, exact.faces_only, exact.width);
  const auto make = [&] { return std::make_shared<WallPlan>(shape, walls, exact); };
  return shape.cache().get<WallPlan>(key, make, Access::data(walls));
}

WallPlan::WallPlan(const FieldShape& shape, const Walls& walls, const FillOptions& options, int depth,
                   const WallPlan* twin)
    : comm_(shape.layout.comm()),
      agreements_(Agreements::of(comm_)),
      topic_(cache_key("walls", Access::data(shape.layout)->fingerprint, Access::data(walls)->serial,
                       shape.type, options.comps, options.faces_only, options.width, depth)),
      weights_of_(wall_segment_index(1, 0, shape.ncomp, 0, 0), -1),
      depth_(depth) {
  extra_check([&] { require_no_spare_conditions(walls, shape.ncomp); });
  const Geometry& geom = walls.geometry();
  std::vector<WallSegment> segments(wall_segment_index(shape.num_local(), 0, shape.ncomp, 0, 0));
  for (int axis = 0; axis < 3; ++axis) {
    if (geom.is_periodic(axis) || (geom.is_flat(axis) && options.width[axis] == 0)) continue;
    std::vector<Wave> waves(1 + ceil_div(options.width[axis], geom.domain().size()[axis]));
    for (const Side side : {Side::lo, Side::hi}) {
      for (int comp = options.comps.first; comp < options.comps.first + options.comps.count; ++comp) {
        const Wall* wall = walls.find(axis, side, comp);
        require(wall != nullptr, "fill_boundary: ", axis_name(axis), " is not periodic, and its ",
                side == Side::lo ? "lo" : "hi", " side has no condition for component ", comp);
        require(!std::holds_alternative<ThermalWall>(Access::data(*wall)),
                "a heat_transfer wall needs a conductivity, so it is only for a Diffusion; for a Stencil or "
                "fill_boundary, use robin_walls(problem, layout)");
        add_side(shape, options, Access::data(*wall), {geom, shape.type, axis, side}, comp, segments, waves,
                 twin);
      }
    }
    if (shape.type.nodal()[axis] != 0) wall_points_.emplace_back(valid_parts(waves[0].regions, shape));
    for (Wave& wave : waves) {
      wave.table = WorkTable(wave.regions);
      if (!wave.split_regions.empty()) wave.split_table = WorkTable(wave.split_regions);
      waves_.push_back(std::move(wave));
    }
  }
  segments_ = {segments, "ashlar::wall_segments"};
}

void WallPlan::add_side(const FieldShape& shape, const FillOptions& options, const WallRule& rule,
                        const WallSide& wall, int comp, std::vector<WallSegment>& segments,
                        std::vector<Wave>& waves, const WallPlan* twin) {
  const auto* split = std::get_if<SplitWall>(&rule);
  const auto* robin = split != nullptr ? &split->robin : std::get_if<RobinWall>(&rule);
  const auto* extrapolated = std::get_if<ExtrapolatedWall>(&rule);
  const bool is_custom = robin == nullptr && extrapolated == nullptr;
  const int axis = wall.axis;
  const int length = wall.geom.domain().size()[axis];
  const bool nodal = wall.type.nodal()[axis] != 0;
  const int highest_order = extrapolated != nullptr ? extrapolated->order
                            : split != nullptr      ? split->highest_order
                                                    : 0;
  if (is_custom) {
    for (Wave& wave : waves) wave.custom.push_back({rule, wall, comp, {}});
  }

  std::vector<Box> faces;
  std::vector<int> ids;
  for (int local = 0; local < shape.num_local(); ++local) {
    const int id = wall_segment_index(local, comp, shape.ncomp, axis, static_cast<int>(wall.side));
    bool reaches = false;
    for (const Box& piece : with_ghosts(shape.validbox(local), options.width, options.faces_only)) {
      for (int w = nodal && robin != nullptr ? 0 : 1; w < static_cast<int>(waves.size()); ++w) {
        const Box ghosts = layers_of(before_later_walls(piece, wall), wall, w == 0 ? 0 : (w - 1) * length + 1,
                                     std::min(w * length, depth_));
        if (ghosts.empty()) continue;
        reaches = true;
        if (is_custom) {
          waves[w].custom.back().ghosts.push_back({ghosts, local});
        } else {
          (split != nullptr && w > 0 ? waves[w].split_regions : waves[w].regions).push_back({ghosts, id});
        }
      }
    }
    if (!reaches || is_custom) continue;
    // A line needs two points.
    const int order = length > 1 || nodal ? highest_order : 0;
    segments[id] = {{robin != nullptr, axis, wall.outward(), wall.last_inside(), wall.mirror_sum(), order}};
    faces.push_back(layers_of(grow(shape.validbox(local), options.width), wall, 0, 0));
    ids.push_back(id);
  }

  const unsigned side_bit = 1U << (2U * axis + static_cast<unsigned>(wall.side));
  if (robin == nullptr) varying_sides_ |= side_bit;
  if (robin == nullptr) return;
  varies_in_time_ =
      varies_in_time_ || robin->varies_in_time() || (split != nullptr && split->order.varies_in_time());
  if (faces.empty()) return;
  weights_of_[wall_segment_index(0, comp, shape.ncomp, axis, static_cast<int>(wall.side))] =
      static_cast<int>(weights_.size());
  const std::shared_ptr<RobinWeights> same = twin != nullptr ? twin->weights_[weights_.size()] : nullptr;
  if (same && same->is_steady()) {
    weights_.push_back(same);
  } else {
    weights_.push_back(std::make_shared<RobinWeights>(*robin, split != nullptr ? &split->order : nullptr,
                                                      wall, faces, std::min(options.width[axis], depth_)));
    if (same) weights_.back()->share_samples(*same);
  }
  const RobinWeights& weights = *weights_.back();
  if (weights.varies_in_space()) varying_sides_ |= side_bit;
  for (std::size_t face = 0; face < ids.size(); ++face)
    weights.attach(segments[ids[face]], static_cast<int>(face));
}

std::vector<WallWeights> WallPlan::uniform_weights(int layers) const {
  std::vector<WallWeights> all;
  for (const int place : weights_of_) {
    const bool is_uniform = place >= 0 && !weights_[place]->varies_in_space();
    for (int layer = 1; layer <= layers; ++layer)
      all.push_back(is_uniform ? weights_[place]->of_layer(layer) : WallWeights{});
  }
  return all;
}

void WallPlan::reserve() {
  if (!varies_in_time_) return;
  succeed_together(comm_, [this] {
    for (const auto& weights : weights_) {
      if (!weights->is_steady()) weights->reserve();
    }
  });
}

void WallPlan::prepare() {
  if (!varies_in_time_) return update(0);
  succeed_together(comm_, [this] {
    for (const auto& weights : weights_) {
      if (weights->is_steady()) weights->update(0);
    }
  });
}

void WallPlan::update(double time) {
  if (!varies_in_time_) time = 0;
  const auto evaluate = [this, time] {
    if (time_ == time) return;
    time_.reset();
    for (const auto& weights : weights_) weights->update(time);
    time_ = time;
  };
  const auto agree = [&] { succeed_together(comm_, evaluate); };
  if (comm_.size() == 1) return agree();  // which costs less than keeping a record
  agreements_.reach(topic_, time, agree);
  evaluate();  // The values are known to be sound, but this plan may not hold them.
}

void WallPlan::set_wall_points(const Storage<double>& field, double time) {
  if (wall_points_.empty()) return;
  const InPhase phase(Phase::exchange, "ashlar::fill_walls");
  update(time);
  for (const WorkTable& table : wall_points_)
    FillWalls<double>{segments(), field.table(), field.ncomp}.launch(table);
}

template <class T>
void WallPlan::fill(const Storage<T>& field, double time) {
  const InPhase phase(Phase::exchange, "ashlar::fill_walls");
  update(time);
  for (const Wave& wave : waves_) {
    FillWalls<T>{segments(), field.table(), field.ncomp}.launch(wave.table);
    FillWalls<T, true>{segments(), field.table(), field.ncomp}.launch(wave.split_table);
    extra_check([&] {
      note_ghosts(field, wave.regions, segments(), /*split=*/false);
      note_ghosts(field, wave.split_regions, segments(), /*split=*/true);
    });
    for (const CustomFill& custom : wave.custom) {
      const auto* launch = std::get_if<CustomWall<T>>(&custom.rule);
      require(launch != nullptr,
              "fill_boundary: a custom wall is for another type of field; use Wall::custom<T>");
      for (const auto& [ghosts, local] : custom.ghosts)
        (*launch)(custom.wall, ghosts, field.array(local), custom.comp, time);
    }
  }
}

template void WallPlan::fill(const Storage<double>&, double);
template void WallPlan::fill(const Storage<float>&, double);
template void WallPlan::fill(const Storage<int>&, double);

}  // namespace ashlar::detail
