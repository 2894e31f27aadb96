// How a run's inputs differ from those that a checkpoint was written with.
#pragma once

#include <set>

#include "ashlar/inputs/inputs.hpp"

namespace ashlar::detail {

struct InputChanges {
  /// Each key follows a space.
  std::string keys;

  /// Those of them that can change a value at some step, unlike keys for output, for speed or for the end.
  std::string keys_of_the_answer;

  /// A Driver wrote it, for an app none of whose own keys are declared here.
  bool are_another_apps = false;
};

/// No changes unless `saved` is YAML, as from `Inputs::resolved()`. `changed_files` are the defined names
/// whose files hold other values than they did.
InputChanges compare_inputs(const std::string& saved, const Inputs& inputs,
                            const std::set<std::string>& changed_files = {});

}  // namespace ashlar::detail
