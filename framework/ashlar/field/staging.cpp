#include "ashlar/field/staging.hpp"

#include "ashlar/kernel/parallel_for.hpp"

namespace ashlar::detail {
namespace {

template <class T>
struct CopyComponent {
  Array4<T> dst;
  int dst_comp;
  Array4<const T> src;
  int src_comp;
  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    dst(i, j, k, dst_comp) = src(i, j, k, src_comp);
  }
};

}  // namespace

std::vector<StagedBatch> staging_batches(const FieldShape& shape, IndexType type) {
  std::vector<StagedBatch> batches;
  for (int local = 0; local < shape.num_local(); ++local) {
    for (const Box& piece : split_by_points(convert(shape.validbox(local), type), staged_points)) {
      if (batches.empty() || batches.back().back().end() + piece.num_points() > staged_points) {
        batches.push_back({{piece, local, 0}});
      } else {
        batches.back().push_back({piece, local, batches.back().back().end()});
      }
    }
  }
  return batches;
}

template <class T>
void copy_staged(Towards towards, const StagedBatch& batch, T* buffer, const Storage<T>& field, int comp) {
  for (const auto& [box, local, start] : batch) {
    const Array4<T> staged(buffer + start, box, 1);
    const auto copy = towards == Towards::field ? CopyComponent<T>{field.array(local), comp, staged, 0}
                                                : CopyComponent<T>{staged, 0, field.array(local), comp};
    ParallelFor(intersect(box, field.validbox(local)), copy, "ashlar::stage");
  }
  synchronize();
}

template void copy_staged(Towards, const StagedBatch&, double*, const Storage<double>&, int);
template void copy_staged(Towards, const StagedBatch&, float*, const Storage<float>&, int);
template void copy_staged(Towards, const StagedBatch&, int*, const Storage<int>&, int);

}  // namespace ashlar::detail
