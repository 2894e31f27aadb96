#include "ashlar/io/particle_file.hpp"

#include <cmath>
#include <numeric>

#include "ashlar/field/staging.hpp"
#include "ashlar/io/header_tree.hpp"
#include "ashlar/io/shared_file.hpp"
#include "ashlar/io/stored_particles.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar {
namespace detail {
namespace {

// An unstructured grid with one cell, which holds all the points.
void add_vtk_points(hid_t file, const StoredParticles& stored) {
  constexpr std::uint8_t poly_vertex = 2;
  const h5::Handle root = h5::group(file, "VTKHDF");
  h5::attribute(root, "Version", std::vector{1, 0});
  h5::attribute(root, "Type", "UnstructuredGrid");
  add_particle_tree(root, h5::group(file, particles_description), stored);
  for (const char* name : {"CellData", "FieldData"}) h5::group(root, name);
  h5::array(root, "NumberOfPoints", {1}, std::vector{stored.count});
  h5::array(root, "NumberOfCells", {1}, std::vector<std::int64_t>{1});
  h5::array(root, "NumberOfConnectivityIds", {1}, std::vector{stored.count});
  h5::array(root, "Offsets", {2}, std::vector<std::int64_t>{0, stored.count});
  h5::array(root, "Types", {1}, std::vector{poly_vertex});
  h5::reserve(root, "Connectivity", H5T_NATIVE_INT64, stored.count);
}

// What yt needs to take the file for Gadget's. The values are the same datasets, under second names.
void add_gadget_links(hid_t file, const FileHeader& header, std::int64_t count) {
  const h5::Handle group = h5::group(file, "Header");
  const std::vector<std::int64_t> counts = {0, count, 0, 0, 0, 0};
  h5::attribute(group, "NumPart_ThisFile", counts);
  h5::attribute(group, "NumPart_Total", counts);
  h5::attribute(group, "MassTable", std::vector<double>{0, 1, 0, 0, 0, 0});
  h5::attribute(group, "NumFilesPerSnapshot", 1);
  h5::attribute(group, "Time", header.time);
  double side = 0;
  for (int axis = 0; axis < 3; ++axis) side = std::max(side, header.geom.hi()[axis] - header.geom.lo()[axis]);
  h5::attribute(group, "BoxSize", side);
  const h5::Handle links = h5::group(file, "PartType1");
  const auto link = [&](const std::string& target, const std::string& name) {
    h5::check(H5Lcreate_hard(file, target.c_str(), links, name.c_str(), H5P_DEFAULT, H5P_DEFAULT),
              "H5Lcreate");
  };
  link("VTKHDF/Points", "Coordinates");
  for (const std::string& name : header.names)
    link("VTKHDF/PointData/" + name, name == "id" ? "ParticleIDs" : name);
}

void write_connectivity(hid_t root, std::int64_t first, std::int64_t count) {
  const h5::Handle data = h5::open(root, "Connectivity");
  std::vector<std::int64_t> points;
  for (std::int64_t at = 0; at < count; at += std::ssize(points)) {
    points.resize(std::min<std::int64_t>(count - at, staged_points));
    std::iota(points.begin(), points.end(), first + at);
    h5::write_run<std::int64_t>(data, first + at, points);
  }
}

}  // namespace
}  // namespace detail

void write_particles(const std::string& path, const ParticleContainer& particles, double time,
                     std::int64_t step, const CheckpointOptions& options) {
  using namespace detail;
  const InPhase phase(Phase::output, "ashlar::write_particles");
  const ParticleStore& store = store_of(particles);
  const StoredParticles stored = describe_particles(store);
  const FileHeader header{store.mesh.geometry(), time, step, stored.names(), options.inputs};
  const auto check = [&] {
    require(std::isfinite(time), "the time is ", time);
    return 32768 + options.inputs.size() + stored.bytes() + sizeof(std::int64_t) * stored.count;
  };
  const auto add_structure = [&](hid_t file) {
    add_header(file, header, {}, /*version=*/2);
    add_vtk_points(file, stored);
    add_gadget_links(file, header, stored.count);
  };
  const auto write = [&](hid_t file) {
    const h5::Handle root = h5::open(file, "VTKHDF");
    write_particle_values(root, store, stored);
    write_connectivity(root, stored.first_of_rank, store.columns.size());
  };
  write_shared_file(store.mesh.comm(), path, {check, add_structure, write});
}

FileHeader read_particles(const std::string& path, ParticleContainer& particles) {
  using namespace detail;
  const InPhase phase(Phase::output, "ashlar::read_particles");
  ParticleStore& store = *Access::data(particles);
  const Comm& comm = store.mesh.comm();
  std::optional<FileHeader> header;
  StoredParticles stored;
  std::uint64_t part = 0;
  const auto add_up = [&](hid_t file) {
    header = header_of(file);
    if (!h5::exists(file, particles_description)) throw InputError("it is not a file of particles");
    const h5::Handle values = h5::open(file, "VTKHDF");
    stored = read_particle_tree(values, h5::open(file, particles_description));
    part = part_of_particle_checksum(values, stored, comm);
  };
  succeed_together(comm, [&] { read_file(path, add_up); });
  if (comm.all_reduce(part, std::plus()) != stored.checksum)
    throw InputError(cat(path, " is damaged: its particles do not match their checksum"));
  load_particles(path, "VTKHDF", particles_description, store);
  return *header;
}

}  // namespace ashlar
