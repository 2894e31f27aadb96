#include "ashlar/particles/particle_mesh.hpp"

#include <cmath>
#include <numeric>

#include "ashlar/core/error.hpp"

namespace ashlar::detail {
namespace {

constexpr const char* mesh_label = "ashlar::particle_mesh";

// The corners of `box`, moved inwards until they are in its cells as the level measures them.
std::pair<RealVect, RealVect> corners_within(const Box& box, const Geometry& geom) {
  const CellMeasure measure = measure_of(geom);
  RealVect lo = geom.position(box.lo(), IndexType::node());
  RealVect hi = geom.position(box.hi() + 1, IndexType::node());
  for (int axis = 0; axis < 3; ++axis) {
    const double largest = std::max(std::abs(geom.lo()[axis]), std::abs(geom.hi()[axis]));
    const double ulp = std::nextafter(largest, INFINITY) - largest;
    const int first = box.lo()[axis] - measure.first_cell[axis];
    while (measure.cells_from_lo(axis, lo[axis]) < first) lo[axis] += ulp;
    hi[axis] -= ulp;
    while (measure.cells_from_lo(axis, hi[axis]) >= first + box.size()[axis]) hi[axis] -= ulp;
  }
  return {lo, hi};
}

// Halves the bins along their longest side until there are a few for each box.
IntVect bin_size_for(const BoxArray& boxes) {
  const IntVect whole = max(boxes.bounds().size(), 1);
  IntVect size = whole;
  while (widest(size) > 1 && ceil_div(whole, size).product() < std::int64_t{2} * (boxes.size() - 1)) {
    const int axis = size[2] == widest(size) ? 2 : size[1] == widest(size) ? 1 : 0;
    size[axis] = ceil_div(size[axis], 2);
  }
  return size;
}

}  // namespace

CellMeasure measure_of(const Geometry& geom) {
  CellMeasure measure{geom.lo(), {}, geom.domain().lo(), geom.reach(1)};
  for (int axis = 0; axis < 3; ++axis) {
    if (!geom.is_flat(axis))
      measure.cells_per_length[axis] = geom.domain().size()[axis] / (geom.hi()[axis] - geom.lo()[axis]);
  }
  return measure;
}

bool same_grid(const Geometry& a, const Geometry& b) {
  return a.domain() == b.domain() && a.lo() == b.lo() && a.hi() == b.hi() && Periodicity(a) == Periodicity(b);
}

ParticleMesh::ParticleMesh(std::vector<ParticleLevel> levels)
    : levels_(std::move(levels)), top_(corners_within(geometry().domain(), geometry()).second) {
  std::uint64_t fingerprint = 0;
  for (const ParticleLevel& level : levels_)
    fingerprint = 3 * fingerprint + Access::data(level.layout)->fingerprint;
  require_same_on_all_ranks(comm(), fingerprint, "the layouts of their particles");
  const Box bounds = levels_[0].layout.boxes().bounds();
  require(geometry().domain().contains(bounds), "the particles' boxes cover ", bounds,
          ", beyond their Geometry's domain of ", geometry().domain());
  for (int level = 1; level < num_levels(); ++level)
    under_.push_back(coarsen(levels_[level].layout, ratio()));
  make_homes();
  make_locator();
}

void ParticleMesh::make_homes() {
  const RealVect never(NAN, NAN, NAN);
  std::int64_t cells = 0;
  for (int level = 0; level < num_levels(); ++level) {
    const auto& [geom, layout] = levels_[level];
    first_homes_.push_back(static_cast<int>(homes_.size()));
    for (const int index : layout.local_boxes()) {
      const Box box = layout.boxes()[index];
      auto [lo, hi] = corners_within(box, geom);
      for (int axis = 0; axis < 3; ++axis) hi[axis] = std::min(hi[axis], top_[axis]);
      if (level + 1 < num_levels() && !under(level + 1).boxes().intersecting(box).empty()) lo = never;
      homes_.push_back(
          {lo, hi, measure_of(geom), box, level, std::exchange(cells, cells + box.num_points())});
    }
  }
  first_homes_.push_back(static_cast<int>(homes_.size()));
  homes_.push_back({never, never, measure_of(geometry()), {}, 0, cells});
  device_homes_ = {homes_, mesh_label};
}

void ParticleMesh::make_locator() {
  std::vector<BoxLocator::Level> levels;
  std::vector<std::pair<int, BoxLocator::Entry>> binned;
  int nbins = 0;
  for (int level = 0; level < num_levels(); ++level) {
    const auto& [geom, layout] = levels_[level];
    const Box bounds = layout.boxes().bounds();
    const IntVect bin_size = bin_size_for(layout.boxes());
    const IntVect bins = ceil_div(bounds.size(), bin_size);
    levels.push_back({measure_of(geom), bounds, bin_size, bins, nbins});
    int home = first_home(level);
    for (int index = 0; index < layout.boxes().size(); ++index) {
      const int rank = layout.owners()[index];
      const BoxLocator::Entry entry{layout.boxes()[index], rank == comm().rank()
                                                               ? tag::make(home++, tag::settled)
                                                               : tag::make(rank, tag::leaving)};
      for_each_point(coarsen(shift(entry.box, -bounds.lo()), bin_size), [&](const IntVect& at) {
        binned.emplace_back(nbins + static_cast<int>(place_in(Box(0, bins - 1), at)), entry);
      });
    }
    nbins += static_cast<int>(bins.product());
  }
  std::vector<int> starts(nbins + 1);
  for (const auto& [bin, entry] : binned) ++starts[bin];
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  std::vector<BoxLocator::Entry> entries(binned.size());
  for (const auto& [bin, entry] : binned) entries[--starts[bin]] = entry;
  locator_levels_ = {levels, mesh_label};
  bin_starts_ = {starts, mesh_label};
  entries_ = {entries, mesh_label};
}

}  // namespace ashlar::detail
