// The test program's Runtime, and the host's way to fill and inspect fields.
#pragma once

#include <ashlar/ashlar.hpp>
#include <vector>

#include "support/expect.hpp"
#include "support/random_mesh.hpp"

namespace ashlar::test {

Runtime& test_runtime();
const Comm& world();

inline Geometry unit_cube(const IntVect& cells, bool periodic = true) {
  return {Box(0, cells - 1), {0, 0, 0}, {1, 1, 1}, {periodic, periodic, periodic}};
}

inline Layout chopped(const Geometry& geom, const IntVect& size) {
  return {BoxArray(geom.domain(), size), world()};
}

inline Layout random_layout(Random& random, const Box& domain, int cuts, bool holes = false) {
  const BoxArray boxes = random.boxes(domain, cuts, holes);
  return {boxes, random.owners(boxes, world().size()), world()};
}

/// A value that tells where it belongs.
inline double tag(const IntVect& p, int n = 0) { return p[0] + 100 * p[1] + 10000 * p[2] + 1000000 * n; }

/// A copy of one box of a field, ghosts included.
template <class T>
struct HostBox {
  std::vector<T> values;
  Array4<T> at;

  HostBox(const FabArray<T>& field, const MFIter& mfi)
      : values(field.array(mfi).box().num_points() * field.ncomp()),
        at(values.data(), field.array(mfi).box(), field.ncomp()) {
    copy_to_host(values.data(), field.array(mfi).data(), values.size() * sizeof(T));
  }

  void store(FabArray<T>& field, const MFIter& mfi) const {
    copy_to_device(field.array(mfi).data(), values.data(), values.size() * sizeof(T));
  }
};

/// Sets every point, ghosts included, to `value(mfi, index, comp)`.
template <class T, class Value>
void assign(FabArray<T>& field, const Value& value) {
  for (const MFIter& mfi : field.mfiter()) {
    const HostBox<T> box(field, mfi);
    for (int n = 0; n < field.ncomp(); ++n) {
      for_each_point(mfi.fabbox(),
                     [&](const IntVect& p) { box.at(p, n) = static_cast<T>(value(mfi, p, n)); });
    }
    box.store(field, mfi);
  }
}

/// Sets valid points to `value(index, comp)`, and ghosts to `unset`.
inline constexpr double unset = -7777777;
template <class T, class Value>
void assign_valid(FabArray<T>& field, const Value& value) {
  assign(field, [&](const MFIter& mfi, const IntVect& p, int n) {
    return mfi.validbox().contains(p) ? value(p, n) : unset;
  });
}

/// Whether every point, ghosts included, is within `tolerance`, relative, of `expected(mfi, index, comp)`.
template <class T, class Expected>
testing::AssertionResult holds(const FabArray<T>& field, const Expected& expected, double tolerance = 0) {
  std::string first;
  for (const MFIter& mfi : field.mfiter()) {
    const HostBox<T> box(field, mfi);
    for (int n = 0; n < field.ncomp(); ++n) {
      for_each_point(mfi.fabbox(), [&](const IntVect& p) {
        const double want = expected(mfi, p, n);
        const double got = box.at(p, n);
        if (first.empty() && !(std::abs(got - want) <= tolerance * (1 + std::abs(want)))) {
          first =
              detail::cat("component ", n, " at ", p, " of ", mfi.validbox(), " is ", got, ", not ", want);
        }
      });
    }
  }
  return first.empty() ? testing::AssertionSuccess() : testing::AssertionFailure() << first;
}

}  // namespace ashlar::test
