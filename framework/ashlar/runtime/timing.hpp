// Where a rank's time goes, for the breakdown and for Kokkos Tools.
#pragma once

#include <string>

#include "ashlar/runtime/comm.hpp"
#include "ashlar/runtime/state.hpp"

namespace ashlar {

/// While one lives, time is charged to kernels, exchange, waiting or output. It waits for the GPU at each
/// change of phase, which slows a run a little.
class TimeBreakdown {
 public:
  TimeBreakdown();
  ~TimeBreakdown();
  TimeBreakdown(const TimeBreakdown&) = delete;
  TimeBreakdown& operator=(const TimeBreakdown&) = delete;

  /// A table of each phase's least and greatest seconds over the ranks so far. Collective.
  std::string report(const Comm& comm) const;
};

namespace detail {

/// Charges a scope to `phase`, and shows it to Kokkos Tools as the region `name`.
class InPhase {
 public:
  InPhase(Phase phase, const char* name);
  ~InPhase();
  InPhase(const InPhase&) = delete;
  InPhase& operator=(const InPhase&) = delete;

 private:
  State& state_;
  Phase outer_;
};

}  // namespace detail
}  // namespace ashlar
