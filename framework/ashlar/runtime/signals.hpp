// The signals that would otherwise kill a job.
#pragma once

namespace ashlar::detail {

/// Keeps SIGUSR1 pending, for this thread and those that it starts, until `catch_stop_signal`.
void hold_stop_signal();

/// From now on SIGUSR1 only makes `stop_signalled` true, in this process.
void catch_stop_signal();
bool stop_signalled();

/// From now on a write beyond the file-size limit fails with EFBIG.
void ignore_file_size_signal();

}  // namespace ashlar::detail
