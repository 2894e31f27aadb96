// Evaluates a Formula at many points, on all the host's threads.
#pragma once

#include <cstdint>
#include <functional>

#include "ashlar/expression/formula.hpp"
#include "ashlar/field/layout.hpp"
#include "ashlar/mesh/geometry.hpp"

namespace ashlar::detail {

/// Calls `work(own, first, end)` on each host thread, with a copy of `formula` and a share of [0, count).
/// If any throw, the exception from the lowest share comes out.
void share_formula(const Formula& formula, std::int64_t count,
                   const std::function<void(const Formula& own, std::int64_t first, std::int64_t end)>& work);

/// Tells the arrays of `formula` that the ranks have read them for all the boxes of `layout`.
void note_arrays_read(const Formula& formula, const Layout& layout, const Geometry& geom);

/// Throws the InputError for a formula whose `value` at cell or point `index` breaks `rule`.
[[noreturn]] void refuse_value(const Formula& formula, double value, const IntVect& index,
                               const RealVect& position, double time, const char* rule);

}  // namespace ashlar::detail
