#include "ashlar/stencil/host_pass.hpp"

#include <array>
#include <optional>

#include "ashlar/core/no_traps.hpp"
#include "ashlar/kernel/streaming.hpp"
#include "ashlar/stencil/pass_items.hpp"
#include "ashlar/walls/wall_lines.hpp"

namespace ashlar::detail {
namespace {

constexpr int outgoing_rows = 2;

// A ring's rows start on a cache line, and are an odd number of lines long so that they spread over the
// cache's sets.
std::int64_t ring_row(int length) {
  return (ceil_div(length + line_doubles, line_doubles) | 1) * line_doubles;
}

int to_next_line(const double* address) {
  return static_cast<int>(-(reinterpret_cast<std::uintptr_t>(address) / sizeof(double)) % line_doubles);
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
    coefficients_ = of_field(pass.coefficients[box_]);
    for (int axis = 0; axis < 3 && shape.nface > 0; ++axis) {
      faces_[axis] = of_field(pass.faces[axis][box_]);
      faces_[axis].strides.comp *= pass.varies[axis];
    }
    first_x_ = item.lo[0] - margin;
    for (int n = 0; n < item.size[0] + 2 * margin; ++n) x_cells_[n] = pass.cells.along(0, first_x_ + n);
    // The rings' cache lines start at the same cells as the field's.
    const int widest = item.lo[0] - reach_[0] * pass.steps;
    const int origin =
        widest - (line_doubles - to_next_line(levels_[0].at(item.lo.with(0, widest)))) % line_doubles;
    const std::int64_t row = ring_row(item.size[0] + 2 * shape.radius * pass.steps);
    for (int step = 1; step < pass.steps; ++step) {
      const Box held = grow(item.box(), reach_ * (pass.steps - step));
      const std::int64_t component = row * held.size()[1];
      const int planes = 2 * reach_[2] + 1;
      levels_[step] = {scratch,
                       held.lo().with(0, origin),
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
      Prefetcher prefetcher = for_front(front + 1);
      for (int step = 1; step <= pass_.steps; ++step) {
        const int k = front - (step - 1) * lag;
        const Box plane = slice(levels_[step].computed, 2, k, k);
        if (plane.empty()) continue;
        if (step > 1 && pass_.walls[0] != nullptr) fill_walls(step, plane);
        PlaneStep work = describe(step, plane);
        if (pass_.steps > 1) work.prefetcher = &prefetcher;
        step == pass_.steps&& streams() ? stream(kernel, work) : kernel(work);
      }
    }
  }

 private:
  static constexpr int margin = max_radius * max_host_steps;
  static constexpr std::array<double, max_item_length + 2 * margin> zeros{};

  bool streams() const {
    return pass_.streams && levels_[pass_.steps].computed.size()[0] >= 16 * line_doubles;
  }

  // What the steps at `front` are the first to read or write.
  Prefetcher for_front(int front) const {
    Prefetcher prefetcher;
    if (pass_.steps == 1 || reach_[2] == 0) return prefetcher;
    const auto add = [&](const Level& level, const Box& cells, int k, int ncomp) {
      const Box plane = slice(cells, 2, k, k);
      for (int n = 0; n < ncomp && !plane.empty(); ++n)
        prefetcher.add(level.at(plane.lo(), n), plane.size()[0], plane.size()[1], level.strides.y);
    };
    const Box read = grow(levels_[1].computed, reach_);
    add(levels_[0], read, front + reach_[2], shape_.ncomp);
    add(coefficients_, levels_[1].computed, front, shape_.ncoef);
    for (int axis = 0; axis < 3; ++axis)
      add(faces_[axis], levels_[1].computed, front + axis / 2, shape_.nface);
    const Level& result = levels_[pass_.steps];
    if (!streams()) add(result, result.computed, front - (pass_.steps - 1) * reach_[2], shape_.ncomp);
    prefetcher.spread_over(pass_.steps * result.computed.size()[1]);
    return prefetcher;
  }

  // Each few rows go to scratch that stays in the nearest cache, and from there to memory.
  void stream(const PlaneKernel& kernel, PlaneStep step) const {
    const PlaneStep whole = step;
    const std::int64_t row = ring_row(step.length);
    step.to = outgoing_;
    step.to_strides = {1, row, 0, outgoing_rows * row};
    for (int j = 0; j < whole.rows; j += outgoing_rows) {
      step.rows = std::min(outgoing_rows, whole.rows - j);
      kernel(step);
      for (int n = 0; n < shape_.ncomp; ++n) {
        for (int r = 0; r < step.rows; ++r) {
          stream_copy(whole.to + n * whole.to_strides.comp + (j + r) * whole.to_strides.y,
                      outgoing_ + n * step.to_strides.comp + r * row, step.length);
        }
      }
      for (int p = 0; p <= 2 * shape_.radius; ++p) step.from[p] += step.rows * step.from_strides.y;
      step.coefficients.first += step.rows * step.coefficients.strides.y;
      for (PlaneValues& faces : step.faces) faces.first += step.rows * faces.strides.y;
      step.corner[1] += step.rows;
    }
  }

  PlaneStep describe(int step, const Box& plane) const {
    const Level& from = levels_[step - 1];
    const Level& to = levels_[step];
    PlaneStep result;
    for (int dk = -shape_.radius; dk <= shape_.radius; ++dk) {
      result.from[dk + shape_.radius] = from.at(plane.lo() + IntVect(0, 0, dk * pass_.varies[2]));
    }
    result.from_strides = from.strides;
    result.coefficients = {coefficients_.at(plane.lo()), coefficients_.strides};
    for (int axis = 0; axis < 3; ++axis) {
      const bool has_faces = shape_.nface > 0 && pass_.varies[axis] >= pass_.varies[0];
      result.faces[axis] = has_faces ? PlaneValues{faces_[axis].at(plane.lo()), faces_[axis].strides}
                                     : PlaneValues{zeros.data(), {}};
    }
    result.to = to.at(plane.lo());
    result.to_strides = to.strides;
    result.along = pass_.varies[0] != 0 ? 0 : pass_.varies[1] != 0 ? 1 : 2;
    result.length = plane.size()[result.along];
    result.head = result.length >= 8 * line_doubles ? to_next_line(result.from[shape_.radius]) : 0;
    result.rows = result.along == 0 ? plane.size()[1] : 1;
    result.corner = plane.lo();
    result.cells = &pass_.cells;
    result.x_cells = &x_cells_[plane.lo()[0] - first_x_];
    result.prefetcher = nullptr;
    result.time = pass_.times[step - 1];
    return result;
  }

  // Fills the ghosts that `plane` of `step` is the first to read, in the order that a whole field's are.
  void fill_walls(int step, const Box& plane) const {
    Box read = grow(plane, reach_);
    if (pass_.inside.contains(read)) return;
    if (plane.lo()[2] > levels_[step].computed.lo()[2]) read = slice(read, 2, read.hi()[2], read.hi()[2]);
    Box filled = intersect(read, pass_.inside);
    for (int axis = 0; axis < 3; ++axis) {
      filled = Box(filled.lo().with(axis, read.lo()[axis]), filled.hi().with(axis, read.hi()[axis]));
      fill_ghosts(step - 1, slice(filled, axis, read.lo()[axis], pass_.inside.lo()[axis] - 1), axis, 0);
      fill_ghosts(step - 1, slice(filled, axis, pass_.inside.hi()[axis] + 1, read.hi()[axis]), axis, 1);
    }
  }

  void fill_ghosts(int steps_taken, const Box& ghosts, int axis, int side) const {
    if (ghosts.empty()) return;
    const Level& level = levels_[steps_taken];
    for (int comp = 0; comp < shape_.ncomp; ++comp) {
      fill_wall_lines(pass_.walls[steps_taken][wall_segment_index(box_, comp, shape_.ncomp, axis, side)],
                      ghosts, level.strides.y, [&](const IntVect& index) { return level.at(index, comp); });
    }
  }

  const Pass& pass_;
  StencilShape shape_;
  int box_;
  IntVect reach_;
  std::array<Level, max_host_steps + 1> levels_;
  Level coefficients_;
  std::array<Level, 3> faces_;
  int first_x_;
  std::array<int, max_item_length + 2 * margin> x_cells_;
  double* outgoing_;
};

}  // namespace

void reserve_host_scratch(Buffer<double>& scratch, const StencilShape& shape,
                          const std::vector<WorkItem>& items, int steps) {
  std::size_t each = 0;
  for (const WorkItem& item : items) {
    const int ring_rows = (item.size[1] + 2 * shape.radius * (steps - 1)) * (2 * shape.radius + 1);
    const std::size_t rows = std::size_t{outgoing_rows} + ring_rows * (steps - 1);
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
    if (pass.steps > 1) no_traps.emplace();
    for (int n = pass.work.first_of_share[share]; n < pass.work.first_of_share[share + 1]; ++n)
      March(pass, shape, pass.work.item(n), scratch.data() + share * share_size).run(kernel);
    end_streaming();
  });
}

}  // namespace ashlar::detail
