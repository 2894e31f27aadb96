#include "ashlar/particles/child_ids.hpp"

#include <algorithm>
#include <numeric>

#include "ashlar/runtime/all_gather.hpp"
#include "ashlar/runtime/all_to_all.hpp"

namespace ashlar::detail {
namespace {

struct Family {
  std::uint64_t key;
  std::int64_t children;
  std::int64_t place;  // of the first child in its rank's list
};

// Fibonacci hashing: no two ids share a key, and runs of ids spread evenly.
std::uint64_t key_of(std::int64_t id) { return static_cast<std::uint64_t>(id) * 0x9E3779B97F4A7C15U; }

}  // namespace

// Each rank sorts the families of one range of keys, so none has to hold them all.
void number_children(const Comm& comm, std::vector<std::int64_t>& ids, std::int64_t first_id) {
  std::vector<Family> own;
  for (std::int64_t n = 0; n < std::ssize(ids); ++n) {
    if (n == 0 || ids[n] != ids[n - 1]) own.push_back({key_of(ids[n]), 0, n});
    ++own.back().children;
  }
  std::ranges::sort(own, {}, &Family::key);
  std::vector<int> to_send(comm.size());
  for (const Family& family : own) ++to_send[(family.key >> 32U) * comm.size() >> 32U];
  const std::vector<int> to_receive = counts_to_receive(comm, to_send);
  std::vector<Family> in_range(std::accumulate(to_receive.begin(), to_receive.end(), std::size_t{0}));
  all_to_all(comm, sizeof(Family), own.data(), to_send, in_range.data(), to_receive);

  std::int64_t children = 0;
  for (const Family& family : in_range) children += family.children;
  const std::vector<std::int64_t> totals = all_gather(comm, std::vector{children});
  std::int64_t next = std::accumulate(totals.begin(), totals.begin() + comm.rank(), first_id);
  std::vector<int> order(in_range.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int n) { return in_range[n].key; });
  std::vector<std::int64_t> answers(in_range.size());
  for (const int n : order) answers[n] = std::exchange(next, next + in_range[n].children);

  std::vector<std::int64_t> firsts(own.size());
  // NOLINTNEXTLINE(readability-suspicious-call-argument): the answers go back the way that the families came
  all_to_all(comm, sizeof(std::int64_t), answers.data(), to_receive, firsts.data(), to_send);
  for (std::size_t n = 0; n < own.size(); ++n)
    std::iota(ids.begin() + own[n].place, ids.begin() + own[n].place + own[n].children, firsts[n]);
}

}  // namespace ashlar::detail
