// Reads a stored component into a field on any layout.
#pragma once

#include "ashlar/field/storage.hpp"
#include "ashlar/io/file_header.hpp"
#include "ashlar/io/hdf5_read.hpp"

namespace ashlar::detail {

/// Where a component's values lie in a file.
struct StoredValues {
  std::string dataset;
  BoxArray boxes;
  IndexType type;
  std::vector<std::int64_t> starts;  ///< of each box in the dataset

  /// The points of all the boxes. A shared one counts for each.
  std::int64_t num_points() const;
};

/// An InputError that names the first difference between the file's grid and `geom`.
void require_same_grid(const FileHeader& header, const Geometry& geom);

/// The place of `name` among the file's components, or an InputError that lists them.
std::size_t find_component(const FileHeader& header, const std::string& name);

/// An InputError unless `stored` has the centring of `field` and all the cells of its local boxes.
void require_readable(const StoredValues& stored, const FieldShape& field, const std::string& name);

/// Sets the valid points of this rank's boxes, with no communication. On the boxes that were written, each
/// copy of a shared point gets its own value back; on others, its owner's.
template <class T>
void read_values(hid_t file, const StoredValues& stored, const Storage<T>& field, int comp);

}  // namespace ashlar::detail
