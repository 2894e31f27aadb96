#include "ashlar/driver/defined_files.hpp"

#include <filesystem>
#include <sstream>

#include "ashlar/driver/grid_inputs.hpp"
#include "ashlar/inputs/definitions.hpp"
#include "ashlar/inputs/idle_overrides.hpp"
#include "ashlar/io/checksum.hpp"
#include "ashlar/io/read_array.hpp"

namespace ashlar::detail {
namespace {

// Each rank visits a share of the blocks, with their values.
void read_whole(const DomainArray& array, const Comm& comm,
                const std::function<void(const Box&, const double*)>& visit) {
  succeed_together(comm, [&] {
    const std::vector<Box> blocks = split_by_size(array.elements(), array.block_size());
    std::vector<double> values(blocks[0].num_points());
    for (std::size_t n = comm.rank(); n < blocks.size(); n += comm.size()) {
      array.read(blocks[n], values.data());
      visit(blocks[n], values.data());
    }
  });
  array.note_read_whole();
}

// It depends on the shape and the values, and not on how they are stored or on the ranks.
std::uint64_t checksum_of(const DomainArray& array, const Comm& comm) {
  const Box all = array.elements();
  std::uint64_t sum = 0;
  read_whole(array, comm, [&](const Box& block, const double* values) {
    for_each_point(slice(block, 0, block.lo()[0], block.lo()[0]), [&](const IntVect& start) {
      sum += checksum(std::span<const double>(values + place_in(block, start), block.size()[0]),
                      place_in(all, start));
    });
  });
  Digest digest;
  for (int axis = 0; axis < 3; ++axis) digest.add(all.size()[axis]);
  return digest.sum() + comm.all_reduce(sum, std::plus());
}

}  // namespace

std::string path_of_defined_file(const Inputs& inputs, const std::string& file) {
  return std::filesystem::path(Access::data(inputs).file_name).parent_path() / file;
}

Inputs with_definitions(Inputs inputs, const Comm& comm) {
  succeed_together(comm, [&] {
    Definitions::add_to(inputs, [&](const std::string& file, const std::string& dataset) {
      return open_array(path_of_defined_file(inputs, file), dataset);
    });
  });
  for (const Definitions::FromFile& defined : Definitions::of(inputs).from_files()) {
    if (!defined.array) continue;
    const Geometry geom = read_geometry(inputs, /*periodic=*/{});
    defined.array->lay_over(geom);
    if (const std::string warning = defined.array->transposition_warning(geom.domain().size());
        !warning.empty())
      warn(comm, warning);
  }
  for (const std::string& warning : idle_overrides(inputs)) warn(comm, warning);
  return inputs;
}

std::string describe_arrays(const Inputs& inputs) {
  std::string shapes;
  for (const Definitions::FromFile& defined : Definitions::of(inputs).from_files()) {
    if (defined.array) shapes += cat(' ', defined.name, '=', defined.array->stored_shape());
  }
  return shapes.empty() ? "" : "arrays:" + shapes;
}

void require_finite_arrays(const Inputs& inputs, const Comm& comm) {
  for (const Definitions::FromFile& defined : Definitions::of(inputs).from_files()) {
    // A field may be on some of the ranks, and then only those know what it has read.
    if (defined.array && comm.all_reduce(defined.array->needs_checking(), std::logical_or()))
      read_whole(*defined.array, comm, [](const Box&, const double*) {});
  }
}

std::string checksums_of_files(const Inputs& inputs, const Comm& comm) {
  std::string lines;
  for (const auto& [name, file, array, table] : Definitions::of(inputs).from_files())
    lines += cat(name, ' ', array ? checksum_of(*array, comm) : checksum(std::span(*table), 0), '\n');
  return lines;
}

std::set<std::string> changed_files(const std::string& old_checksums, const std::string& checksums) {
  std::map<std::string, std::string> seen;
  std::set<std::string> changed;
  std::istringstream words(old_checksums + checksums);
  for (std::string name, sum; words >> name >> sum;) {
    if (seen.try_emplace(name, sum).first->second != sum) changed.insert(name);
  }
  return changed;
}

}  // namespace ashlar::detail
