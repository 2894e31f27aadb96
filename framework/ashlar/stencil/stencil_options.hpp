// How a Stencil goes about its steps. No choice here changes a bit of the result.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace ashlar {

/// The time at the start of step n of one call, counted from 0.
using StepTimes = std::function<double(std::int64_t n)>;

/// What is left unset, Ashlar chooses.
struct StencilOptions {
  /// Steps in each pass through memory. A number that cannot be obeyed is an InputError.
  std::optional<int> steps_per_pass{};
  /// Whether to work on the cells that need no other rank's data while messages travel.
  std::optional<bool> overlap{};
  /// Not public: what that InputError calls `steps_per_pass`.
  std::string detail_origin = "steps_per_pass";
};

}  // namespace ashlar
