#include "ashlar/runtime/place.hpp"

#include <map>
#include <set>

#include "ashlar/core/error.hpp"

namespace ashlar::detail {

std::vector<RankDuty> divide_duties(const std::vector<RankMeans>& ranks, double cpu_percent) {
  if (cpu_percent == 100) return std::vector(ranks.size(), RankDuty{Place::cpu, 1});
  struct Node {
    std::set<GpuId> gpus;
    int spare_threads = 0;
  };
  const double share = cpu_percent / 100;
  std::map<int, Node> nodes;
  std::vector<RankDuty> duties;
  for (const RankMeans& rank : ranks) {
    const bool first = nodes[rank.node].gpus.insert(rank.gpu).second;
    if (!first) nodes[rank.node].spare_threads += rank.threads;
    duties.push_back({first || share == 0 ? Place::gpu : Place::cpu, first ? 1 - share : 0});
  }
  for (std::size_t r = 0; r < ranks.size(); ++r) {
    const Node& node = nodes[ranks[r].node];
    if (share > 0 && node.spare_threads == 0) {
      throw InputError(cat(cpu_percent, " needs more ranks than GPUs on each node, and the node of rank ", r,
                           " has ", node.gpus.size(), " of each; start more ranks, or use 0 or 100"));
    }
    if (duties[r].place == Place::cpu) {
      duties[r].weight =
          share * static_cast<double>(node.gpus.size()) * ranks[r].threads / node.spare_threads;
    }
  }
  return duties;
}

}  // namespace ashlar::detail
