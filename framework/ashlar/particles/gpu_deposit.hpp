// Deposits on a GPU. A team's particles are near each other, so it sums them in its scratch memory first.
#pragma once

#include "ashlar/kernel/team_atomics.hpp"
#include "ashlar/particles/shares.hpp"

namespace ashlar::detail {

/// A direct-mapped cache of partial sums. A slot belongs to the first point that asks for it. Its sum is in
/// two halves, since CUDA adds only 32 bits there in one instruction.
class TeamSums {
 public:
  static constexpr int slots = 3584;  ///< Kokkos gives a team a little less than 48 KiB.
  static constexpr int bytes = 3 * slots * sizeof(unsigned);

  KOKKOS_FORCEINLINE_FUNCTION TeamSums(void* scratch, const SumWords& sums)
      : places_(static_cast<unsigned*>(scratch)),
        lows_(places_ + slots),
        highs_(lows_ + slots),
        sums_(sums) {}

  /// Away from negative indices, the points of a block of 25 by 11 by 13 have a slot each. That holds a
  /// stretch of one of the pencils that particles are sorted into, and their drift.
  KOKKOS_FORCEINLINE_FUNCTION static int slot_of(const IntVect& point) {
    const auto along = [&](int axis) { return static_cast<unsigned>(point[axis]); };
    return static_cast<int>((along(0) + 25 * (along(2) + 13 * along(1))) % slots);
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear(int slot) const {
    places_[slot] = unclaimed;
    lows_[slot] = highs_[slot] = 0;
  }

  /// Whether the slot is now that of the sum at `place`.
  KOKKOS_FORCEINLINE_FUNCTION bool claim(int slot, std::int64_t place) const {
    if (place >= unclaimed) return false;
    const auto wanted = static_cast<unsigned>(place);
    const unsigned old = exchange_in_scratch(places_ + slot, unclaimed, wanted);
    return old == unclaimed || old == wanted;
  }

  /// For a term of less than 2^62.
  KOKKOS_FORCEINLINE_FUNCTION void add(int slot, std::int64_t place, std::int64_t term) const {
    const auto low = static_cast<unsigned>(term);
    const int carry = add_in_scratch(lows_ + slot, low) + low < low ? 1 : 0;
    const int high = static_cast<int>(term >> 32) + carry;
    const auto old = static_cast<int>(add_in_scratch(highs_ + slot, static_cast<unsigned>(high)));
    if (overflows_with(old, high)) sums_.count_overflow(place, high > 0);
  }

  /// Passes on the sums of the slots that are `Stride` apart from `first`.
  template <int Stride>
  KOKKOS_FORCEINLINE_FUNCTION void flush(int first) const {
    static_assert(slots % Stride == 0);
    std::int64_t old[slots / Stride];
    ASHLAR_DETAIL_UNROLL
    for (int m = 0; m < slots / Stride; ++m)
      old[m] = sums_.start_adding(places_[first + m * Stride], sum(first + m * Stride));
    ASHLAR_DETAIL_UNROLL
    for (int m = 0; m < slots / Stride; ++m)
      sums_.finish_adding(places_[first + m * Stride], sum(first + m * Stride), old[m]);
  }

 private:
  static constexpr unsigned unclaimed = ~0U;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t sum(int slot) const {
    return static_cast<std::int64_t>(std::uint64_t{highs_[slot]} << 32 | lows_[slot]);
  }

  unsigned* places_;
  unsigned* lows_;
  unsigned* highs_;
  SumWords sums_;
};

template <ParticleShape Shape>
struct DepositByTeams {
  static constexpr int threads = 512;
  static constexpr int per_team = 2048;  ///< particles
  static constexpr int width = Shares<Shape>::width;
  using Policy = Kokkos::TeamPolicy<Gpu, Kokkos::LaunchBounds<threads, 2>>;

  DepositTask<Shape> task;
  int size;

  // A particle has a thread for each of its points along x. Those are neighbours in memory, so if they miss
  // the cache they still take one transaction.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const typename Policy::member_type& team) const {
    const TeamSums cache(team.team_scratch(0).get_shmem(int{TeamSums::bytes}), task.sums);
    const int thread = team.team_rank();
    for (int slot = thread; slot < TeamSums::slots; slot += threads) cache.clear(slot);
    team.team_barrier();
    const int first = team.league_rank() * per_team;
    const int count = Kokkos::min(int{per_team}, size - first);
    for (int m = thread; m < count * width; m += threads)
      add_plane(cache, task.shares_of(first + m / width), m % width);
    team.team_barrier();
    cache.flush<threads>(thread);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_plane(const TeamSums& cache, const Shares<Shape>& shares,
                                             int a) const {
    std::int64_t old[width * width];
    ASHLAR_DETAIL_UNROLL
    for (int m = 0; m < width * width; ++m) {
      const int slot = TeamSums::slot_of(shares.point(a, m % width, m / width));
      const std::int64_t place = shares.place(a, m % width, m / width);
      const std::int64_t term = shares.term(a, m % width, m / width);
      old[m] = 0;
      if (term == 0) continue;
      if (cache.claim(slot, place)) {
        cache.add(slot, place, term);
      } else {
        old[m] = task.sums.start_adding(place, term);
      }
    }
    ASHLAR_DETAIL_UNROLL
    for (int m = 0; m < width * width; ++m)
      task.sums.finish_adding(shares.place(a, m % width, m / width), shares.term(a, m % width, m / width),
                              old[m]);
  }
};

template <ParticleShape Shape>
void deposit_on_gpu(const DepositTask<Shape>& task, int size, const Label& label) {
  using Kernel = DepositByTeams<Shape>;
  typename Kernel::Policy policy((size - 1) / Kernel::per_team + 1, Kernel::threads);
  launch(label, policy.set_scratch_size(0, Kokkos::PerTeam(TeamSums::bytes)), Kernel{task, size});
}

}  // namespace ashlar::detail
