#include "ashlar/io/plot_checksum.hpp"

#include "ashlar/field/staging.hpp"
#include "ashlar/io/checksum.hpp"
#include "ashlar/io/header_tree.hpp"
#include "ashlar/io/plot_skeleton.hpp"
#include "ashlar/io/plot_staggered.hpp"
#include "ashlar/io/stored_particles.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {
namespace {

// Each value counts at its cell's place in the domain, after `first`, so the boxes do not matter.
std::uint64_t checksum_by_cell(hid_t file, const StoredValues& stored, const Box& domain, std::uint64_t first,
                               const Comm& comm) {
  const h5::Handle data = h5::open(file, stored.dataset);
  std::vector<double> values;
  std::uint64_t sum = 0;
  std::int64_t pieces = 0;
  hsize_t at = 0;
  for (const Box& box : stored.boxes) {
    for (const Box& piece : split_by_points(box, staged_points)) {
      const hsize_t start = std::exchange(at, at + piece.num_points());
      if (pieces++ % comm.size() != comm.rank()) continue;
      values.resize(piece.num_points());
      h5::read_runs(data, {.first = start, .length = values.size()}, h5::type_of<double>(), values.data());
      std::span<const double> rest(values);
      for (int k = piece.lo()[2]; k <= piece.hi()[2]; ++k) {
        for (int j = piece.lo()[1]; j <= piece.hi()[1]; ++j, rest = rest.subspan(piece.size()[0]))
          sum += checksum(rest.first(piece.size()[0]), first + place_in(domain, {piece.lo()[0], j, k}));
      }
    }
  }
  return sum;
}

// This rank's part of the whole file's.
std::uint64_t part_of_checksum(hid_t file, const Comm& comm) {
  const FileHeader header = header_of(file);
  Digest digest;
  std::uint64_t sum = 0;
  std::uint64_t first = 0;
  const auto add_values = [&](const StoredValues& stored, const Box& domain) {
    digest.add(stored.name);
    sum += checksum_by_cell(file, stored, domain, first, comm);
    first += domain.num_points();
  };
  if (h5::exists(file, particles_description)) {
    const h5::Handle values = h5::open(file, "VTKHDF");
    digest.add(cat(header.step, ' ', header.time));
    sum = part_of_particle_checksum(values, read_particle_tree(values, h5::open(file, particles_description)),
                                    comm);
    return comm.rank() == 0 ? sum + digest.sum() : sum;
  }
  const StoredLevels levels = plotted_levels(file, header);
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const auto& [geom, components] = levels[level];
    digest.add(
        cat(geom.domain(), geom.lo(), geom.hi(), Periodicity(geom).period(), header.step, ' ', header.time));
    for (const StoredValues& stored : components) {
      add_values(stored, geom.domain());
      if (const auto unaveraged = staggered_values(file, level, stored.name, geom.domain()))
        add_values(*unaveraged, indices_of(geom.domain(), IndexType::node()));
    }
  }
  return comm.rank() == 0 ? sum + digest.sum() : sum;
}

}  // namespace

std::optional<std::uint64_t> plot_checksum(const std::string& path, const Comm& comm) {
  const InPhase phase(Phase::output, "ashlar::compare_plotfiles");
  std::uint64_t part = 0;
  const auto read = [&] { read_file(path, [&](hid_t file) { part = part_of_checksum(file, comm); }); };
  if (first_failure(comm, attempt(read)).status != 0) return std::nullopt;
  return comm.all_reduce(part, std::plus());
}

}  // namespace ashlar::detail
