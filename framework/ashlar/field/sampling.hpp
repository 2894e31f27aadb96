// Evaluates a Formula at many points, on all the host's threads.
#pragma once

#include <cstdint>
#include <functional>

#include "ashlar/expression/formula.hpp"
#include "ashlar/mesh/geometry.hpp"

namespace ashlar::detail {

/// Calls `work(own, first, end)` on each host thread, with a copy of `formula` and a share of [0, count).
/// If any throw, the exception from the lowest share comes out.
void share_formula(const Formula& formula, std::int64_t count,
                   const std::function<void(const Formula& own, std::int64_t first, std::int64_t end)>& work);

/// Throws the InputError for a formula whose `value` at cell or point `index` breaks `rule`.
[[noreturn]] void refuse_value(const Formula& formula, double value, const IntVect& index,
                               const RealVect& position, double time, const char* rule);

}  // namespace ashlar::detail
