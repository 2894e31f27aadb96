// Turns an expression that a user typed into a Formula.
#pragma once

#include <string>
#include <string_view>

#include "ashlar/mesh/formula.hpp"

namespace ashlar::detail {

/// An expression in x, y, z and t, as a Formula called `name` that varies only with the variables it uses.
/// Copies share nothing, and may be made on several threads at once.
/// Throws an InputError that starts with `name` if it is malformed, or is a constant that is not finite.
Formula parse_expression(std::string_view text, const std::string& name);

}  // namespace ashlar::detail
