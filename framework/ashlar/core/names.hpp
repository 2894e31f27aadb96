// The rule for names that go into files.
#pragma once

#include <algorithm>
#include <string>

#include "ashlar/core/error.hpp"

namespace ashlar::detail {

/// An Error, which calls it the name of a `what`, unless `name` can be an HDF5 link's.
inline void require_storable_name(const std::string& name, const char* what) {
  const auto is_barred = [](unsigned char c) { return c == '/' || c < ' '; };
  require(!name.empty() && name != "." && std::none_of(name.begin(), name.end(), is_barred), "'", name,
          "' cannot name a ", what, ": a name is not empty or '.', and has no '/' or control character");
}

}  // namespace ashlar::detail
