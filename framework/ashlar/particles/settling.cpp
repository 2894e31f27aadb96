// Redistribution: finds each stray's box, and decides what must travel.
#include <numeric>

#include "ashlar/kernel/index_loop.hpp"
#include "ashlar/particles/migration.hpp"
#include "ashlar/particles/sides.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {
namespace {

enum class Fault : std::uint8_t { not_finite, forbidden, no_box };

// What a search counts, in the words before those of the ranks.
constexpr int fault_word = 0;  // the lowest of 4 id + Fault
constexpr int removed_word = 1;
constexpr int absorbed_word = 2;
constexpr int rank_words = 3;
constexpr std::int64_t no_fault = std::numeric_limits<std::int64_t>::max();

struct PlaceStrays {
  ParticleArrays arrays;
  ParticleSides sides;
  BoxLocator locator;
  IntVect velocity_columns;
  std::int64_t* counts;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n) const {
    const int state = tag::state(arrays.tags[n]);
    if (state == tag::settled) return;
    if (state == tag::removed) return Kokkos::atomic_inc(counts + removed_word);
    place(n);
  }

  KOKKOS_FUNCTION void refuse(int n, Fault fault) const {
    Kokkos::atomic_min(counts + fault_word, 4 * arrays.id(n) + static_cast<int>(fault));
  }

  KOKKOS_FUNCTION void place(int n) const {
    RealVect x = arrays.position(n);
    if (!Kokkos::isfinite(x[0]) || !Kokkos::isfinite(x[1]) || !Kokkos::isfinite(x[2]))
      return refuse(n, Fault::not_finite);
    bool is_reversed[3] = {};
    bool is_absorbed = false;
    ASHLAR_DETAIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const ParticleSides::Fate fate = sides.apply(axis, x[axis], is_reversed[axis]);
      if (fate == ParticleSides::Fate::forbidden) return refuse(n, Fault::forbidden);
      is_absorbed = is_absorbed || fate == ParticleSides::Fate::absorbed;
    }
    if (is_absorbed) {
      arrays.tags[n] |= tag::removed;
      Kokkos::atomic_inc(counts + removed_word);
      return Kokkos::atomic_inc(counts + absorbed_word);
    }
    const int found = locator.tag_at(x);
    if (found == BoxLocator::nowhere) return refuse(n, Fault::no_box);
    if (!(x == arrays.position(n))) arrays.set_position(n, x);
    ASHLAR_DETAIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (is_reversed[axis] && velocity_columns[axis] != 0)
        arrays.column<double>(velocity_columns[axis])[n] *= -1;
    }
    arrays.tags[n] = found;
    if (tag::state(found) == tag::leaving) Kokkos::atomic_inc(counts + rank_words + tag::owner(found));
  }
};

struct FindPosition {
  ParticleArrays arrays;
  std::int64_t id;
  RealVect* found;
  KOKKOS_FUNCTION void operator()(int n) const {
    if (arrays.id(n) == id) *found = arrays.position(n);
  }
};

std::vector<std::int64_t> place_strays(const ParticleStore& store, int first) {
  std::vector<std::int64_t> counts(rank_words + store.mesh.comm().size());
  counts[fault_word] = no_fault;
  const Buffer<std::int64_t> words(counts, "ashlar::particle_counts");
  for_each_index(first, store.columns.size(),
                 PlaceStrays{store.arrays(), ParticleSides(store), store.mesh.locator(),
                             store.velocity_columns, words.data()},
                 "ashlar::place_particles");
  copy_to_host(counts.data(), words.data(), counts.size() * sizeof(std::int64_t));
  return counts;
}

std::string describe_fault(const ParticleStore& store, std::int64_t word) {
  const Buffer<RealVect> found(1, "ashlar::particle_counts");
  for_each_index(0, store.columns.size(), FindPosition{store.arrays(), word / 4, found.data()},
                 "ashlar::find_particle");
  RealVect x;
  copy_to_host(&x, found.data(), sizeof(x));
  const Geometry& geom = store.mesh.geometry();
  const std::string start = cat("particle ", word / 4, " is at ", x);
  switch (static_cast<Fault>(word % 4)) {
    case Fault::not_finite:
      return start + ", which is not finite";
    case Fault::forbidden:
      return cat(start, ", beyond the domain from ", geom.lo(), " to ", geom.hi(),
                 "; if particles may cross that side, make its ParticleBoundary reflect or absorb");
    default:
      return start + ", where its layout has no box";
  }
}

struct Tally {
  std::int64_t fault;
  std::int64_t remaining;
  std::int64_t absorbed;
  std::int64_t most_leaving;  // of any rank
  std::int64_t most_held;
};

Tally joined(const Tally& a, const Tally& b) {
  return {std::min(a.fault, b.fault), a.remaining + b.remaining, a.absorbed + b.absorbed,
          std::max(a.most_leaving, b.most_leaving), std::max(a.most_held, b.most_held)};
}

void settle_or_throw(ParticleStore& store) {
  const Comm& comm = store.mesh.comm();
  ParticleColumns& columns = store.columns;
  const std::vector<std::int64_t> counts = place_strays(store, 0);
  const std::vector<int> leaving(counts.begin() + rank_words, counts.end());
  const Tally own{counts[fault_word], columns.size() - counts[removed_word], counts[absorbed_word],
                  std::accumulate(leaving.begin(), leaving.end(), std::int64_t{0}), columns.size()};
  const Tally all = comm.all_reduce(own, [](const Tally& a, const Tally& b) { return joined(a, b); });
  store.size = all.remaining;
  store.absorbed += all.absorbed;
  drop_removed(store, static_cast<int>(counts[removed_word]));
  if (all.fault != no_fault) {
    succeed_together(comm, [&] {
      if (own.fault == all.fault) throw Error(describe_fault(store, own.fault));
    });
  }
  if (all.most_leaving > 0) {
    // Messages hold an eighth of the particles at most, so that even a total reshuffle takes little memory.
    const std::int64_t per_round = std::max<std::int64_t>(all.most_held / 8, 1 << 12);
    migrate(store, leaving, static_cast<int>((all.most_leaving + per_round - 1) / per_round),
            [&store](int first) { place_strays(store, first); });
  }
  attempt([&] { columns.trim(); });  // It only saves memory.
}

}  // namespace

void settle(ParticleStore& store) {
  try {
    const InPhase phase(Phase::exchange, "ashlar::redistribute");
    settle_or_throw(store);
  } catch (const Error& error) {
    store.failure = error.what();
    throw;
  }
  sort_if_worthwhile(store);
}

void move_to_levels(ParticleStore& store, std::vector<ParticleLevel> levels) {
  require(levels[0].layout.comm() == store.mesh.comm(), "redistribute: the new boxes are on another Comm");
  store.mesh = ParticleMesh(std::move(levels));
  fill_values(store.columns.tags(), store.columns.size(), tag::make(store.mesh.no_home(), tag::stray));
  settle(store);
}

}  // namespace ashlar::detail
