#include "ashlar/field/axis_sums.hpp"

#include <bit>

#include "ashlar/mesh/cover.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar {
namespace detail {
namespace {

constexpr int words_in_a_lot = 1 << 21;

// The points that this rank owns, of those that add to the sums of `lot`.
const WorkTable& table_for_lot(const FieldShape& shape, const IntVect& kept, const IntVect& period,
                               const Box& lot) {
  return *shape.cache().get<WorkTable>(cache_key("sum lot", kept, period, lot), [&] {
    const BoxArray& boxes = shape.layout.boxes();
    const Box bounds = convert(boxes.bounds(), shape.type);
    const Box reach(lot.lo() + (1 - kept) * bounds.lo(), lot.hi() + (1 - kept) * bounds.hi());
    std::vector<Region> regions;
    for (int local = 0; local < shape.num_local(); ++local) {
      for (const Box& owned : owned_points(boxes, shape.layout.local_boxes()[local], shape.type, period)) {
        if (const Box piece = intersect(owned, reach); !piece.empty()) regions.push_back({piece, local});
      }
    }
    return std::make_shared<WorkTable>(sum_grid_table(regions, kept));
  });
}

void add_words_of_ranks(const Comm& comm, std::int64_t* words, int count) {
  if (comm.size() == 1) return;
  std::vector<std::int64_t> staged(on_gpu() ? count : 0);
  if (on_gpu()) copy_to_host(staged.data(), words, count * sizeof(*words));
  const InPhase waiting(Phase::waiting, "ashlar::all_reduce");
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, on_gpu() ? staged.data() : words, count, MPI_INT64_T, MPI_SUM,
                          comm.native()),
            "MPI_Allreduce");
  if (on_gpu()) copy_to_device(words, staged.data(), count * sizeof(*words));
}

template <class T>
HostFab<double> sum_component(const FabArray<T>& field, const IntVect& kept, int comp,
                              const Periodicity& periodicity, const char* name) {
  storage(field).checked(comp, name);
  return sum_over_axes(std::tie(field), kept, ComponentOf<T>{comp}, periodicity, name);
}

}  // namespace

IntVect line_axes(int axis) {
  require(axis >= 0 && axis < 3, "sum_to_line: the axis must be 0, 1 or 2, and is ", axis);
  return IntVect::unit(axis);
}

IntVect plane_axes(int normal) {
  require(normal >= 0 && normal < 3, "sum_to_plane: the normal must be 0, 1 or 2, and is ", normal);
  return 1 - IntVect::unit(normal);
}

HostFab<double> sum_in_lots(const FieldShape& shape, const IntVect& kept, const Periodicity& periodicity,
                            double least, double greatest,
                            const std::function<void(const SumGrid&, const WorkTable&)>& add) {
  const Box bounds = convert(shape.layout.boxes().bounds(), shape.type);
  if (bounds.empty()) return {};
  const IntVect period = (1 - kept) * periodicity.period();
  require_one_period(shape.layout.boxes(), period, "the field");
  HostFab<double> result(Box(kept * bounds.lo(), kept * bounds.hi(), shape.type));
  const std::int64_t terms = bounds.num_points() / result.box().num_points();
  require(terms <= most_grid_terms, "a sum over axes may have ", most_grid_terms, " terms, and over ", bounds,
          " each has ", terms);

  const WordRange range = words_reached(terms, least, greatest);
  // With a power of two, there are few ways to cut the lots, and so few tables to keep.
  const auto sums_in_a_lot =
      static_cast<int>(words_in_a_lot / std::bit_ceil(static_cast<unsigned>(range.count)));
  for (const Box& lot : split_by_points(result.box(), sums_in_a_lot)) {
    const auto sums = static_cast<std::size_t>(lot.num_points());
    const Buffer<std::int64_t> words(sums * range.count, "ashlar::axis_sums");
    const Buffer<double> rounded(sums, "ashlar::axis_sums");
    const SumGrid grid{words.data(), range, lot, kept};
    clear_words(words.data(), static_cast<int>(words.size()));
    add(grid, table_for_lot(shape, kept, period, lot));
    add_words_of_ranks(shape.layout.comm(), words.data(), static_cast<int>(words.size()));
    round_grid(grid, rounded.data());
    copy_to_host(&result(lot.lo()), rounded.data(), sums * sizeof(double));
  }
  return result;
}

}  // namespace detail

template <class T>
HostFab<double> sum_to_line(const FabArray<T>& field, int axis, int comp, const Periodicity& periodicity) {
  return detail::sum_component(field, detail::line_axes(axis), comp, periodicity, "ashlar::sum_to_line");
}

template <class T>
HostFab<double> sum_to_plane(const FabArray<T>& field, int normal, int comp, const Periodicity& periodicity) {
  return detail::sum_component(field, detail::plane_axes(normal), comp, periodicity, "ashlar::sum_to_plane");
}

#define ASHLAR_INSTANTIATE(T)                                                             \
  template HostFab<double> sum_to_line(const FabArray<T>&, int, int, const Periodicity&); \
  template HostFab<double> sum_to_plane(const FabArray<T>&, int, int, const Periodicity&);
ASHLAR_DETAIL_FOR_FIELD_TYPES(ASHLAR_INSTANTIATE)
#undef ASHLAR_INSTANTIATE

}  // namespace ashlar
