#include "ashlar/exchange/copy_batch.hpp"

namespace ashlar::detail {
namespace {

// One end of an item: its first point, and the steps to the others.
template <class T>
struct Strided {
  T* first;
  std::int64_t row, plane, component;

  KOKKOS_FORCEINLINE_FUNCTION Strided(const Array4<T>& array, const IntVect& corner, int comp)
      : first(&array(corner, comp)),
        row(array.stride(1)),
        plane(array.stride(2)),
        component(array.stride(3)) {}

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int x, int y, int z, int n) const {
    return first[n * component + z * plane + y * row + x];
  }
};

template <class T>
struct CopyKernel {
  static constexpr int width = 32;
  static constexpr int per_thread = WorkTable::small_cells / width;

  TableWork work;
  const Segment* segments;
  Ends<T> ends;
  T* buffer;
  bool add;

  KOKKOS_FORCEINLINE_FUNCTION Array4<T> packed(const Segment& segment) const {
    return {buffer + segment.offset * ends.ncomp, segment.region, ends.ncomp};
  }
  KOKKOS_FORCEINLINE_FUNCTION Strided<T> source(const Segment& segment, const IntVect& corner) const {
    if (segment.src == Segment::in_buffer) return {packed(segment), corner, 0};
    return {ends.src[segment.src], corner - segment.shift, ends.src_comp};
  }
  KOKKOS_FORCEINLINE_FUNCTION Strided<T> destination(const Segment& segment, const IntVect& corner) const {
    if (segment.dst == Segment::in_buffer) return {packed(segment), corner, 0};
    return {ends.dst[segment.dst], corner, ends.dst_comp};
  }

  // A GPU thread loads all its points before it stores any, so that the loads overlap.
  KOKKOS_FUNCTION void operator()(int index, int thread) const {
    const WorkItem item = work.item(index);
    Strided<T> from = source(segments[item.id], item.lo);
    Strided<T> to = destination(segments[item.id], item.lo);
    // Items are so small that a 16-bit reciprocal divides exactly.
    const int count = item.size[0] * item.size[1] * item.size[2];
    const int over_x = 65535 / item.size[0] + 1;
    const int over_y = 65535 / item.size[1] + 1;
    const auto at = [&](const Strided<T>& end, int point, int n) -> T& {
      const int row = (point * over_x) >> 16;
      const int z = (row * over_y) >> 16;
      return end(point - row * item.size[0], row - z * item.size[1], z, n);
    };
    for (int n = 0, planes = item.depth; planes > 0;) {
      T values[per_thread] = {};
      ASHLAR_DETAIL_UNROLL
      for (int m = 0; m < per_thread; ++m) {
        if (thread + m * width < count) values[m] = at(from, thread + m * width, n);
      }
      ASHLAR_DETAIL_UNROLL
      for (int m = 0; m < per_thread; ++m) {
        if (thread + m * width >= count) continue;
        T& target = at(to, thread + m * width, n);
        target = add ? target + values[m] : values[m];
      }
      if (++n < ends.ncomp) continue;
      n = 0;
      --planes;
      from.first += from.plane;
      to.first += to.plane;
    }
  }

  void operator()(int share) const {
    work.for_share(share, 0, [&](int id, const Box& piece) {
      const Strided<T> from = source(segments[id], piece.lo());
      const Strided<T> to = destination(segments[id], piece.lo());
      const IntVect size = piece.size();
      if (add) return rows(from, to, size, size[0], [](T& target, T value) { target += value; });
      // Ghost layers across x are short rows. A loop of constant length has no set-up to pay for.
      const auto replace = [](T& target, T value) { target = value; };
      switch (size[0]) {
        case 1:
          return rows(from, to, size, std::integral_constant<int, 1>(), replace);
        case 2:
          return rows(from, to, size, std::integral_constant<int, 2>(), replace);
        case 3:
          return rows(from, to, size, std::integral_constant<int, 3>(), replace);
        case 4:
          return rows(from, to, size, std::integral_constant<int, 4>(), replace);
        default:
          return rows(from, to, size, size[0], replace);
      }
    });
  }

  template <class Length, class Store>
  void rows(const Strided<T> from, const Strided<T> to, const IntVect size, Length length,
            Store store) const {
    const int x_end = length;
    for (int n = 0; n < ends.ncomp; ++n) {
      for (int z = 0; z < size[2]; ++z) {
        for (int y = 0; y < size[1]; ++y) {
          ASHLAR_DETAIL_INDEPENDENT
          for (int x = 0; x < x_end; ++x) store(to(x, y, z, n), from(x, y, z, n));
        }
      }
    }
  }
};

}  // namespace

CopyBatch::CopyBatch(const std::vector<Segment>& segments, Combine combine, const char* label)
    : segments_(segments, label), combine_(combine), label_(label) {
  std::vector<Region> regions;
  regions.reserve(segments.size());
  for (const Segment& segment : segments)
    regions.push_back({segment.region, static_cast<int>(regions.size())});
  table_ = WorkTable(regions, WorkTable::Cut::small);
}

template <class T>
void CopyBatch::run(const Ends<T>& ends, T* buffer) const {
  if (table_.empty()) return;
  const CopyKernel<T> kernel{table_.work(), segments_.data(), ends, buffer, combine_ == Combine::add};
  if constexpr (has_gpu) {
    if (on_gpu()) return launch_groups<CopyKernel<T>::width>(label_, table_.work().count, kernel);
  }
  launch_shares(label_, kernel);
}

template void CopyBatch::run(const Ends<double>&, double*) const;
template void CopyBatch::run(const Ends<float>&, float*) const;
template void CopyBatch::run(const Ends<int>&, int*) const;

}  // namespace ashlar::detail
