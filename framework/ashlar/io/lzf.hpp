// Lets HDF5 read what h5py writes with compression="lzf", a filter that HDF5 itself lacks.
#pragma once

#include "ashlar/io/hdf5.hpp"

namespace ashlar::detail::h5 {

inline constexpr H5Z_filter_t lzf_filter = 32000;

/// Gives HDF5 a decoder for that filter.
void register_lzf();

}  // namespace ashlar::detail::h5
