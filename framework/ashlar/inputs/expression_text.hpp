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

/// How to spell logic, if `text` has Python's or C's other spellings of it. Else empty.
std::string logic_hint(std::string_view text);

/// Whether `text` reads as a list without its brackets, such as `1 2` or `0 -pi -pi`, which is no
/// subtraction.
bool is_several_numbers(std::string_view text);

/// For such a text, " (...)" that says how to write a subtraction, if it might be one. Else empty.
std::string subtraction_hint(std::string_view text);

}  // namespace ashlar::detail
