#include "ashlar/particles/migration.hpp"

#include <numeric>

#include "ashlar/kernel/index_loop.hpp"
#include "ashlar/runtime/all_to_all.hpp"

namespace ashlar::detail {
namespace {

constexpr const char* messages_label = "ashlar::particle_messages";

// Lists the removed particles among the first `kept`, and the others after them. There are as many of each.
struct ListSwaps {
  const int* tags;
  int kept;
  int* counts;
  int* holes;
  int* fillers;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n) const {
    const bool is_removed = tag::state(tags[n]) == tag::removed;
    if (n < kept && is_removed) holes[Kokkos::atomic_fetch_add(counts, 1)] = n;
    if (n >= kept && !is_removed) fillers[Kokkos::atomic_fetch_add(counts + 1, 1)] = n;
  }
};

struct FillHoles {
  ParticleArrays arrays;
  ListSwaps swaps;

  KOKKOS_FUNCTION void operator()(int m) const {
    if (m >= swaps.counts[0]) return;
    const int to = swaps.holes[m];
    const int from = swaps.fillers[m];
    for (int c = 0; c < arrays.ncolumns(); ++c)
      arrays.column<std::uint64_t>(c)[to] = arrays.column<std::uint64_t>(c)[from];
    arrays.tags[to] = arrays.tags[from];
  }
};

// The rows of the message that are left for one rank's particles.
struct FreeRows {
  std::int64_t next;
  std::int64_t end;
};

struct PackParticles {
  ParticleArrays arrays;
  FreeRows* free_rows;
  std::uint64_t* rows;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n) const {
    if (tag::state(arrays.tags[n]) != tag::leaving) return;
    FreeRows& free = free_rows[tag::owner(arrays.tags[n])];
    const std::int64_t row = Kokkos::atomic_fetch_add(&free.next, std::int64_t{1});
    if (row >= free.end) return;
    for (int c = 0; c < arrays.ncolumns(); ++c)
      rows[row * arrays.ncolumns() + c] = arrays.column<std::uint64_t>(c)[n];
    arrays.tags[n] |= tag::removed;
  }
};

struct UnpackParticles {
  ParticleArrays arrays;
  const std::uint64_t* rows;
  int first;
  int no_home;

  KOKKOS_FUNCTION void operator()(int row) const {
    for (int c = 0; c < arrays.ncolumns(); ++c)
      arrays.column<std::uint64_t>(c)[first + row] = rows[std::int64_t{row} * arrays.ncolumns() + c];
    arrays.tags[first + row] = tag::make(no_home, tag::stray);
  }
};

std::int64_t total_of(const std::vector<int>& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

std::vector<int> part_of(std::vector<int> counts, int round, int rounds) {
  for (int& count : counts)
    count = start_of_share(0, count, round + 1, rounds) - start_of_share(0, count, round, rounds);
  return counts;
}

// A row for each particle, where kernels run and, on a GPU, again on the host for MPI.
class Message {
 public:
  void reserve(std::size_t words) {
    device_ = {words, messages_label, Memory::scratch};
    if (on_gpu()) host_ = {words, messages_label, Memory::pinned};
  }
  std::uint64_t* device() const { return device_.data(); }
  std::uint64_t* host() const { return on_gpu() ? host_.data() : device_.data(); }

 private:
  Buffer<std::uint64_t> device_;
  Buffer<std::uint64_t> host_;
};

}  // namespace

void drop_removed(ParticleStore& store, int count) {
  if (count == 0) return;
  const int kept = store.columns.size() - count;
  const int most = std::min(count, kept);
  const Buffer<int> lists(2 + std::size_t{2} * most, messages_label, Memory::scratch);
  fill_values(lists.data(), 2, 0);
  const ListSwaps swaps{store.columns.tags(), kept, lists.data(), lists.data() + 2, lists.data() + 2 + most};
  for_each_index(0, store.columns.size(), swaps, "ashlar::compact_particles");
  for_each_index(0, most, FillHoles{store.arrays(), swaps}, "ashlar::compact_particles");
  store.columns.resize(kept);
}

void migrate(ParticleStore& store, const std::vector<int>& leaving, int rounds,
             const std::function<void(int)>& place) {
  const Comm& comm = store.mesh.comm();
  ParticleColumns& columns = store.columns;
  const std::vector<int> arriving = counts_to_receive(comm, leaving);
  const std::size_t row_bytes = sizeof(std::uint64_t) * columns.ncolumns();
  Message outgoing;
  Message incoming;
  succeed_together(comm, [&] {
    // Each rank's part of a round is rounded, by one particle at most.
    const std::int64_t slack = comm.size();
    columns.reserve(columns.size() + std::max<std::int64_t>(total_of(arriving) - total_of(leaving), 0) +
                    slack);
    outgoing.reserve((total_of(leaving) / rounds + slack) * columns.ncolumns());
    incoming.reserve((total_of(arriving) / rounds + slack) * columns.ncolumns());
  });
  for (int round = 0; round < rounds; ++round) {
    const std::vector<int> to_send = part_of(leaving, round, rounds);
    const std::vector<int> to_receive = part_of(arriving, round, rounds);
    std::vector<FreeRows> free_rows;
    free_rows.reserve(to_send.size());
    int sent = 0;
    for (const int count : to_send) {
      free_rows.push_back({sent, sent + count});
      sent += count;
    }
    if (sent > 0) {
      const Buffer<FreeRows> cursors(free_rows, messages_label);
      for_each_index(0, columns.size(), PackParticles{store.arrays(), cursors.data(), outgoing.device()},
                     "ashlar::pack_particles");
      if (on_gpu()) copy_to_host(outgoing.host(), outgoing.device(), sent * row_bytes);
      drop_removed(store, sent);
    }
    all_to_all(comm, row_bytes, outgoing.host(), to_send, incoming.host(), to_receive);
    const auto received = static_cast<int>(total_of(to_receive));
    if (received == 0) continue;
    if (on_gpu()) copy_to_device(incoming.device(), incoming.host(), received * row_bytes);
    const int first = columns.size();
    columns.resize(first + received);
    for_each_index(0, received,
                   UnpackParticles{store.arrays(), incoming.device(), first, store.mesh.no_home()},
                   "ashlar::unpack_particles");
    place(first);
  }
}

}  // namespace ashlar::detail
