#include "ashlar/io/stored_particles.hpp"

#include <algorithm>
#include <numeric>

#include "ashlar/io/checksum.hpp"
#include "ashlar/io/field_reader.hpp"
#include "ashlar/io/header_tree.hpp"
#include "ashlar/particles/births.hpp"
#include "ashlar/runtime/all_gather.hpp"

namespace ashlar::detail {
namespace {

// Some particles on the host, as a file holds them: the bits of their points, and of each named column.
class ParticleBatch {
 public:
  static constexpr std::int64_t most = 1 << 17;

  explicit ParticleBatch(const StoredParticles& stored)
      : names_(stored.names()), nreal_(stored.reals.size()), columns_(names_.size()) {}

  /// Calls `visit(first)` for each batch of the particles from `first` to before `end`, with this sized for
  /// it.
  template <class Visit>
  void for_each_in(std::int64_t first, std::int64_t end, const Visit& visit) {
    for (std::int64_t at = first; at < end; at += most) {
      size_ = std::min(most, end - at);
      points_.resize(3 * size_);
      coordinates_.resize(size_);
      for (auto& column : columns_) column.resize(size_);
      visit(at);
    }
  }

  void copy_from(const ParticleColumns& device, std::int64_t first) {
    for (int axis = 0; axis < 3; ++axis) {
      copy_to_host(coordinates_.data(), device.column(axis) + first, 8 * size_);
      for (std::size_t n = 0; n < size_; ++n) points_[3 * n + axis] = coordinates_[n];
    }
    for (int c = 0; c < std::ssize(columns_); ++c)
      copy_to_host(columns_[c].data(), device.column(3 + c) + first, 8 * size_);
  }

  void copy_to(const ParticleColumns& device, std::int64_t first) {
    for (int axis = 0; axis < 3; ++axis) {
      for (std::size_t n = 0; n < size_; ++n) coordinates_[n] = points_[3 * n + axis];
      copy_to_device(device.column(axis) + first, coordinates_.data(), 8 * size_);
    }
    for (int c = 0; c < std::ssize(columns_); ++c)
      copy_to_device(device.column(3 + c) + first, columns_[c].data(), 8 * size_);
  }

  void write(hid_t group, hsize_t first) { transfer(group, first, H5Dwrite, "H5Dwrite"); }
  void read(hid_t group, hsize_t first) { transfer(group, first, H5Dread, "H5Dread"); }

  // Each particle's values are chained, and so count together.
  std::uint64_t checksum() const {
    std::uint64_t sum = 0;
    for (std::size_t n = 0; n < size_; ++n) {
      std::uint64_t term = 0;
      for (int axis = 0; axis < 3; ++axis) term = checksum_term(points_[3 * n + axis], term);
      for (const auto& column : columns_) term = checksum_term(column[n], term);
      sum += term;
    }
    return sum;
  }

 private:
  template <class Call>
  void transfer(hid_t group, hsize_t first, const Call& call, const char* call_name) {
    const h5::Handle points = h5::open(group, "Points");
    const h5::Handle rows(H5Dget_space(points), "H5Dget_space");
    require(H5Sget_simple_extent_ndims(rows) == 2, "its Points are not a table");
    h5::select(rows, {first, 0}, {size_, 3});
    h5::check(call(points, H5T_NATIVE_DOUBLE, h5::space({size_, 3}), rows, H5P_DEFAULT, points_.data()),
              call_name);
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      const h5::Handle data = h5::open(group, "PointData/" + names_[c]);
      const hid_t type = c >= 1 && c <= nreal_ ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64;
      h5::check(call(data, type, h5::space({size_}), h5::select_runs(data, {first, size_}), H5P_DEFAULT,
                     columns_[c].data()),
                call_name);
    }
  }

  std::vector<std::string> names_;
  std::size_t nreal_;
  std::size_t size_ = 0;
  std::vector<std::uint64_t> points_;
  std::vector<std::uint64_t> coordinates_;
  std::vector<std::vector<std::uint64_t>> columns_;
};

std::uint64_t checksum_of_description(const StoredParticles& stored) {
  Digest digest;
  for (const std::int64_t number : {stored.count, stored.next_id, stored.absorbed}) digest.add(number);
  digest.add(stored.reals.size());
  for (const std::string& name : stored.names()) digest.add(name);
  return digest.sum();
}

void require_attributes(const std::vector<std::string>& wanted, const std::vector<std::string>& saved,
                        const char* kind) {
  for (const std::string& name : wanted) {
    if (std::ranges::count(saved, name) == 0)
      throw InputError(cat("its particles have no ", kind, " attribute '", name, "'"));
  }
}

}  // namespace

std::vector<std::string> StoredParticles::names() const {
  std::vector<std::string> all = {"id"};
  all.insert(all.end(), reals.begin(), reals.end());
  all.insert(all.end(), integers.begin(), integers.end());
  return all;
}

std::uintmax_t StoredParticles::bytes() const {
  return (4 + reals.size() + integers.size()) * (8 * count + 1024);
}

StoredParticles describe_particles(const ParticleStore& store) {
  const Comm& comm = store.mesh.comm();
  StoredParticles stored{store.options.reals, store.options.integers, store.size, store.next_id,
                         store.absorbed};
  const std::vector<int> sizes = all_gather(comm, std::vector{store.columns.size()});
  stored.first_of_rank = std::accumulate(sizes.begin(), sizes.begin() + comm.rank(), std::int64_t{0});
  std::uint64_t sum = 0;
  ParticleBatch batch(stored);
  batch.for_each_in(0, store.columns.size(), [&](std::int64_t first) {
    batch.copy_from(store.columns, first);
    sum += batch.checksum();
  });
  stored.checksum = comm.all_reduce(sum, std::plus()) + checksum_of_description(stored);
  return stored;
}

void add_particle_tree(hid_t values, hid_t description, const StoredParticles& stored) {
  h5::attribute(description, "next_id", stored.next_id);
  h5::attribute(description, "absorbed", stored.absorbed);
  h5::attribute(description, "checksum", stored.checksum);
  write_lines(description, "reals", stored.reals);
  write_lines(description, "integers", stored.integers);
  h5::reserve(values, "Points", H5T_NATIVE_DOUBLE, stored.count, 3);
  const h5::Handle data = h5::group(values, "PointData");
  h5::reserve(data, "id", H5T_NATIVE_INT64, stored.count);
  for (const std::string& name : stored.reals) h5::reserve(data, name, H5T_NATIVE_DOUBLE, stored.count);
  for (const std::string& name : stored.integers) h5::reserve(data, name, H5T_NATIVE_INT64, stored.count);
}

StoredParticles read_particle_tree(hid_t values, hid_t description) {
  const hsize_t coordinates = h5::num_stored_values(h5::open(values, "Points"));
  StoredParticles stored{read_lines(description, "reals"),
                         read_lines(description, "integers"),
                         static_cast<std::int64_t>(coordinates / 3),
                         h5::read_scalar<std::int64_t>(description, "next_id"),
                         h5::read_scalar<std::int64_t>(description, "absorbed"),
                         h5::read_scalar<std::uint64_t>(description, "checksum")};
  for (const std::string& name : stored.names()) {
    require(3 * h5::num_values(h5::open(values, "PointData/" + name)) == coordinates, "its particles' '",
            name, "' does not match their Points");
  }
  return stored;
}

void write_particle_values(hid_t values, const ParticleStore& store, const StoredParticles& stored) {
  ParticleBatch batch(stored);
  batch.for_each_in(0, store.columns.size(), [&](std::int64_t first) {
    batch.copy_from(store.columns, first);
    batch.write(values, stored.first_of_rank + first);
  });
}

std::uint64_t part_of_particle_checksum(hid_t values, const StoredParticles& stored, const Comm& comm) {
  const std::int64_t share = (stored.count + comm.size() - 1) / comm.size();
  std::uint64_t sum = comm.rank() == 0 ? checksum_of_description(stored) : 0;
  ParticleBatch batch(stored);
  batch.for_each_in(share * comm.rank(), std::min(stored.count, share * (comm.rank() + 1)),
                    [&](std::int64_t first) {
                      batch.read(values, first);
                      sum += batch.checksum();
                    });
  return sum;
}

void load_particles(const std::string& path, const std::string& values, const std::string& description,
                    ParticleStore& store) {
  const Comm& comm = store.mesh.comm();
  StoredParticles stored;
  const auto check = [&](hid_t file) {
    const Geometry& geom = store.mesh.geometry();
    require_same_grid(with_domain(header_of(file).geom, geom.domain()), geom);
    stored = read_particle_tree(h5::open(file, values), h5::open(file, description));
    require_attributes(store.options.reals, stored.reals, "real");
    require_attributes(store.options.integers, stored.integers, "integer");
  };
  succeed_together(comm, [&] { read_file(path, check); });

  store.failure = cat(path, " could not be read");
  store.columns.resize(0);
  store.next_id = 0;
  const std::int64_t start = share_of(store.mesh, stored.count).first;
  append_numbered(store, stored.count);
  ParticleBatch batch({store.options.reals, store.options.integers});
  const auto read = [&](hid_t file) {
    const h5::Handle group = h5::open(file, values);
    batch.for_each_in(0, store.columns.size(), [&](std::int64_t first) {
      batch.read(group, start + first);
      batch.copy_to(store.columns, first);
    });
  };
  succeed_together(comm, [&] { read_file(path, read); });
  store.failure.clear();
  store.next_id = stored.next_id;
  store.absorbed = stored.absorbed;
  settle(store);
}

}  // namespace ashlar::detail
