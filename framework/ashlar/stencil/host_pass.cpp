#include "ashlar/stencil/host_pass.hpp"

#include <array>
#include <optional>

#include "ashlar/core/no_traps.hpp"
#include "ashlar/kernel/streaming.hpp"
#include "ashlar/walls/wall_lines.hpp"

namespace ashlar::detail {
namespace {

constexpr int line_doubles = 8;

// A ring's rows start on a cache line, with room before them for ghosts, and are an odd number of lines long
// so that they spread over the cache's sets.
std::int64_t ring_row(int length) {
  return (ceil_div(length + 2 * line_doubles, line_doubles) | 1) * line_doubles;
}

// The field after some of a pass's steps, over one item: a box of the field, or a ring of its latest planes.
struct Level {
  double* corner = nullptr;  // the address of point `origin`
  IntVect origin;
  Strides strides{};
  int ring_planes = 0;  // 0 for a box of the field
  Box computed;

  double* at(const IntVect& index, int comp = 0) const {
    const IntVect d = index - origin;
    return corner + comp * strides.comp + (ring_planes == 0 ? d[2] : d[2] % ring_planes) * strides.z +
           d[1] * strides.y + d[0];
  }
};

// Marches one item along k. As soon as a level has the planes for it, the next level takes its step.
class March {
 public:
  March(const Pass& pass, const StencilShape& shape, const WorkItem& item, double* scratch)
      : pass_(pass), shape_(shape), box_(item.id), reach_(pass.varies * shape.radius) {
    const auto of_field = [&](const Array4<double>& array) {
      return Level{&array(item.lo), item.lo, pass.strides(array), 0, item.box()};
    };
    levels_[0] = of_field(pass.from[box_]);
    levels_[pass.steps] = of_field(pass.to[box_]);
    if (pass.coefficients != nullptr) coefficients_ = of_field(pass.coefficients[box_]);
    // Every ring is aligned where the second step's rows start.
    const int start = intersect(grow(item.box(), reach_ * std::max(0, pass.steps - 2)), pass.inside).lo()[0];
    const std::int64_t row = ring_row(item.size[0] + 2 * shape.radius * pass.steps);
    for (int step = 1; step < pass.steps; ++step) {
      const Box held = grow(item.box(), reach_ * (pass.steps - step));
      const std::int64_t component = row * held.size()[1];
      const int planes = 2 * reach_[2] + 1;
      levels_[step] = {scratch,
                       held.lo().with(0, start - line_doubles),
                       {1, pass.varies[1] * row, component * shape.ncomp, component},
                       planes,
                       intersect(held, pass.inside)};
      scratch += planes * component * shape.ncomp;
    }
    outgoing_ = scratch;
  }

  void run(const PlaneKernel& kernel) const {
    if (pass_.varies.with(2, 0) == 0) return kernel(describe(1, levels_[1].computed));  // one line along z
    const int lag = reach_[2];
    const int last = levels_[pass_.steps].computed.hi()[2] + (pass_.steps - 1) * lag;
    for (int front = levels_[1].computed.lo()[2]; front <= last; ++front) {
      for (int step = 1; step <= pass_.steps; ++step) {
        const int k = front - (step - 1) * lag;
        const Box plane = slice(levels_[step].computed, 2, k, k);
        if (plane.empty()) continue;
        if (step > 1 && pass_.walls != nullptr) fill_walls(step, plane);
        if (step == pass_.steps && pass_.streams && plane.size()[0] >= 16 * line_doubles) {
          stream(kernel, describe(step, plane));
        } else {
          kernel(describe(step, plane));
        }
      }
    }
  }

 private:
  // Each row goes to scratch that stays in the nearest cache, and from there to memory.
  void stream(const PlaneKernel& kernel, PlaneStep step) const {
    const PlaneStep whole = step;
    const std::int64_t row = ring_row(step.length);
    step.to = outgoing_;
    step.to_strides.comp = row;
    step.rows = 1;
    for (int j = 0; j < whole.rows; ++j) {
      kernel(step);
      for (int n = 0; n < shape_.ncomp; ++n) {
        stream_copy(whole.to + n * whole.to_strides.comp + j * whole.to_strides.y, outgoing_ + n * row,
                    step.length);
      }
      for (int p = 0; p <= 2 * shape_.radius; ++p) step.from[p] += step.from_strides.y;
      if (step.coefficients != nullptr) step.coefficients += step.coefficient_strides.y;
    }
  }

  PlaneStep describe(int step, const Box& plane) const {
    const Level& from = levels_[step - 1];
    const Level& to = levels_[step];
    PlaneStep result{};
    for (int dk = -shape_.radius; dk <= shape_.radius; ++dk) {
      result.from[dk + shape_.radius] = from.at(plane.lo() + IntVect(0, 0, dk * pass_.varies[2]));
    }
    result.from_strides = from.strides;
    result.coefficients = pass_.coefficients != nullptr ? coefficients_.at(plane.lo()) : nullptr;
    result.coefficient_strides = coefficients_.strides;
    result.to = to.at(plane.lo());
    result.to_strides = to.strides;
    result.along = pass_.varies[0] != 0 ? 0 : pass_.varies[1] != 0 ? 1 : 2;
    result.length = plane.size()[result.along];
    result.rows = result.along == 0 ? plane.size()[1] : 1;
    if (step > 1 && to.ring_planes > 0 && shape_.ncoef == 0) {
      // From ring to ring, whole aligned vectors are faster than the exact range.
      const int start = to.origin[0] + line_doubles;
      const int skipped = (plane.lo()[0] - start) % line_doubles;
      for (int p = 0; p <= 2 * shape_.radius; ++p) result.from[p] -= skipped;
      result.to -= skipped;
      result.length = ceil_div(result.length + skipped, line_doubles) * line_doubles;
    }
    return result;
  }

  // Fills the ghosts that `plane` of `step` is the first to read, in the order that a whole field's are.
  void fill_walls(int step, const Box& plane) const {
    const Level& level = levels_[step - 1];
    Box read = grow(plane, reach_);
    if (pass_.inside.contains(read)) return;
    if (plane.lo()[2] > levels_[step].computed.lo()[2]) read = slice(read, 2, read.hi()[2], read.hi()[2]);
    Box filled = intersect(read, pass_.inside);
    for (int axis = 0; axis < 3; ++axis) {
      filled = Box(filled.lo().with(axis, read.lo()[axis]), filled.hi().with(axis, read.hi()[axis]));
      fill_ghosts(level, slice(filled, axis, read.lo()[axis], pass_.inside.lo()[axis] - 1), axis, 0);
      fill_ghosts(level, slice(filled, axis, pass_.inside.hi()[axis] + 1, read.hi()[axis]), axis, 1);
    }
  }

  void fill_ghosts(const Level& level, const Box& ghosts, int axis, int side) const {
    if (ghosts.empty()) return;
    for (int comp = 0; comp < shape_.ncomp; ++comp) {
      fill_wall_lines(pass_.walls[wall_segment_index(box_, comp, shape_.ncomp, axis, side)], ghosts,
                      level.strides.y, [&](const IntVect& index) { return level.at(index, comp); });
    }
  }

  const Pass& pass_;
  StencilShape shape_;
  int box_;
  IntVect reach_;
  std::array<Level, max_host_steps + 1> levels_;
  Level coefficients_;
  double* outgoing_;
};

}  // namespace

void reserve_host_scratch(Buffer<double>& scratch, const StencilShape& shape,
                          const std::vector<WorkItem>& items, int steps) {
  std::size_t each = 0;
  for (const WorkItem& item : items) {
    const int ring_rows = (item.size[1] + 2 * shape.radius * (steps - 1)) * (2 * shape.radius + 1);
    const std::size_t rows = std::size_t{1} + ring_rows * (steps - 1);
    each = std::max(each, rows * shape.ncomp * ring_row(item.size[0] + 2 * shape.radius * steps));
  }
  if (scratch.size() >= each * state().threads) return;
  scratch = {each * state().threads, "ashlar::stencil_scratch"};
  launch_shares("ashlar::clear_scratch",
                [&](int share) { std::fill_n(scratch.data() + share * each, each, 0.0); });
}

void run_host_pass(const Pass& pass, const StencilShape& shape, const PlaneKernel& kernel,
                   const Buffer<double>& scratch, const Label& label) {
  const std::size_t share_size = scratch.size() / state().threads;
  launch_shares(label, [&](int share) {
    std::optional<NoTraps> no_traps;
    if (pass.steps > 1) no_traps.emplace();  // The kernel then also runs on the padding of the rings' rows.
    for (int n = pass.work.first_of_share[share]; n < pass.work.first_of_share[share + 1]; ++n) {
      March(pass, shape, pass.work.item(n), scratch.data() + share * share_size).run(kernel);
    }
    end_streaming();
  });
}

}  // namespace ashlar::detail
