#include "ashlar/particles/child_ids.hpp"

#include <algorithm>
#include <numeric>

#include "ashlar/runtime/all_gather.hpp"
#include "ashlar/runtime/all_to_all.hpp"

namespace ashlar::detail {
namespace {

struct Family {
  std::uint64_t key;
  int children;
  int place;  // of the first child in its rank's list
};

// Fibonacci hashing: no two ids share a key, and runs of ids spread evenly.
std::uint64_t key_of(std::int64_t id) { return static_cast<std::uint64_t>(id) * 0x9E3779B97F4A7C15U; }

// The keys are cut into a range for each round and rank, and the rank sorts that range's families. A child
// that has been numbered holds the complement of its id, which is negative. Returns the next id.
std::int64_t number_round(const Comm& comm, std::vector<std::int64_t>& ids, std::int64_t next_id, int round,
                          int rounds, const std::function<void(const std::function<void()>&)>& make_room) {
  const auto rank_for = [&](std::uint64_t key) {
    return static_cast<int>((key >> 32U) * comm.size() * rounds >> 32U) - round * comm.size();
  };
  std::vector<Family> own;
  std::vector<int> to_send(comm.size());
  make_room([&] {
    for (int n = 0; n < std::ssize(ids); ++n) {
      if (ids[n] < 0 || rank_for(key_of(ids[n])) >= comm.size()) continue;
      if (n == 0 || ids[n] != ids[n - 1]) own.push_back({key_of(ids[n]), 0, n});
      ++own.back().children;
    }
  });
  std::ranges::sort(own, {}, &Family::key);
  for (const Family& family : own) ++to_send[rank_for(family.key)];
  const std::vector<int> to_receive = counts_to_receive(comm, to_send);
  std::vector<Family> in_range;
  std::vector<std::int64_t> answers;
  std::vector<std::int64_t> firsts;
  make_room([&] {
    in_range.resize(std::accumulate(to_receive.begin(), to_receive.end(), std::size_t{0}));
    answers.resize(in_range.size());
    firsts.resize(own.size());
  });
  all_to_all(comm, sizeof(Family), own.data(), to_send, in_range.data(), to_receive);

  std::int64_t children = 0;
  for (int n = 0; n < std::ssize(in_range); ++n) {
    children += in_range[n].children;
    in_range[n].place = n;
  }
  std::ranges::sort(in_range, {}, &Family::key);
  const std::vector<std::int64_t> totals = all_gather(comm, std::vector{children});
  std::int64_t next = std::accumulate(totals.begin(), totals.begin() + comm.rank(), next_id);
  for (const Family& family : in_range) answers[family.place] = std::exchange(next, next + family.children);

  // NOLINTNEXTLINE(readability-suspicious-call-argument): the answers go back the way that the families came
  all_to_all(comm, sizeof(std::int64_t), answers.data(), to_receive, firsts.data(), to_send);
  for (std::size_t n = 0; n < own.size(); ++n) {
    for (int child = 0; child < own[n].children; ++child) ids[own[n].place + child] = ~(firsts[n] + child);
  }
  return std::accumulate(totals.begin(), totals.end(), next_id);
}

}  // namespace

void number_children(const Comm& comm, std::vector<std::int64_t>& ids, std::int64_t first_id,
                     std::int64_t total) {
  const auto make_room = [&](const std::function<void()>& allocate) {
    succeed_together(comm, [&] {
      require(attempt(allocate).status == 0, "out of memory: no room to number ", ids.size(),
              " new particles on one rank");
    });
  };
  // Rounds only bound the memory: the order is the same with any number of them.
  const int rounds = total > 1 << 12 ? 8 : 1;
  for (int round = 0; round < rounds; ++round)
    first_id = number_round(comm, ids, first_id, round, rounds, make_room);
  for (std::int64_t& id : ids) id = ~id;
}

}  // namespace ashlar::detail
