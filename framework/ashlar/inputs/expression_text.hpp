// An expression's text, before muparser sees it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ashlar::detail {

/// The names in `text`, in order, with repeats. A number's exponent is no name.
std::vector<std::string_view> names_in(std::string_view text);

/// `text` on one line, with `x**2`, `1.d-3` and `sin (x)` as muparser spells them.
std::string respelled(std::string_view text);

/// What muparser would accept and give a meaning that the user did not intend. Empty if there is nothing.
std::string silent_fault(std::string_view text);

}  // namespace ashlar::detail
