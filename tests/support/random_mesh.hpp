// Seeded domains, boxes and owners for property tests.
#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include "ashlar/index/box_pieces.hpp"
#include "ashlar/mesh/distribution_mapping.hpp"
#include "ashlar/mesh/geometry.hpp"

namespace ashlar::test {

using detail::for_each_point;

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  int between(int lo, int hi) { return lo + static_cast<int>(engine_() % (hi - lo + 1)); }
  double real(double lo, double hi) { return lo + (hi - lo) * std::generate_canonical<double, 53>(engine_); }
  bool coin() { return between(0, 1) == 1; }
  IntVect vect(int lo, int hi) { return {between(lo, hi), between(lo, hi), between(lo, hi)}; }

  IndexType centring() {
    const int axis = between(0, 2);
    const IndexType types[] = {IndexType::cell(), IndexType::face(axis), IndexType::edge(axis),
                               IndexType::node()};
    return types[between(0, 3)];
  }

  Geometry geometry(int shortest, int longest) {
    const IntVect lo = vect(-6, 6);
    return {
        Box(lo, lo + vect(shortest, longest) - 1), {-1, 0.5, 2}, {0.5, 1.5, 2.75}, {coin(), coin(), coin()}};
  }

  /// `domain` cut at random, in random order. With `holes`, some of the pieces are left out.
  BoxArray boxes(const Box& domain, int cuts, bool holes = false) {
    std::vector<Box> pieces = {domain};
    for (int n = between(0, cuts); n > 0; --n) {
      Box& piece = pieces[between(0, static_cast<int>(pieces.size()) - 1)];
      const int axis = between(0, 2);
      if (piece.size()[axis] == 1) continue;
      const int at = between(piece.lo()[axis], piece.hi()[axis] - 1);
      const Box upper = slice(piece, axis, at + 1, piece.hi()[axis]);
      piece = slice(piece, axis, piece.lo()[axis], at);
      pieces.push_back(upper);
    }
    std::shuffle(pieces.begin(), pieces.end(), engine_);
    if (holes) pieces.resize(pieces.size() - pieces.size() / 3);
    return BoxArray(pieces);
  }

  DistributionMapping owners(const BoxArray& boxes, int nranks) {
    std::vector<int> ranks(boxes.size());
    for (int& rank : ranks) rank = between(0, nranks - 1);
    return DistributionMapping(ranks);
  }

 private:
  std::mt19937 engine_;
};

/// `index` moved into the domain along periodic axes, a period at a time.
inline IntVect wrapped(IntVect index, const Geometry& geom) {
  for (int axis = 0; axis < 3; ++axis) {
    const int length = geom.is_periodic(axis) ? geom.domain().size()[axis] : 0;
    while (length > 0 && index[axis] < geom.domain().lo()[axis]) index[axis] += length;
    while (length > 0 && index[axis] > geom.domain().hi()[axis]) index[axis] -= length;
  }
  return index;
}

/// On how many axes `index` is outside `box`.
inline int axes_outside(const Box& box, const IntVect& index) {
  int count = 0;
  for (int axis = 0; axis < 3; ++axis)
    count += index[axis] < box.lo()[axis] || index[axis] > box.hi()[axis] ? 1 : 0;
  return count;
}

}  // namespace ashlar::test
