// How a run begins, which decides what becomes of the output that is already on disk.
#pragma once

#include <cstdint>

namespace ashlar::detail {

struct Start {
  enum class Kind {
    new_run,  ///< no `restart` key: it replaces old output
    afresh,   ///< `restart: latest` found nothing: old output is repeated or kept
    restart   ///< old output up to `step` stays, and the rest is repeated or kept
  };

  Kind kind = Kind::new_run;
  std::int64_t step = -1;  ///< the checkpoint's, if there is one
};

}  // namespace ashlar::detail
