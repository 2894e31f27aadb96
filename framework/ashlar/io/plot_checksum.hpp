// A checksum by which plotfiles are compared.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// Of the grid, step, time, names and values, unaveraged ones too, on whatever boxes. Nothing if the file
/// cannot be read. Collective: the ranks share the reading.
std::optional<std::uint64_t> plot_checksum(const std::string& path, const Comm& comm);

}  // namespace ashlar::detail
