#include "ashlar/walls/wall_patch.hpp"

#include <map>
#include <optional>

#include "ashlar/field/fab_array.hpp"

namespace ashlar::detail {
namespace {

// Blocks are single cells, but two thick at a wall, which is as far as a condition looks for its first
// ghost. They tile the domain, so no two overlap.
Box block_nearest(const Geometry& geom, const IntVect& index) {
  const Box domain = geom.domain();
  IntVect lo = max(domain.lo(), min(index, domain.hi()));
  IntVect hi = lo;
  for (int axis = 0; axis < 3; ++axis) {
    if (!has_walls(geom, axis)) continue;
    const int first = domain.lo()[axis];
    const int last = domain.hi()[axis];
    const bool one_block = domain.size()[axis] < 4;
    const int cell = lo[axis];
    lo[axis] = one_block || cell <= first + 1 ? first : std::min(cell, last - 1);
    hi[axis] = one_block || cell >= last - 1 ? last : std::max(cell, first + 1);
  }
  return {lo, hi};
}

// Points that are probed at every step then reuse its plans.
struct LatestPatch {
  Comm self{MPI_COMM_SELF};
  std::optional<Layout> layout;
};

}  // namespace

bool is_set_by_wall(const Geometry& geom, IndexType type, const IntVect& index) {
  const Box inner = grow(convert(geom.domain(), type), -type.nodal());
  for (int axis = 0; axis < 3; ++axis) {
    if (has_walls(geom, axis) && (index[axis] < inner.lo()[axis] || index[axis] > inner.hi()[axis]))
      return true;
  }
  return false;
}

WallPatch::WallPatch(const FieldShape& shape, const Geometry& geom, const std::vector<IntVect>& targets)
    : shape_(shape) {
  const IntVect period = Periodicity(geom).period();
  std::map<std::int64_t, int> numbers;  // of the blocks, by their corners' places in the domain
  for (const IntVect& target : targets) {
    const Box block = block_nearest(geom, target);
    const int next = static_cast<int>(blocks_.size());
    const auto [entry, is_new] = numbers.try_emplace(place_in(geom.domain(), block.lo()), next);
    targets_.push_back({entry->second, target});
    if (!is_new) continue;
    blocks_.push_back(block);
    for_each_point(convert(block, shape.type), [&](const IntVect& index) {
      sources_.push_back(owner_site(shape, index, period));
      copies_.push_back({next, index});
    });
  }
}

Layout WallPatch::layout() const {
  const auto latest = shape_.cache().get<LatestPatch>(cache_key("wall patch", shape_.type),
                                                      [] { return std::make_shared<LatestPatch>(); });
  const BoxArray boxes(blocks_);
  if (!latest->layout || latest->layout->boxes() != boxes)
    latest->layout.emplace(boxes, DistributionMapping(std::vector<int>(blocks_.size())), latest->self);
  return *latest->layout;
}

template <class T>
std::vector<T> WallPatch::fill(const Walls& walls, double time, Components comps,
                               std::span<const T> values) const {
  auto patch = FabArray<T>::scratch(layout(), shape_.ncomp, walls.geometry().reach(1), shape_.type);
  patch.set(T{0});  // A wall also reads the ghosts along it, which no block may cover.
  write_sites<T>(storage(patch), copies_, comps, values);
  patch.fill_boundary(walls, time, {.comps = comps});
  std::vector<T> filled = read_sites<T>(storage(patch), targets_, comps);

  // A condition's sines and powers may round differently on a GPU and a CPU, and the ranks must agree.
  if (const Comm& comm = shape_.layout.comm(); has_gpu && comm.size() > 1) {
    check_mpi(
        MPI_Bcast(filled.data(), static_cast<int>(filled.size() * sizeof(T)), MPI_BYTE, 0, comm.native()),
        "MPI_Bcast");
  }
  return filled;
}

#define ASHLAR_INSTANTIATE(T) \
  template std::vector<T> WallPatch::fill(const Walls&, double, Components, std::span<const T>) const;
ASHLAR_DETAIL_FOR_FIELD_TYPES(ASHLAR_INSTANTIATE)
#undef ASHLAR_INSTANTIATE

}  // namespace ashlar::detail
