// Particles as plain lists on the host, and meshes for them.
#pragma once

#include "ashlar/runtime/all_gather.hpp"
#include "support/fields.hpp"

namespace ashlar::test::particles {

/// With the attributes of `options`.
struct Record {
  std::int64_t id = 0;
  RealVect x{};
  RealVect v{};
  std::int64_t mark = 0;

  bool operator==(const Record&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const Record& p) {
    return out << p.id << " at " << p.x << " with " << p.v << ", " << p.mark;
  }
};

inline ParticleOptions options(const ParticleBoundaries& boundaries = ParticleBoundary::reflect) {
  return {.reals = {"vx", "vy", "vz"}, .integers = {"mark"}, .boundaries = boundaries};
}

inline std::vector<Record> local_records(const ParticleContainer& particles) {
  const HostParticles host = particles.to_host();
  std::vector<Record> records;
  records.reserve(host.ids.size());
  for (std::size_t n = 0; n < host.ids.size(); ++n)
    records.push_back({host.ids[n],
                       host.positions[n],
                       {host.reals[0][n], host.reals[1][n], host.reals[2][n]},
                       host.integers[0][n]});
  return records;
}

/// By id, on every rank.
inline std::vector<Record> all_records(const ParticleContainer& particles, const Comm& comm = world()) {
  std::vector<Record> records = detail::all_gather(comm, local_records(particles));
  std::ranges::sort(records, {}, &Record::id);
  return records;
}

/// Their ids are the container's to choose.
inline void add_records(ParticleContainer& particles, const std::vector<Record>& records) {
  const DeviceBuffer<Record> table(records);
  const DeviceSpan<const Record> rows = table.span();
  particles.add(
      std::ssize(records), KOKKOS_LAMBDA(const ParticleRef& p, std::int64_t n) {
        p.move_to(rows[n].x);
        for (int axis = 0; axis < 3; ++axis) p.real(axis) = rows[n].v[axis];
        p.integer(0) = rows[n].mark;
      });
}

/// Of vx + `extra`.
template <class Density>
void deposit_vx(const ParticleContainer& particles, Density& density, const DepositOptions& how,
                double extra = 0) {
  deposit(particles, density, KOKKOS_LAMBDA(const ConstParticleRef& p) { return p.real(0) + extra; }, how);
}

inline std::vector<Record> scattered(Random& random, const RealVect& lo, const RealVect& hi, int count) {
  std::vector<Record> records(count);
  for (int n = 0; n < count; ++n) {
    records[n].id = n;
    for (int axis = 0; axis < 3; ++axis) {
      records[n].x[axis] = random.real(lo[axis], hi[axis]);
      records[n].v[axis] = random.real(-1, 3);
    }
  }
  return records;
}

inline IntVect cell_of(const Geometry& geom, const RealVect& x) {
  IntVect cell = geom.domain().lo();
  for (int axis = 0; axis < 3; ++axis)
    cell[axis] += static_cast<int>(std::floor((x[axis] - geom.lo()[axis]) / geom.cell_size()[axis]));
  return cell;
}

/// The finest level and the box there that hold `x`, by trying them all.
inline std::pair<int, int> box_of(const AmrMesh& mesh, const RealVect& x) {
  for (int level = mesh.num_levels() - 1; level >= 0; --level) {
    for (int b = 0; b < mesh.layout(level).boxes().size(); ++b) {
      if (mesh.layout(level).boxes()[b].contains(cell_of(mesh.geometry(level), x))) return {level, b};
    }
  }
  return {-1, -1};
}

inline Geometry blocky_geometry(Random& random) {
  const IntVect size(8, 4 * random.between(1, 2), random.coin() ? 4 : 1);
  return {Box(0, size - 1), {-1, 0.5, 2}, {0.5, 1.5, 2.75}, {random.coin(), random.coin(), random.coin()}};
}

/// About one cell in `rarity` is tagged, as a function of `seed`.
inline void regrid_at_random(AmrMesh& mesh, int seed, int rarity = 150) {
  mesh.regrid(0, [&](int level, FabArray<int>& tags) {
    const CellRandom random(seed, level);
    assign(tags, [&](const MFIter&, const IntVect& p, int) {
      return random.uniform(p[0], p[1], p[2]) * rarity < 1;
    });
  });
}

}  // namespace ashlar::test::particles
