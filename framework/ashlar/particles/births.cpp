#include "ashlar/particles/births.hpp"

#include <numeric>

#include "ashlar/field/fused.hpp"
#include "ashlar/field/reductions.hpp"
#include "ashlar/kernel/index_loop.hpp"
#include "ashlar/particles/child_ids.hpp"
#include "ashlar/particles/lowest_id.hpp"
#include "ashlar/runtime/all_gather.hpp"

namespace ashlar::detail {
namespace {

constexpr const char* births_label = "ashlar::add_particles";

struct CreateNumbered {
  ParticleArrays arrays;
  int first;
  std::int64_t first_id;
  RealVect corner;
  int no_home;
  KOKKOS_FUNCTION void operator()(int m) const { arrays.create(first + m, first_id + m, corner, no_home); }
};

struct CopyCounts {
  const Array4<int>* counts;
  const Home* homes;
  int* offsets;
  KOKKOS_FUNCTION void operator()(int local, const IntVect& cell) const {
    offsets[homes[local].place_of(cell)] = Array4<const int>(counts[local])(cell);
  }
};

struct CreateInCells {
  ParticleArrays arrays;
  const Array4<int>* counts;
  const int* offsets;
  Births births;
  Geometry geom;
  int first_home;

  KOKKOS_FUNCTION void operator()(int local, const IntVect& cell) const {
    const int count = Array4<const int>(counts[local])(cell);
    const int first = births.first + offsets[arrays.homes[first_home + local].place_of(cell)];
    const std::int64_t number = place_in(geom.domain(), cell);
    for (int m = 0; m < count; ++m)
      arrays.create(first + m, births.first_id + number * births.period + m, geom.position(cell),
                    first_home + local);
  }
};

struct IsNegative {
  const int* counts;
  KOKKOS_FUNCTION bool operator()(int n) const { return counts[n] < 0; }
};

// Until they are numbered, children have their parents' ids.
struct CreateChildren {
  ParticleArrays arrays;
  ParticleArrays parents;
  const int* offsets;
  int* parent_of;
  int nparents;
  int nchildren;
  int first;
  int no_home;

  KOKKOS_FUNCTION void operator()(int n) const {
    const int end = n + 1 < nparents ? offsets[n + 1] : nchildren;
    for (int m = offsets[n]; m < end; ++m) {
      arrays.create(first + m, parents.id(n), parents.position(n), no_home);
      parent_of[m] = n;
    }
  }
};

void require_ids(const ParticleStore& store, double count) {
  require(count < static_cast<double>(id_limit - store.next_id), "add: these particles need ", count,
          " ids, and ", id_limit - store.next_id, " are left");
}

// No rank touches its new memory before all have measured the room.
void reserve_together(ParticleStore& store, std::int64_t added) {
  const Comm& comm = store.mesh.comm();
  const std::vector<std::int64_t> all = all_gather(comm, std::vector{added});
  std::int64_t by_neighbours = 0;
  for (const int rank : state().host_memory->sharers_in(comm))
    by_neighbours += rank == comm.rank() ? 0 : all[rank];
  succeed_together(comm, [&] { store.columns.reserve(store.columns.size() + added, by_neighbours); });
}

Births commit(ParticleStore& store, std::int64_t added_here, std::int64_t ids_taken, Births births) {
  store.columns.resize(births.first + static_cast<int>(added_here));
  store.next_id += ids_taken;
  return births;
}

}  // namespace

std::pair<std::int64_t, std::int64_t> share_of(const ParticleMesh& mesh, std::int64_t count) {
  if (count == 0) return {0, 0};
  const Layout& layout = mesh.levels()[0].layout;
  require(layout.boxes().size() > 0, "the particles' layout has no boxes");
  const auto start_of = [&](int rank) {
    __uint128_t cells = 0;
    for (int b = 0; b < layout.boxes().size(); ++b)
      cells += layout.owners()[b] < rank ? layout.boxes()[b].num_points() : 0;
    return static_cast<std::int64_t>(cells * count / layout.boxes().num_cells());
  };
  return {start_of(mesh.comm().rank()), start_of(mesh.comm().rank() + 1)};
}

Births append_numbered(ParticleStore& store, std::int64_t count) {
  const Comm& comm = store.mesh.comm();
  require_same_on_all_ranks(comm, count, "the number of particles to add");
  require(count >= 0, "add: the number of particles must not be negative, and is ", count);
  require_ids(store, static_cast<double>(count));
  const std::pair<std::int64_t, std::int64_t> own = share_of(store.mesh, count);
  const std::int64_t share = own.second - own.first;
  const Births births{store.columns.size(), store.next_id};
  reserve_together(store, share);
  for_each_index(0, static_cast<int>(share),
                 CreateNumbered{store.arrays(), births.first, births.first_id + own.first,
                                store.mesh.geometry().lo(), store.mesh.no_home()},
                 births_label);
  return commit(store, share, count, births);
}

Births append_in_cells(ParticleStore& store, const FabArray<int>& counts) {
  const ParticleMesh& mesh = store.mesh;
  const auto found = std::ranges::find(mesh.levels(), counts.layout(), &ParticleLevel::layout);
  require(found != mesh.levels().end() && counts.type() == IndexType::cell(),
          "add: the counts must be on the cells of the particles' layout, or of one of their levels");
  if (const auto [least, cell] = min_location(counts); least < 0)
    throw Error(cat("add: the count at cell ", cell, " is ", least, "; it must not be negative"));
  const Births births{store.columns.size(), store.next_id, std::max(counts.max(), 1)};
  const IntVect size = found->geom.domain().size();
  require_ids(store, 1.0 * size[0] * size[1] * size[2] * static_cast<double>(births.period));

  const int first_home = mesh.first_home(static_cast<int>(found - mesh.levels().begin()));
  const WorkTable& cells = grown_table(storage(counts), 0);
  const Array4<int>* const table = storage(counts).table();
  Buffer<int> offsets;
  std::int64_t added = 0;
  succeed_together(mesh.comm(), [&] {
    offsets = {static_cast<std::size_t>(mesh.local_cells()), births_label, Memory::scratch};
    fill_values(offsets.data(), mesh.local_cells(), 0);
    for_each_cell(cells, ByRegion<CopyCounts>{{table, mesh.device_homes() + first_home, offsets.data()}},
                  births_label, {});
    added = exclusive_scan(offsets.data(), mesh.local_cells());
  });
  reserve_together(store, added);
  for_each_cell(
      cells,
      ByRegion<CreateInCells>{{store.arrays(), table, offsets.data(), births, found->geom, first_home}},
      births_label, {});
  return commit(store, added, size.product() * births.period, births);
}

Births append_children(ParticleStore& store, const ParticleStore& parents, int* offsets,
                       Buffer<int>& parent_of) {
  const Comm& comm = store.mesh.comm();
  require(parents.mesh.comm() == comm, "add: the parents are on another Comm");
  const int nparents = parents.columns.size();
  if (const auto culprit = lowest_id_where(parents, IsNegative{offsets})) {
    throw Error(cat("add: particle ", *culprit, " has a number of children that is not from 0 to ",
                    ParticleColumns::most_particles));
  }

  const Births births{store.columns.size(), store.next_id};
  const std::int64_t added = exclusive_scan(offsets, nparents);
  const std::int64_t total = comm.all_reduce(added, Sum{});
  require_ids(store, static_cast<double>(total));
  std::vector<std::int64_t> ids;
  reserve_together(store, added);
  succeed_together(comm, [&] {
    parent_of = {static_cast<std::size_t>(added), births_label, Memory::scratch};
    ids.resize(added);
  });
  for_each_index(0, nparents,
                 CreateChildren{store.arrays(), parents.arrays(), offsets, parent_of.data(), nparents,
                                static_cast<int>(added), births.first, store.mesh.no_home()},
                 births_label);
  std::uint64_t* const new_ids = store.columns.column(ParticleArrays::id_column) + births.first;
  copy_to_host(ids.data(), new_ids, ids.size() * sizeof(std::int64_t));
  if (total > 0) number_children(comm, ids, births.first_id, total);
  copy_to_device(new_ids, ids.data(), ids.size() * sizeof(std::int64_t));
  return commit(store, added, total, births);
}

}  // namespace ashlar::detail
