// Turns numbers as a file stores them into doubles, several times faster than HDF5 would.
#pragma once

#include "ashlar/io/hdf5.hpp"

namespace ashlar::detail::h5 {

/// Replaces `count` stored numbers, which are packed at the start of `values`, with doubles.
using Widen = void (*)(double* values, std::size_t count);

/// For integers, enums and IEEE floats of 1, 2, 4 or 8 bytes, in either byte order. Null for other types.
Widen widen_from(hid_t type);

}  // namespace ashlar::detail::h5
