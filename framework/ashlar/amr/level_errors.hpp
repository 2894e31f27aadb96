// Errors name cells by the indices of their own level, so they must name the level too.
#pragma once

#include "ashlar/core/error.hpp"

namespace ashlar::detail {

template <class Work>
void naming_level(int level, const Work& work) {
  if (level == 0) return work();
  try {
    work();
  } catch (const InputError& error) {
    throw InputError(cat("on level ", level, ", ", error.what()));
  } catch (const Error& error) {
    throw Error(cat("on level ", level, ", ", error.what()));
  }
}

}  // namespace ashlar::detail
