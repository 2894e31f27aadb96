// One HDF5 file that all ranks write.
#pragma once

#include <functional>

#include "ashlar/io/hdf5.hpp"
#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

struct FileStages {
  /// On each rank. It throws if the file cannot hold the data, and returns a little more than the file's
  /// size.
  std::function<std::uintmax_t()> check;

  /// On rank 0. It makes everything but the values, so that the ranks' writes change no metadata.
  std::function<void(hid_t file)> add_structure;

  /// On each rank. Writes must be independent: collective ones have reported success on a full disk.
  std::function<void(hid_t file)> write;

  /// On each rank in turn, if all have written. Only `join` may communicate.
  std::function<void()> join = [] {};
  std::function<void(hid_t file)> finish = [](hid_t /*file*/) {};
};

/// Collective. The file appears whole and synced, replacing any of that name, or every rank throws.
void write_shared_file(const Comm& comm, const std::string& path, const FileStages& stages);

}  // namespace ashlar::detail
