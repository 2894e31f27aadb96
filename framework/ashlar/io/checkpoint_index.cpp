#include "ashlar/io/checkpoint_index.hpp"

#include <algorithm>

#include "ashlar/io/header_tree.hpp"
#include "ashlar/io/stored_particles.hpp"

namespace ashlar::detail {
namespace {

constexpr const char* checksums_path = "/checkpoint/checksums";
constexpr const char* numbers_path = "/checkpoint/numbers";
constexpr const char* particles_path = "/checkpoint/particles";

std::string level_path(std::size_t level) { return "/checkpoint/" + level_name(level); }

IndexType centring_with(const IntVect& nodal) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const IndexType type :
         {IndexType::cell(), IndexType::face(axis), IndexType::edge(axis), IndexType::node()}) {
      if (type.nodal() == nodal) return type;
    }
  }
  throw Error(cat(nodal, " is not a centring"));
}

// Level 0's are in the order of the header's names, and a finer level's in the order of their own.
std::vector<StoredValues> listed_components(const CheckpointIndex& index, std::size_t level) {
  std::vector<StoredValues> components = index.levels[level].components;
  if (level > 0) std::ranges::sort(components, {}, &StoredValues::name);
  return components;
}

// The order is part of the format.
std::uint64_t checksum_of(const CheckpointIndex& index) {
  const CheckpointHeader& header = index.header;
  Digest digest;
  const auto add = [&](const auto&... values) { (digest.add(values), ...); };
  const auto add_each = [&](const auto& values) {
    for (const auto value : values) digest.add(value);
  };
  add(index.version, header.step, header.time, header.base.step, header.base.time, header.base.dt);
  for (std::size_t level = 0; level < index.levels.size(); ++level) {
    const Geometry& geom = index.levels[level].geom;
    for (int axis = 0; axis < 3; ++axis) {
      add(geom.domain().lo()[axis], geom.domain().hi()[axis], geom.lo()[axis], geom.hi()[axis],
          geom.is_periodic(axis));
    }
    if (level == 0) add(header.inputs);
    for (const StoredValues& stored : listed_components(index, level)) {
      add(stored.name, h5::name_of(stored.number_type));
      add_each(h5::list(stored.type.nodal()));
      add(stored.boxes.size());
      add_each(box_rows(stored.boxes, geom.domain()));
      add_each(stored.starts);
    }
  }
  add_numbers(digest, header.numbers);
  for (const auto& [name, stored] : index.particles) add(name, stored.checksum);
  return digest.sum();
}

StoredValues read_component(hid_t file, std::size_t level, const std::string& name, const Geometry& geom) {
  const h5::Handle group = h5::open(file, cat(level_path(level), '/', name));
  const h5::Handle data = h5::open(group, "values");
  StoredValues stored{name,
                      checkpoint_data_path(level, name),
                      h5::number_type(data),
                      boxes_from_rows(h5::read_array<int>(group, "boxes"), geom.domain()),
                      centring_with(h5::read_triple<IntVect>(group, "nodal")),
                      h5::read_array<std::int64_t>(group, "starts")};
  require(std::ssize(stored.starts) == stored.boxes.size() &&
              static_cast<hsize_t>(stored.num_points()) == h5::num_stored_values(data),
          "the boxes of '", name, "' do not match its values");
  return stored;
}

PlainNumbers read_numbers(hid_t file) {
  PlainNumbers numbers;
  if (!h5::exists(file, numbers_path)) return numbers;
  const h5::Handle group = h5::open(file, numbers_path);
  for (const std::string& name : h5::members(group)) {
    const h5::Handle data = h5::open(group, name);
    require(h5::num_values(data) == 1, "its number '", name, "' is not one value");
    if (H5Tget_class(h5::Handle(H5Dget_type(data), "H5Dget_type")) == H5T_FLOAT) {
      numbers[name] = h5::read_array<double>(group, name)[0];
    } else {
      numbers[name] = h5::read_array<std::int64_t>(group, name)[0];
    }
  }
  return numbers;
}

}  // namespace

std::string checkpoint_data_path(std::size_t level, const std::string& name) {
  return cat(level_path(level), '/', name, "/values");
}

std::string checkpoint_particles_path(const std::string& name) { return cat(particles_path, '/', name); }

void add_numbers(Digest& digest, const PlainNumbers& numbers) {
  for (const auto& [name, number] : numbers) {
    digest.add(name);
    digest.add(type_name(number));
    std::visit([&](auto value) { digest.add(value); }, number);
  }
}

void add_checkpoint_tree(hid_t file, const CheckpointIndex& index) {
  const CheckpointHeader& header = index.header;
  const h5::Handle root = h5::group(file, "checkpoint");
  h5::attribute(root, "base_step", header.base.step);
  h5::attribute(root, "base_time", header.base.time);
  h5::attribute(root, "dt", header.base.dt);
  hsize_t checksums = 1;
  for (std::size_t level = 0; level < index.levels.size(); ++level) {
    const Box domain = index.levels[level].geom.domain();
    const h5::Handle components = h5::group(file, level_path(level));
    for (const StoredValues& stored : index.levels[level].components) {
      const h5::Handle group = h5::group(components, stored.name);
      h5::attribute(group, "nodal", h5::list(stored.type.nodal()));
      h5::array(group, "boxes", {stored.starts.size(), 6}, box_rows(stored.boxes, domain));
      h5::array(group, "starts", {stored.starts.size()}, stored.starts);
      h5::reserve(group, "values", stored.number_type, stored.num_points());
      ++checksums;
    }
  }
  h5::reserve(file, checksums_path, H5T_NATIVE_UINT64, checksums);
  if (!index.particles.empty()) h5::group(file, particles_path);
  for (const auto& [name, stored] : index.particles) {
    const h5::Handle group = h5::group(file, checkpoint_particles_path(name));
    add_particle_tree(group, group, stored);
  }
  if (header.numbers.empty()) return;
  const h5::Handle numbers = h5::group(file, numbers_path);
  for (const auto& number : header.numbers) {
    std::visit([&](auto value) { h5::array(numbers, number.first.c_str(), {}, std::vector{value}); },
               number.second);
  }
}

void write_checksums(hid_t file, const CheckpointIndex& index) {
  std::vector<std::uint64_t> checksums = {checksum_of(index)};
  for (std::size_t level = 0; level < index.levels.size(); ++level) {
    for (const StoredValues& stored : listed_components(index, level)) checksums.push_back(stored.checksum);
  }
  h5::write_run<std::uint64_t>(h5::open(file, checksums_path), 0, checksums);
}

CheckpointIndex read_index(hid_t file) {
  const FileHeader header = header_of(file);
  if (h5::exists(file, particles_description))
    throw InputError("it is a file of particles, not a checkpoint");
  if (h5::exists(file, "VTKHDF")) throw InputError("it is a plotfile, not a checkpoint");
  if (!h5::exists(file, "checkpoint")) throw InputError("it has Ashlar's header, but is not a checkpoint");
  const h5::Handle root = h5::open(file, "checkpoint");
  const TimeBase base{h5::read_scalar<double>(root, "dt"), h5::read_scalar<double>(root, "base_time"),
                      h5::read_scalar<std::int64_t>(root, "base_step")};
  CheckpointIndex index{format_version_of(file), {header, base, read_numbers(file)}, {}};
  const auto checksums = h5::read_array<std::uint64_t>(file, checksums_path);
  std::size_t next = 1;
  for (const Geometry& geom : geometries_of(file, header.geom)) {
    const std::size_t level = index.levels.size();
    std::vector<StoredValues> components;
    for (const std::string& name :
         level == 0 ? header.names : h5::members(h5::open(file, level_path(level)))) {
      require(next < checksums.size(), "its names do not match its checksums");
      components.push_back(read_component(file, level, name, geom));
      components.back().checksum = checksums[next++];
    }
    index.levels.push_back({geom, std::move(components)});
  }
  require(next == checksums.size(), "its names do not match its checksums");
  if (h5::exists(file, particles_path)) index.header.particles = h5::members(h5::open(file, particles_path));
  for (const std::string& name : index.header.particles) {
    const h5::Handle group = h5::open(file, checkpoint_particles_path(name));
    index.particles[name] = read_particle_tree(group, group);
  }
  require(checksum_of(index) == checksums[0], "its description does not match its checksum");
  return index;
}

}  // namespace ashlar::detail
