#include "ashlar/field/average.hpp"

#include "ashlar/field/fused.hpp"

namespace ashlar {
namespace {

template <class T>
struct Average {
  int dst_comp, src_comp;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& cells,
                                  const Array4<const T>& src) const {
    cells(i, j, k, dst_comp) = detail::mean_at_cell(src, i, j, k, src_comp);
  }
};

}  // namespace

template <class T>
void average_to_cells(MultiFab& cells, int dst_comp, const FabArray<T>& src, int src_comp) {
  detail::require(cells.type() == IndexType::cell(), "average_to_cells: the destination is on ",
                  cells.type());
  detail::require(cells.layout() == src.layout(),
                  "average_to_cells: the fields must share one layout; use copy_from first");
  detail::storage(cells).checked(dst_comp, "average_to_cells");
  detail::storage(src).checked(src_comp, "average_to_cells");
  ParallelFor(std::tie(cells, src), Average<T>{dst_comp, src_comp}, "ashlar::average_to_cells");
}

template void average_to_cells(MultiFab&, int, const FabArray<double>&, int);
template void average_to_cells(MultiFab&, int, const FabArray<float>&, int);
template void average_to_cells(MultiFab&, int, const FabArray<int>&, int);

}  // namespace ashlar
