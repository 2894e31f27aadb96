#include "ashlar/expression/domain_array.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "ashlar/core/error.hpp"
#include "ashlar/index/box_pieces.hpp"

namespace ashlar::detail {
namespace {

std::string slowest_first(const IntVect& v, int rank) {
  std::string list;
  for (int stored = rank - 1; stored >= 0; --stored) list += cat(v[stored], stored > 0 ? ", " : "");
  return list;
}

}  // namespace

void DomainArray::lay_over(const Geometry& geom) {
  const IntVect long_axes = geom.reach(1);
  const int dimensions = long_axes[0] + long_axes[1] + long_axes[2];
  if (stored_.rank != 3 && stored_.rank != dimensions) {
    const bool may_be_a_table = stored_.rank == 2 && stored_.shape[0] == 2;
    throw InputError(
        cat(name_, ": has ", stored_.rank, " dimension(s), and needs 3",
            dimensions % 3 == 0 ? "" : cat(" or ", dimensions), " on a grid of ", geom.domain().size(),
            " cells; add those along which it does not vary with a length of "
            "1, as in a[None, :, :]",
            may_be_a_table ? "; if these are a table's rows, define it as {table: {file: ..., dataset: ...}}"
                           : ""));
  }
  int next = 0;
  for (const bool flat : {false, true}) {
    for (int axis = 0; axis < 3 && stored_.rank < 3; ++axis) {
      if (geom.is_flat(axis) == flat) axes_[next++] = axis;
    }
  }
  map_.lo = geom.lo();
  hi_ = geom.hi();
  for (int stored = 0; stored < 3; ++stored) {
    const int axis = axes_[stored];
    map_.shape[axis] = stored_.shape[stored];
    map_.per_length[axis] = map_.shape[axis] / (geom.hi()[axis] - geom.lo()[axis]);
    chunk_[axis] = stored_.chunk[stored];
  }
}

std::string DomainArray::stored_shape() const {
  return cat('(', slowest_first(stored_.shape, stored_.rank), stored_.rank == 1 ? ",)" : ")");
}

std::string DomainArray::transposition_warning(const IntVect& points) const {
  // The shape as it is and reversed, without the axes along which the array does not vary.
  std::vector<int> own, wanted;
  for (int axis = 0; axis < 3; ++axis) {
    if (map_.shape[axis] == 1) continue;
    own.push_back(map_.shape[axis]);
    wanted.push_back(points[axis]);
  }
  const bool image_is_reversed = own != wanted && std::equal(own.rbegin(), own.rend(), wanted.begin());
  const bool all_is_reversed = map_.shape != points && map_.shape == IntVect(points[2], points[1], points[0]);
  if (!image_is_reversed && !all_is_reversed) return "";
  return cat(name_, ": has the shape ", stored_shape(), " and the grid (",
             slowest_first(along_stored_axes(points), stored_.rank),
             "), so it may be transposed; arrays are indexed [k, j, i], with x last");
}

void DomainArray::note_read_at_all_cells(const Geometry& geom) const {
  for (int axis = 0; axis < 3; ++axis) {
    const bool same_extent = geom.lo()[axis] == map_.lo[axis] && geom.hi()[axis] == hi_[axis];
    if (!same_extent || map_.shape[axis] > geom.domain().size()[axis]) return;
  }
  note_read_whole();
}

IntVect DomainArray::block_size() const {
  constexpr std::int64_t wanted = 1 << 18;
  IntVect size = min(chunk_, map_.shape);
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t chunks = std::max<std::int64_t>(wanted / size.product(), 1);
    size[axis] = static_cast<int>(std::min<std::int64_t>(size[axis] * chunks, map_.shape[axis]));
  }
  return size;
}

void DomainArray::read(const Box& elements, double* values) const {
  try {
    stored_.read({along_stored_axes(elements.lo()), along_stored_axes(elements.hi())}, values);
  } catch (const InputError& error) {
    throw InputError(cat(name_, ": ", error.what()));
  }
  if (!stored_.needs_checking) return;
  const std::int64_t count = elements.num_points();
  std::int64_t finite = 0;
  for (std::int64_t n = 0; n < count; ++n)
    finite += std::fabs(values[n]) <= std::numeric_limits<double>::max() ? 1 : 0;
  if (finite == count) return;
  const double* bad = std::find_if(values, values + count, [](double v) { return !std::isfinite(v); });
  refuse(nth_point(elements, bad - values), *bad);
}

void DomainArray::refuse(const IntVect& element, double value) const {
  const std::string index = slowest_first(along_stored_axes(element), stored_.rank);
  throw InputError(cat(name_, ": element [", index, "] is ", value, "; it must be finite"));
}

double DomainArray::at(const RealVect& position) const {
  static std::mutex one_reader;  // HDF5 need not be safe for threads, even on different files.
  const std::lock_guard lock(one_reader);
  const IntVect element = map_(position);
  if (!kept_.contains(element)) {
    const IntVect size = block_size();
    const IntVect first = coarsen(element, size) * size;
    const Box block = intersect(Box(first, first + size - 1), elements());
    kept_ = {};
    kept_values_.resize(block.num_points());
    read(block, kept_values_.data());
    kept_ = block;
  }
  return kept_values_[place_in(kept_, element)];
}

}  // namespace ashlar::detail
