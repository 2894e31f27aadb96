#include "ashlar/expression/domain_array.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "ashlar/core/error.hpp"
#include "ashlar/index/box_pieces.hpp"

namespace ashlar::detail {

void DomainArray::lay_over(const Geometry& geom) {
  const IntVect long_axes = geom.reach(1);
  const int dimensions = long_axes[0] + long_axes[1] + long_axes[2];
  if (stored_.rank != 3 && stored_.rank != dimensions) {
    throw InputError(cat(name_, ": has ", stored_.rank, " dimension(s), and needs 3",
                         dimensions % 3 == 0 ? "" : cat(" or ", dimensions), " on a grid of ",
                         geom.domain().size(),
                         " cells; add those along which it does not vary with a length of "
                         "1, as in a[None, :, :]"));
  }
  int next = 0;
  for (const bool flat : {false, true}) {
    for (int axis = 0; axis < 3 && stored_.rank < 3; ++axis) {
      if (geom.is_flat(axis) == flat) axes_[next++] = axis;
    }
  }
  map_.lo = geom.lo();
  for (int stored = 0; stored < 3; ++stored) {
    const int axis = axes_[stored];
    map_.shape[axis] = stored_.shape[stored];
    map_.per_length[axis] = map_.shape[axis] / (geom.hi()[axis] - geom.lo()[axis]);
    chunk_[axis] = stored_.chunk[stored];
  }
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
  const std::int64_t count = elements.num_points();
  std::int64_t finite = 0;
  for (std::int64_t n = 0; n < count; ++n)
    finite += std::fabs(values[n]) <= std::numeric_limits<double>::max() ? 1 : 0;
  if (finite == count) return;
  const double* bad = std::find_if(values, values + count, [](double v) { return !std::isfinite(v); });
  refuse(nth_point(elements, bad - values), *bad);
}

void DomainArray::refuse(const IntVect& element, double value) const {
  std::string index;
  for (int stored = stored_.rank - 1; stored >= 0; --stored)
    index += cat(along_stored_axes(element)[stored], stored > 0 ? ", " : "");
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
