// What plotfiles and checkpoints have in common: the group /ashlar, and lists of boxes.
#pragma once

#include <functional>

#include "ashlar/io/file_header.hpp"
#include "ashlar/io/hdf5_read.hpp"
#include "ashlar/io/stored_values.hpp"

namespace ashlar::detail {

/// The latest that can be read. Version 2 adds finer levels, particles and a checkpoint's numbers. A file has
/// the earliest version that holds it, so that older programs read all that they can.
inline constexpr int latest_format_version = 2;

inline std::string level_name(std::size_t level) { return cat("Level", level); }

void add_header(hid_t file, const FileHeader& header, const StoredLevels& levels, int version);

/// A text with a line for each name.
void write_lines(hid_t group, const char* dataset, const std::vector<std::string>& names);
std::vector<std::string> read_lines(hid_t group, const char* dataset);

/// An InputError for another kind of file or a later version, and an Error for damage.
int format_version_of(hid_t file);
FileHeader header_of(hid_t file);

/// Each level's, given level 0's.
std::vector<Geometry> geometries_of(hid_t file, const Geometry& coarsest);

/// A row for each box: ilo, ihi, jlo, jhi, klo, khi, counted from the low corner of `domain`.
std::vector<int> box_rows(std::span<const Box> boxes, const Box& domain);

/// An Error unless they are disjoint boxes within `domain`.
BoxArray boxes_from_rows(const std::vector<int>& rows, const Box& domain);

/// Calls `read` with the file open to this process alone. Whatever goes wrong is an InputError that names
/// `path`: a DamagedFile, unless the system refused a call, the file is in use, or `read` throws an
/// InputError.
void read_file(const std::string& path, const std::function<void(hid_t file)>& read);

class DamagedFile : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace ashlar::detail
