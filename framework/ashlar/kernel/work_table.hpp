// Many boxes, divided in advance among the threads or blocks of one launch.
#pragma once

#include <vector>

#include "ashlar/kernel/gpu_tile.hpp"
#include "ashlar/kernel/host_loop.hpp"
#include "ashlar/runtime/buffer.hpp"

namespace ashlar::detail {

/// A box to work on, and a number that tells the kernel whose it is.
struct Region {
  Box box;
  int id = 0;
};

/// One GPU thread's cells: a run along k. It may be empty.
struct Column {
  int i, j, k_first, k_end;
};

/// Part of a region: one GPU block's, or some of one CPU thread's.
struct alignas(16) WorkItem {
  IntVect lo;
  int id = 0;
  IntVect size;
  std::uint8_t x_bits = 0;  // the block is 2^x_bits by 2^y_bits threads, and the rest along k
  std::uint8_t y_bits = 0;
  std::uint8_t depth = 1;
  std::uint8_t box_sides = 0;  // of a tile that its maker has shaped: a bit for each side that is its box's

  KOKKOS_FUNCTION Box box() const { return {lo, lo + size - 1}; }

  KOKKOS_FORCEINLINE_FUNCTION Column column(int thread) const {
    const int x = thread & ((1 << x_bits) - 1);
    const int y = (thread >> x_bits) & ((1 << y_bits) - 1);
    const int z = (thread >> (x_bits + y_bits)) * depth;
    const int z_end = x < size[0] && y < size[1] ? Kokkos::min(z + depth, size[2]) : 0;
    return {lo[0] + x, lo[1] + y, lo[2] + z, lo[2] + z_end};
  }
};

/// The item that one block of shape `tile` takes from the low corner of `box`.
WorkItem first_block(const Box& box, int id, const GpuTile& tile);

/// A kernel's view of a WorkTable.
struct TableWork {
  const WorkItem* items = nullptr;
  const int* first_of_share = nullptr;
  int count = 0;

  KOKKOS_FORCEINLINE_FUNCTION WorkItem item(int index) const { return items[index]; }

  /// Calls `visit(id, box)` for each piece of a CPU thread's share.
  template <class Visit>
  void for_share(int share, int /*shares*/, Visit&& visit) const {
    for (int n = first_of_share[share]; n < first_of_share[share + 1]; ++n)
      visit(items[n].id, items[n].box());
  }
};

class WorkTable {
 public:
  /// The largest item that `Cut::small` makes on a GPU.
  static constexpr int small_cells = 256;

  /// On a GPU an item is a block's, or, for thin regions such as ghosts, small enough for part of a block. A
  /// small one that is one plane thick stands for `depth` planes.
  enum class Cut : std::uint8_t { blocks, small };

  WorkTable() = default;
  explicit WorkTable(const std::vector<Region>& regions, Cut cut = Cut::blocks);

  /// Items that the caller has shaped. CPU threads get equal runs of them.
  explicit WorkTable(const std::vector<WorkItem>& items);

  bool empty() const { return items_.size() == 0; }
  TableWork work() const { return {items_.data(), first_of_share_.data(), static_cast<int>(items_.size())}; }

 private:
  Buffer<WorkItem> items_;
  std::vector<int> first_of_share_ = std::vector<int>(state().threads + 1);
};

/// The body of a launch over a WorkTable, for a kernel that takes (region's id, index).
template <class Kernel>
struct ByRegion {
  Kernel kernel;

  struct Bound {
    const Kernel& kernel;
    int id;
    KOKKOS_FORCEINLINE_FUNCTION auto operator()(int i, int j, int k) const { return kernel(id, {i, j, k}); }
  };
  KOKKOS_FORCEINLINE_FUNCTION Bound operator()(int id) const { return {kernel, id}; }
};

template <class Body>
struct GpuTableKernel {
  TableWork work;
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int item_index, int thread) const {
    const WorkItem item = work.item(item_index);
    const auto cell = body(item.id);
    const Column column = item.column(thread);
    ASHLAR_DETAIL_NO_UNROLL
    for (int k = column.k_first; k < column.k_end; ++k) cell(column.i, column.j, k);
  }
};

template <class Body>
void for_each_cell_on_gpu(const WorkTable& table, const Body& body, const Label& label) {
  launch_groups<block_threads>(label, table.work().count, GpuTableKernel<Body>{table.work(), body});
}

/// One launch that calls `body(id)(i, j, k)` for every point of every region.
template <class Body>
void for_each_cell(const WorkTable& table, const Body& body, const Label& label, const Coverage& coverage) {
  if (table.empty()) return;
  if constexpr (has_gpu) {
    if (on_gpu()) return for_each_cell_on_gpu(table, body, label);
  }
  const auto sweep_share = [work = table.work(), body](int share) {
    work.for_share(share, 0, [&](int id, const Box& piece) { sweep(piece, body(id)); });
  };
  launch_shares(label, sweep_share, coverage);
}

}  // namespace ashlar::detail
