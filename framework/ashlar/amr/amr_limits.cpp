#include "ashlar/amr/amr_limits.hpp"

#include <cmath>

namespace ashlar::detail {
namespace {

// Both ends of level 1 are on the edges of blocks.
bool blocks_fit(const Geometry& geom, int axis, int ratio, int block) {
  const int footprint = block / ratio;
  return geom.is_flat(axis) ||
         (geom.domain().lo()[axis] % footprint == 0 && geom.domain().size()[axis] % footprint == 0);
}

// The nearest to the one given, preferring the smaller.
std::string blocks_that_fit(const AmrOptions& options, const Geometry& geom) {
  for (int change = options.ratio; change <= options.block; change += options.ratio) {
    for (const int block : {options.block - change, options.block + change}) {
      if (block >= std::max(options.ratio, options.nghost) && blocks_fit(geom, 0, options.ratio, block) &&
          blocks_fit(geom, 1, options.ratio, block) && blocks_fit(geom, 2, options.ratio, block))
        return cat("use a block of ", block, ", or ");
    }
  }
  return "";
}

}  // namespace

std::optional<OptionFault> first_fault(const AmrOptions& options, const Geometry& geom) {
  const int ratio = options.ratio;
  const int block = options.block;
  if (options.max_level < 0) return {{"max_level", "must not be negative"}};
  if (ratio != 2 && ratio != 4) return {{"ratio", cat("must be 2 or 4, and is ", ratio)}};
  if (block < ratio || block % ratio != 0)
    return {{"block", cat("must be a multiple of the ratio, ", ratio, ", to hold whole coarse cells, and is ",
                          block)}};
  if (options.buffer < 0 || options.buffer > max_tag_buffer)
    return {{"buffer", cat("must be from 0 to ", max_tag_buffer, ", and is ", options.buffer)}};
  if (options.nghost < 1) return {{"nghost", "must be 1 or more"}};
  if (!all_le(1, options.max_grid_size)) return {{"max_grid_size", "must be 1 or more"}};
  if (options.max_level == 0) return std::nullopt;

  if (options.nghost > block) {
    return {{"block", cat("blocks of ", block, " cannot nest the ", options.nghost, " ghost layers; use ",
                          ceil_div(options.nghost, ratio) * ratio, " or more")}};
  }
  if (geom.reach(1) == 0)
    return {{"max_level", "a grid of one cell cannot be refined; give it more, or use 0"}};
  for (int axis = 0; axis < 3; ++axis) {
    const int length = geom.domain().size()[axis];
    if (!blocks_fit(geom, axis, ratio, block)) {
      return {{"block", cat("blocks of ", block, " do not fit the ", std::int64_t{length} * ratio,
                            " cells that level 1 has along ", axis_name(axis), "; ",
                            blocks_that_fit(options, geom), "give level 0 a multiple of ", block / ratio)}};
    }
    const double farthest = std::max({length, -geom.domain().lo()[axis], geom.domain().hi()[axis]});
    const int most = (29 - std::ilogb(farthest)) / (ratio / 2);
    if (!geom.is_flat(axis) && options.max_level > most) {
      return {{"max_level", cat("level ", options.max_level, " would have 2^30 cells or more along ",
                                axis_name(axis), "; use ", most, " at most")}};
    }
  }
  const int axes = geom.reach(1)[0] + geom.reach(1)[1] + geom.reach(1)[2];
  const int most = (61 - std::ilogb(static_cast<double>(geom.domain().num_points()))) / (axes * ratio / 2);
  if (options.max_level <= most) return std::nullopt;
  return {{"max_level", cat("the domain of level ", options.max_level, " would have 2^62 cells or more; use ",
                            most, " at most")}};
}

}  // namespace ashlar::detail
