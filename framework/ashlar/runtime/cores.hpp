// How the ranks of a node share its cores.
#pragma once

#include <bitset>
#include <vector>

#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

using CoreSet = std::bitset<1024>;

/// The threads that a rank bound to `mine` can run when each core is divided among the ranks bound to it.
int fair_threads(const CoreSet& mine, const std::vector<CoreSet>& node);

/// A container may ration time instead of cores: this is the cores' worth that it allows. `root` holds proc
/// and sys.
int rationed_cores(const std::string& root = "");

struct CoreSurvey {
  int node = 0;          ///< the lowest rank on this rank's node
  int node_rank = 0;     ///< this rank's place among those of its node
  int fair_threads = 1;  ///< what this rank can run without oversubscribing
  int bound_cores = 1;   ///< cores that this rank may run on
  int node_cores = 1;    ///< cores that the job may use on this node
  int idle_cores = 0;    ///< those of them that no rank may run on
};

/// Collective.
CoreSurvey survey_cores(const Comm& comm);

}  // namespace ashlar::detail
