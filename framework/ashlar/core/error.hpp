// The exception that Ashlar throws, and its kind for bad input.
#pragma once

#include <stdexcept>

#include "ashlar/core/text.hpp"

namespace ashlar {

/// A misuse of the library, or a failure while running. `run` turns it into exit status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A fault in the input file or on the command line. `run` turns it into exit status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// Throws an Error made of `parts` unless `condition` holds.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) throw Error(cat(parts...));
}

}  // namespace detail
}  // namespace ashlar
