// What the one live Runtime shares with the rest of the framework.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>

#include "ashlar/runtime/buffer.hpp"
#include "ashlar/runtime/host_memory.hpp"
#include "ashlar/runtime/place.hpp"

namespace ashlar::detail {

/// What a rank is spending its time on.
enum class Phase : std::uint8_t { kernels, exchange, waiting, output };

struct PhaseClock {
  std::array<double, 4> seconds{};
  std::chrono::steady_clock::time_point since = std::chrono::steady_clock::now();
};

struct State {
  Place place = has_gpu ? Place::gpu : Place::cpu;
  int threads = 1;
  bool mpi_takes_device_pointers = false;
  int live_fields = 0;
  std::shared_ptr<Pool> pool = std::make_shared<Pool>(has_gpu);
  std::map<void*, std::unique_ptr<void, Release>> users_blocks;
  std::optional<HostMemory> host_memory;
  bool unsafe_to_finalize = false;  ///< a failed write has left HDF5 liable to crash or hang as MPI ends
  Buffer<std::int64_t> sum_scratch;
  Phase phase = Phase::kernels;
  std::optional<PhaseClock> clock;
};

/// Null before the Runtime starts and after it ends.
State* state_if_running() noexcept;

/// An Error if there is no Runtime.
State& state();

/// Whether this rank's kernels run on a GPU, whose memory the host cannot read. An Error if there is no
/// Runtime.
inline bool on_gpu() { return state().place == Place::gpu && has_gpu; }

}  // namespace ashlar::detail
