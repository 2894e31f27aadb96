#include "ashlar/io/dataset.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include "ashlar/core/no_traps.hpp"
#include "ashlar/index/box_pieces.hpp"
#include "ashlar/inputs/input_text.hpp"
#include "ashlar/io/header_tree.hpp"
#include "ashlar/io/lzf.hpp"
#include "ashlar/io/widen.hpp"

namespace ashlar::detail {
namespace {

constexpr hsize_t longest_dimension = 1 << 30;
constexpr std::size_t chunk_cache_bytes = 4 << 20;
constexpr const char* may_be_open = "; it may still be open for writing, as in h5py: if so, close it";

std::string why_not_hdf5(const std::string& path) {
  std::string start(6, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  const char* kind = start == "\x93NUMPY"              ? "it is numpy's .npy format, not HDF5"
                     : start.starts_with("PK\x03\x04") ? "it is a zip or .npz file, not HDF5"
                                                       : "it is not an HDF5 file";
  return cat(kind, "; in Python, h5py.File(PATH, 'w')[NAME] = array writes one");
}

// The paths of the first datasets in or below a group.
std::vector<std::string> datasets_under(hid_t group) {
  const auto add = [](hid_t parent, const char* name, const H5L_info_t*, void* found) -> herr_t {
    auto& names = *static_cast<std::vector<std::string>*>(found);
    const hid_t object = H5Oopen(parent, name, H5P_DEFAULT);
    if (object < 0) return 0;
    if (H5Iget_type(object) == H5I_DATASET) names.emplace_back(name);
    H5Oclose(object);
    return names.size() < 1000 ? 0 : 1;
  };
  std::vector<std::string> names;
  h5::check(H5Lvisit(group, H5_INDEX_NAME, H5_ITER_INC, add, &names), "H5Lvisit");
  return names;
}

std::string listing(const std::vector<std::string>& names) {
  constexpr std::size_t most = 10;
  std::string list;
  for (std::size_t n = 0; n < std::min(names.size(), most); ++n)
    list += (n > 0 ? ", " : "") + printable(names[n]);
  return cat("(it has ", names.empty() ? "no datasets" : list, names.size() > most ? " and more)" : ")");
}

std::string hint_for_dataset(hid_t file, const std::string& name) {
  const std::vector<std::string> names = datasets_under(file);
  const auto leaf = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
  const auto moved = std::ranges::find(names, leaf(name), leaf);
  if (moved != names.end()) return cat("(did you mean ", printable(*moved), "?)");
  const std::string near = suggestion(name, names);
  return near.ends_with("?)") ? near : listing(names);
}

h5::Handle find_dataset(hid_t file, const std::string& name) {
  const hid_t id = H5Oopen(file, name.c_str(), H5P_DEFAULT);
  if (id < 0) {
    H5L_info_t link;
    if (H5Lget_info(file, name.c_str(), &link, H5P_DEFAULT) < 0)
      throw InputError(cat("it has no dataset ", excerpt(name), ' ', hint_for_dataset(file, name)));
    require(link.type != H5L_TYPE_HARD, excerpt(name), " does not open");
    throw InputError(cat(excerpt(name), " is a link to something that is missing"));
  }
  h5::Handle object(id, "H5Oopen");
  if (H5Iget_type(object) == H5I_GROUP)
    throw InputError(cat(excerpt(name), " is a group, not a dataset ", listing(datasets_under(object))));
  if (H5Iget_type(object) != H5I_DATASET) throw InputError(cat(excerpt(name), " is a type, not a dataset"));
  return object;
}

void require_real_numbers(hid_t type, const std::string& name) {
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM) return;
  const char* what = kind == H5T_STRING ? "strings" : "objects of another kind";
  if (kind == H5T_ARRAY || kind == H5T_VLEN) what = "an array in each element";
  if (kind == H5T_COMPOUND) {
    const bool is_complex = H5Tget_member_index(type, "r") >= 0 && H5Tget_member_index(type, "i") >= 0;
    what = is_complex ? "complex numbers" : "records of a compound type";
  }
  throw InputError(cat(excerpt(name), " holds ", what, ", and real numbers are needed"));
}

h5::Shape dimensions_of(hid_t data, const std::string& name) {
  const h5::Handle space(H5Dget_space(data), "H5Dget_space");
  const int rank = H5Sget_simple_extent_ndims(space);
  h5::check(rank, "H5Sget_simple_extent_ndims");
  h5::Shape shape(rank);
  h5::check(H5Sget_simple_extent_dims(space, shape.data(), nullptr), "H5Sget_simple_extent_dims");
  if (H5Sget_simple_extent_type(space) == H5S_NULL || std::ranges::count(shape, 0) > 0)
    throw InputError(cat(excerpt(name), " is empty"));
  if (rank < 1 || rank > 3)
    throw InputError(cat(excerpt(name), " has rank ", rank, ", and 1, 2 or 3 is needed"));
  if (const hsize_t longest = std::ranges::max(shape); longest > longest_dimension)
    throw InputError(cat(excerpt(name), " has a dimension of ", longest, ", and the limit is 2^30"));
  return shape;
}

// Whether it has any filters.
bool require_filters(hid_t creation, const std::string& name) {
  const int count = H5Pget_nfilters(creation);
  for (int n = 0; n < count; ++n) {
    std::array<char, 64> label{};
    const H5Z_filter_t filter =
        H5Pget_filter2(creation, n, nullptr, nullptr, nullptr, label.size() - 1, label.data(), nullptr);
    h5::check(filter, "H5Pget_filter");
    if (H5Zfilter_avail(filter) > 0) continue;
    if (filter != h5::lzf_filter) {
      throw InputError(cat(excerpt(name), " needs HDF5's filter ", filter,
                           label[0] != 0 ? cat(" (", printable(label.data()), ')') : "",
                           ", which is not available; write it with compression='gzip'"));
    }
    h5::register_lzf();
  }
  return count > 0;
}

IntVect fastest_first(const h5::Shape& shape) {
  IntVect v = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    v = v.with(axis, static_cast<int>(std::min(shape[shape.size() - 1 - axis], longest_dimension)));
  return v;
}

bool is_swapped_long_double(hid_t type) {
  if (H5Tget_class(type) != H5T_FLOAT || H5Tget_order(type) == H5Tget_order(H5T_NATIVE_LDOUBLE)) return false;
  const h5::Handle swapped(H5Tcopy(H5T_NATIVE_LDOUBLE), "H5Tcopy");
  return H5Tset_order(swapped, H5Tget_order(type)) >= 0 && H5Tequal(swapped, type) > 0;
}

}  // namespace

struct Dataset::Open {
  std::string path;
  std::string name;
  h5::Handle data;
  h5::Handle type;
  h5::Widen widen;
  int rank;
  IntVect shape;
  IntVect chunk;
  bool skips_unwritten;  // HDF5 then leaves alone the memory for elements that were never written.

  void read(const Box& elements, hid_t as_type, void* out) const {
    // Memory has the dataset's rank: with any other, HDF5 would place each element of a chunk by itself.
    const h5::Shape count = h5::slowest_first(elements.size(), rank);
    const h5::Handle stored(H5Dget_space(data), "H5Dget_space");
    h5::select(stored, h5::slowest_first(elements.lo(), rank), count);
    if (skips_unwritten) std::memset(out, 0, elements.num_points() * H5Tget_size(as_type));
    h5::check(H5Dread(data, as_type, h5::space(count), stored, H5P_DEFAULT, out), "H5Dread");
  }

  // HDF5 would convert them bit by bit.
  void read_swapped_long_doubles(const Box& elements, double* out) const {
    std::vector<std::array<char, sizeof(long double)>> raw;
    for (const Box& piece : split_by_points(elements, chunk_cache_bytes / sizeof(long double))) {
      raw.resize(piece.num_points());
      read(piece, type, raw.data());
      for (auto& bytes : raw) {
        std::ranges::reverse(bytes);
        long double value = 0;
        std::memcpy(&value, bytes.data(), sizeof value);
        *out++ = static_cast<double>(value);
      }
    }
  }
};

Dataset::Dataset(const std::string& path, const std::string& name) {
  bool is_hdf5 = false;
  const auto open = [&](hid_t file) {
    is_hdf5 = true;
    h5::Handle first = find_dataset(file, name);
    const h5::Handle committed(H5Dget_type(first), "H5Dget_type");
    h5::Handle type(H5Tcopy(committed), "H5Tcopy");
    require_real_numbers(type, name);
    const h5::Shape shape = dimensions_of(first, name);
    const h5::Handle creation(H5Dget_create_plist(first), "H5Dget_create_plist");
    const bool is_filtered = require_filters(creation, name);
    h5::Shape chunk(shape.size(), 1);
    if (H5Pget_layout(creation) == H5D_CHUNKED)
      h5::check(H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data()), "H5Pget_chunk");
    H5D_fill_time_t fill_time{};
    h5::check(H5Pget_fill_time(creation, &fill_time), "H5Pget_fill_time");

    // A filtered chunk is decoded whole, so the last is kept for the next read. The cache is set on opening.
    const std::size_t chunk_bytes = fastest_first(chunk).product() * H5Tget_size(type);
    const h5::Handle access(H5Pcreate(H5P_DATASET_ACCESS), "H5Pcreate");
    h5::check(H5Pset_chunk_cache(access, /*rdcc_nslots=*/1,
                                 is_filtered ? chunk_bytes : std::min(chunk_bytes, chunk_cache_bytes), 1),
              "H5Pset_chunk_cache");
    first.close();
    const h5::Widen widen = h5::widen_from(type);
    open_ = std::make_unique<Open>(Open{path,
                                        name,
                                        {H5Dopen2(file, name.c_str(), access), "H5Dopen"},
                                        std::move(type),
                                        widen,
                                        static_cast<int>(shape.size()),
                                        fastest_first(shape),
                                        min(fastest_first(chunk), fastest_first(shape)),
                                        fill_time == H5D_FILL_TIME_NEVER});
  };
  try {
    read_file(path, open);
  } catch (const DamagedFile& damage) {
    const h5::Session session;
    if (is_hdf5 || H5Fis_hdf5(path.c_str()) != 0) throw InputError(cat(damage.what(), may_be_open));
    throw InputError(cat("cannot read ", path, ": ", why_not_hdf5(path)));
  }
}

Dataset::Dataset(Dataset&&) noexcept = default;
Dataset& Dataset::operator=(Dataset&&) noexcept = default;
Dataset::~Dataset() = default;

bool Dataset::holds_floats() const { return H5Tget_class(open_->type) == H5T_FLOAT; }
int Dataset::rank() const { return open_->rank; }
IntVect Dataset::shape() const { return open_->shape; }
IntVect Dataset::chunk() const { return open_->chunk; }

void Dataset::read(const Box& elements, double* out) const {
  const Open& open = *open_;
  require(Box(0, open.shape - 1).contains(elements), "'", open.name, "' of shape ", open.shape, " lacks ",
          elements);
  if (elements.empty()) return;
  const NoTraps no_traps;
  const h5::Session session;
  try {
    if (open.widen != nullptr) {
      open.read(elements, open.type, out);
      open.widen(out, elements.num_points());
    } else if (is_swapped_long_double(open.type)) {
      open.read_swapped_long_doubles(elements, out);
    } else {
      open.read(elements, h5::type_of<double>(), out);
    }
  } catch (const h5::AccessError& error) {
    throw InputError(cat("cannot read ", open.path, ": ", error.what()));
  } catch (const Error& error) {
    throw InputError(
        cat(open.path, " is damaged in the values of ", excerpt(open.name), ": ", error.what(), may_be_open));
  }
}

}  // namespace ashlar::detail
