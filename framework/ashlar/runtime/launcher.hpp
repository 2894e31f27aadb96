// Noticing a launcher that started several tasks without joining them into one job.
#pragma once

#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// Warns if `world` has one rank and the launcher started more. It is no error: a user may mean each task to
/// be a run of its own.
void warn_of_unjoined_tasks(const Comm& world);

}  // namespace ashlar::detail
