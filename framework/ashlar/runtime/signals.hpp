// The signal that asks a job to stop.
#pragma once

namespace ashlar::detail {

/// Keeps SIGUSR1 pending, for this thread and those that it starts, until `catch_stop_signal`.
void hold_stop_signal();

/// From now on SIGUSR1 only makes `stop_signalled` true, in this process.
void catch_stop_signal();
bool stop_signalled();

}  // namespace ashlar::detail
