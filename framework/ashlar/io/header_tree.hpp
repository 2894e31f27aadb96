// What plotfiles and checkpoints have in common: the group /ashlar, and lists of boxes.
#pragma once

#include <functional>

#include "ashlar/io/file_header.hpp"
#include "ashlar/io/hdf5_read.hpp"
#include "ashlar/mesh/box_array.hpp"

namespace ashlar::detail {

inline constexpr int format_version = 1;

void add_header(hid_t file, const FileHeader& header);

/// An InputError for another kind of file or format version, and an Error for damage.
FileHeader header_of(hid_t file);

/// A row for each box: ilo, ihi, jlo, jhi, klo, khi, counted from the low corner of `domain`.
std::vector<int> box_rows(const std::vector<Box>& boxes, const Box& domain);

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
