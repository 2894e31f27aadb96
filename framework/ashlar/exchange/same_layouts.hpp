// The check that ranks transfer between the same layouts, without which they would wait for ever.
#pragma once

#include <cstdint>

#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// The tag of every transfer's messages. It is the highest that all MPIs allow, to keep clear of those that a
/// program sends on `Comm::native()`.
inline constexpr int transfer_tag = 32767;

/// Call it before each transfer, with a `fingerprint` of the layouts. If that is new to all ranks and differs
/// among them, all throw. If it is new to some only, one of those aborts the job when the transfer reaches
/// it. A checked build compares every time, and so also finds ranks that differ in which known layouts they
/// use.
void require_same_layouts(const Comm& comm, std::uint64_t fingerprint);

}  // namespace ashlar::detail
