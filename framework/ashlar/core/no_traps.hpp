// Lets arithmetic whose result is thrown away run in a program that traps floating-point exceptions.
#pragma once

#include <cfenv>

namespace ashlar::detail {

/// While it lives, this thread traps no floating-point exception. Those that it raises are forgotten.
class NoTraps {
 public:
  NoTraps() { std::feholdexcept(&before_); }
  ~NoTraps() { std::fesetenv(&before_); }
  NoTraps(const NoTraps&) = delete;
  NoTraps& operator=(const NoTraps&) = delete;

 private:
  std::fenv_t before_{};
};

}  // namespace ashlar::detail
