// Runs an EulerUpdate: as a fused loop on a CPU, and marching along z on a GPU.
#pragma once

#include "ashlar/diffusion/conduction_kernels.hpp"
#include "ashlar/field/fused.hpp"

namespace ashlar::detail::diffusion {

/// The most cells that a GPU thread takes. Each column loads two more.
inline constexpr int column_depth = 32;

/// The blocks that should fit on a multiprocessor at once, which sets the registers that a thread may have.
template <class Faces>
inline constexpr int resident_blocks = std::is_same_v<Faces, UniformFaces> ? 4 : 2;

using Greatest = PlainReducer<double, Max>;

/// Follows a field up a column. It keeps the values along z, and loads each a step before it is needed.
class StarCursor {
 public:
  KOKKOS_FORCEINLINE_FUNCTION StarCursor(int i, int j, int k, const Values& field, const IntVect& reach,
                                         int comp_step)
      : at_(&field(i, j, k)),
        x_step_(reach[0]),
        y_step_(reach[1] * static_cast<int>(field.stride(1))),
        z_step_(reach[2] * field.stride(2)),
        comp_step_(comp_step * field.stride(3)),
        z_{at_[2 * comp_step_ - z_step_], at_[2 * comp_step_], at_[2 * comp_step_ + z_step_]} {}

  /// Returns the cell's Star, and moves to the next.
  KOKKOS_FORCEINLINE_FUNCTION Star take(bool is_last) {
    const double* y = at_ + comp_step_;
    const bool is_one_comp = comp_step_ == 0;
    const Star star{{at_[-x_step_], is_one_comp ? z_.own : *at_, at_[x_step_]},
                    {y[-y_step_], is_one_comp ? z_.own : *y, y[y_step_]},
                    z_};
    z_ = {z_.own, z_.above, is_last ? 0 : y[comp_step_ + 2 * z_step_]};
    at_ += z_step_;
    return star;
  }

 private:
  const double* at_;
  int x_step_;
  int y_step_;
  std::int64_t z_step_;
  std::int64_t comp_step_;
  Line z_;
};

/// Updates a column that is not empty, and returns the greatest of each of the update's results. A fused loop
/// would keep an address for each neighbour, and have too many registers to hide the memory's latency.
template <class Faces>
struct EulerColumn {
  EulerUpdate<Faces> update;

  KOKKOS_FORCEINLINE_FUNCTION std::tuple<double, double> operator()(
      int i, int j, int k_first, int k_end, const Array4<double>& next, const Values& phi,
      const Values& conductivities, const Values& capacities, const Values& sources) const {
    const SevenPoint<Faces>& conduct = update.conduct;
    StarCursor phis(i, j, k_first, phi, conduct.reach, 0);
    StarCursor materials(i, j, k_first, conductivities, conduct.reach, conduct.faces.comp_step);
    double* result = &next(i, j, k_first);
    const double* capacity = &capacities(i, j, k_first);
    const double* source = &sources(i, j, k_first);
    double decay_rate = 0;
    double excess = 0;
    ASHLAR_DETAIL_NO_UNROLL
    for (int k = k_first; k < k_end; ++k) {
      // All is loaded before the first division, whose branch would keep the loads from overlapping.
      const Star own_phi = phis.take(k + 1 == k_end);
      const Star conductivity = materials.take(k + 1 == k_end);
      const double own_capacity = update.capacity.load(capacity);
      const double own_source = update.source.load(source);
      const double from_walls = update.is_beside_a_wall(i, j, k) ? *result : 0;
      const auto found = update.finish(*result, own_phi.z.own, conduct(own_phi, conductivity), own_capacity,
                                       own_source, from_walls);
      decay_rate = Max{}(decay_rate, std::get<0>(found));
      excess = Max{}(excess, std::get<1>(found));
      result += next.stride(2);
      capacity += capacities.stride(2);
      source += sources.stride(2);
    }
    return {decay_rate, excess};
  }
};

struct NoWords {};

template <class Body, class Words>
struct GpuEulerKernel {
  TableWork work;
  Body body;
  Words shared;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int item_index, int thread) const {
    const WorkItem item = work.item(item_index);
    const Column column = item.column(thread);
    Greatest::OnGpu decay_rate;
    Greatest::OnGpu excess;
    if (column.k_first < column.k_end) {
      const auto found = body(item.id)(column.i, column.j, column.k_first, column.k_end);
      decay_rate.partial = std::get<0>(found);
      excess.partial = std::get<1>(found);
    }
    if constexpr (std::is_same_v<Words, SharedWords>) {
      decay_rate.finish(thread % warp_lanes, shared.copy_for(item_index));
      excess.finish(thread % warp_lanes, shared.copy_for(item_index) + 1);
    }
  }
};

inline const WorkTable& table_of_columns(const FieldShape& shape) {
  return *shape.cache().get<WorkTable>(cache_key("deep columns", column_depth), [&] {
    std::int64_t total = 0;
    for (int local = 0; local < shape.num_local(); ++local) total += shape.validbox(local).num_points();
    std::vector<WorkItem> items;
    for (int local = 0; local < shape.num_local(); ++local) {
      const Box box = shape.validbox(local);
      const GpuTile tile = gpu_tile(box.size(), total, column_depth);
      for (const Box& piece : split_by_size(box, tile.cells()))
        items.push_back(first_block(piece, local, tile));
    }
    return std::make_shared<WorkTable>(items);
  });
}

/// `words` is NoWords, or the SharedWords that take the two results.
template <class Fields, class Faces, class Words>
void march_on_gpu(const Fields& fields, const EulerUpdate<Faces>& update, const Words& words,
                  const Label& label) {
  const auto body = fuse(EulerColumn<Faces>{update}, 0, fields);
  const WorkTable& table = table_of_columns(storage(std::get<0>(fields)));
  if (table.empty()) return;
  launch_groups<block_threads, resident_blocks<Faces>>(
      label, table.work().count,
      GpuEulerKernel<std::remove_const_t<decltype(body)>, Words>{table.work(), body, words});
}

/// `fields` is a `std::tie` of those that `update` takes.
template <class Fields, class Faces>
void launch_euler(const Fields& fields, const EulerUpdate<Faces>& update, const Label& label) {
  if constexpr (has_gpu) {
    if (on_gpu()) return march_on_gpu(fields, update, NoWords{}, label);
  }
  ParallelFor(fields, update, label);
}

/// The same, and the greatest of each of its results over all ranks. One that is below 0 may come out as 0.
template <class Fields, class Faces>
std::tuple<double, double> reduce_euler(const Fields& fields, const EulerUpdate<Faces>& update,
                                        const Label& label) {
  using Both = ReduceOps<Max, Max>;
  if constexpr (has_gpu) {
    if (on_gpu()) {
      const SharedWords shared(2);
      march_on_gpu(fields, update, shared, label);
      Slots<std::index_sequence<0, 1>, double, double> own(std::tuple(0.0, 0.0));
      shared.collect([&own](const std::int64_t* words) {
        slot<0>(own) = Greatest::join_words(slot<0>(own), words);
        slot<1>(own) = Greatest::join_words(slot<1>(own), words + 1);
      });
      return join_ranks<Both>(fields, own);
    }
  }
  return ParallelReduce(fields, Both{}, update, label);
}

}  // namespace ashlar::detail::diffusion
