#include "ashlar/field/gather.hpp"

#include <algorithm>
#include <numeric>

#include "ashlar/field/staging.hpp"
#include "ashlar/mesh/cover.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar {
namespace detail {
namespace {

// Pieces that fit one staging buffer together, in the order of their ranks. A piece's `local` is its box's
// place on its own rank.
struct GatherRound {
  StagedBatch pieces;
  StagedBatch own;
  std::vector<int> bytes;  // from each rank
};

std::vector<GatherRound> plan_gather(const FieldShape& shape, const Box& region, int value_bytes) {
  const Layout& layout = shape.layout;
  const std::vector<int>& local_boxes = layout.local_boxes();
  std::vector<int> boxes = layout.boxes().intersecting(region);
  std::ranges::stable_sort(boxes, {}, [&](int box) { return layout.owners()[box]; });
  std::vector<GatherRound> rounds;
  const auto add = [&](const Box& piece, int box) {
    if (rounds.empty() || rounds.back().pieces.back().end() + piece.num_points() > staged_points)
      rounds.push_back({{}, {}, std::vector<int>(layout.comm().size())});
    auto& [pieces, own, bytes] = rounds.back();
    const auto local = static_cast<int>(std::ranges::lower_bound(local_boxes, box) - local_boxes.begin());
    pieces.push_back({piece, local, pieces.empty() ? 0 : pieces.back().end()});
    if (layout.owners()[box] == layout.comm().rank()) own.push_back(pieces.back());
    bytes[layout.owners()[box]] += static_cast<int>(piece.num_points()) * value_bytes;
  };
  for (const int box : boxes) {
    for (const Box& owned : owned_points(layout.boxes(), box, shape.type, 0)) {
      if (intersect(owned, region).empty()) continue;
      for (const Box& piece : split_by_points(intersect(owned, region), staged_points)) add(piece, box);
    }
  }
  return rounds;
}

// Each rank's bytes start in their own place in `buffer`.
void gather_in_place(const Comm& comm, void* buffer, const std::vector<int>& bytes, std::optional<int> root) {
  const InPhase waiting(Phase::waiting, "ashlar::gather");
  std::vector<int> starts(bytes.size());
  std::exclusive_scan(bytes.begin(), bytes.end(), starts.begin(), 0);
  if (!root) {
    return check_mpi(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, buffer, bytes.data(), starts.data(), MPI_BYTE,
                                    comm.native()),
                     "MPI_Allgatherv");
  }
  const bool is_root = comm.rank() == *root;
  check_mpi(MPI_Gatherv(is_root ? MPI_IN_PLACE : static_cast<char*>(buffer) + starts[comm.rank()],
                        bytes[comm.rank()], MPI_BYTE, is_root ? buffer : nullptr, bytes.data(), starts.data(),
                        MPI_BYTE, *root, comm.native()),
            "MPI_Gatherv");
}

template <class T>
void unpack_gathered(const StagedBatch& pieces, const T* buffer, HostFab<T>& result, int comp) {
  for (const StagedPiece& piece : pieces) {
    const Box& box = piece.box;
    for_each_point(slice(box, 0, box.lo()[0], box.lo()[0]), [&](const IntVect& first) {
      std::copy_n(buffer + piece.start + place_in(box, first), box.size()[0], &result(first, comp));
    });
  }
}

}  // namespace
}  // namespace detail

template <class T>
HostFab<T> gather(const FabArray<T>& field, const Box& region, const GatherOptions& options) {
  using namespace detail;
  const Comm& comm = field.layout().comm();
  const Components comps = storage(field).checked(options.comps, "gather");
  const int root = options.root.value_or(comm.rank());
  require(root >= 0 && root < comm.size(), "gather: the root is ", root, ", and the last rank is ",
          comm.size() - 1);
  require(region.type() == field.type() || region.type() == IndexType::cell(), "gather: the field is on ",
          field.type(), " and the box on ", region.type());
  const Box points = convert(region, field.type());
  if (const auto holes = uncovered_points(field.layout().boxes(), points, 0); !holes.empty())
    throw Error(cat("gather: asked for ", points, ", and none of the field's boxes holds ", holes[0].lo()));

  HostFab<T> result;
  Buffer<T> buffer;
  succeed_together(comm, [&] {
    if (comm.rank() == root) {
      HostMemory& memory = *state().host_memory;
      const std::size_t copies = options.root ? 1 : memory.sharers_in(comm).size();
      memory.require_room(1.0 * copies * sizeof(T) * comps.count * points.num_points());
      result = HostFab<T>(points, comps.count);
    }
    buffer = {std::min<std::size_t>(points.num_points(), staged_points), "ashlar::gather", Memory::pinned};
  });
  for (const GatherRound& round : plan_gather(storage(field), points, sizeof(T))) {
    for (int n = 0; n < comps.count; ++n) {
      copy_staged(Towards::buffer, round.own, buffer.data(), storage(field), comps.first + n);
      gather_in_place(comm, buffer.data(), round.bytes, options.root);
      if (comm.rank() == root) unpack_gathered(round.pieces, buffer.data(), result, n);
    }
  }
  return result;
}

template <class T>
HostFab<T> gather_line(const FabArray<T>& field, int axis, const IntVect& index,
                       const GatherOptions& options) {
  detail::require(axis >= 0 && axis < 3, "gather_line: the axis must be 0, 1 or 2, and is ", axis);
  const Box bounds = convert(field.layout().boxes().bounds(), field.type());
  return gather(field,
                Box(index.with(axis, bounds.lo()[axis]), index.with(axis, bounds.hi()[axis]), field.type()),
                options);
}

#define ASHLAR_INSTANTIATE(T)                                                       \
  template HostFab<T> gather(const FabArray<T>&, const Box&, const GatherOptions&); \
  template HostFab<T> gather_line(const FabArray<T>&, int, const IntVect&, const GatherOptions&);
ASHLAR_DETAIL_FOR_FIELD_TYPES(ASHLAR_INSTANTIATE)
#undef ASHLAR_INSTANTIATE

}  // namespace ashlar
