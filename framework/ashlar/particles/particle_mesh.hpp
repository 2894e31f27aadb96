// The levels that particles live on, and the search for the box that holds a position.
#pragma once

#include <vector>

#include "ashlar/field/layout.hpp"
#include "ashlar/particles/particle_arrays.hpp"
#include "ashlar/runtime/buffer.hpp"

namespace ashlar::detail {

struct ParticleLevel {
  Geometry geom;
  Layout layout;
};

/// A kernel's view of every rank's boxes. Each level's are listed under the bins that they meet.
struct BoxLocator {
  static constexpr int nowhere = -1;

  struct Level {
    CellMeasure measure;
    Box bounds;
    IntVect bin_size;
    IntVect bins;
    int first_bin;
  };

  struct Entry {
    Box box;
    int tag;  ///< for a particle in it
  };

  const Level* levels;
  const int* bin_starts;
  const Entry* entries;
  int nlevels;

  /// The tag for the finest box that holds `x`, which is in the domain.
  KOKKOS_FUNCTION int tag_at(const RealVect& x) const {
    for (int index = nlevels - 1; index >= 0; --index) {
      const Level& level = levels[index];
      const IntVect cell = level.measure.cell_at(x);
      if (!level.bounds.contains(cell)) continue;
      const IntVect at = coarsen(cell - level.bounds.lo(), level.bin_size);
      const std::int64_t bin = level.first_bin + place_in(Box(0, level.bins - 1), at);
      for (int n = bin_starts[bin]; n < bin_starts[bin + 1]; ++n) {
        if (entries[n].box.contains(cell)) return entries[n].tag;
      }
    }
    return nowhere;
  }
};

class ParticleMesh {
 public:
  /// An Error unless the ranks agree on the layouts, and level 0's boxes lie in its domain. Collective.
  explicit ParticleMesh(std::vector<ParticleLevel> levels);

  const std::vector<ParticleLevel>& levels() const { return levels_; }
  int num_levels() const { return static_cast<int>(levels_.size()); }
  const Geometry& geometry() const { return levels_[0].geom; }
  IntVect ratio() const { return ratio_between(geometry(), levels_[1].geom); }
  const Comm& comm() const { return levels_[0].layout.comm(); }

  /// The greatest coordinates that a particle keeps. They are an ulp or two short of the domain's high
  /// corner, and so in its last cells however they round.
  RealVect top() const { return top_; }

  /// The coarsened layout of a level above 0. It is kept, so that its plans are.
  const Layout& under(int level) const { return under_[level - 1]; }

  const std::vector<Home>& homes() const { return homes_; }
  const Home* device_homes() const { return device_homes_.data(); }
  int first_home(int level) const { return first_homes_[level]; }
  int no_home() const { return first_homes_.back(); }
  std::int64_t local_cells() const { return homes_.back().cells_before; }

  BoxLocator locator() const {
    return {locator_levels_.data(), bin_starts_.data(), entries_.data(), num_levels()};
  }

 private:
  void make_homes();
  void make_locator();

  std::vector<ParticleLevel> levels_;
  std::vector<Layout> under_;
  RealVect top_;
  std::vector<Home> homes_;
  std::vector<int> first_homes_;
  Buffer<Home> device_homes_;
  Buffer<BoxLocator::Level> locator_levels_;
  Buffer<int> bin_starts_;
  Buffer<BoxLocator::Entry> entries_;
};

CellMeasure measure_of(const Geometry& geom);

bool same_grid(const Geometry& a, const Geometry& b);

}  // namespace ashlar::detail
