// Turns choices made at run time into template arguments, so that kernels are compiled without the branches.
#pragma once

#include <concepts>
#include <type_traits>

namespace ashlar {

/// Calls `f` once, with a std::true_type or a std::false_type for each flag. Every combination is compiled.
template <class F, std::same_as<bool>... Flags>
void with_constants(const F& f, bool flag, Flags... flags) {
  if constexpr (sizeof...(Flags) == 0) {
    flag ? void(f(std::true_type())) : void(f(std::false_type()));
  } else {
    with_constants([&](auto first) { with_constants([&](auto... rest) { f(first, rest...); }, flags...); },
                   flag);
  }
}

}  // namespace ashlar
