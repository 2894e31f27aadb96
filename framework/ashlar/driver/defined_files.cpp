#include "ashlar/driver/defined_files.hpp"

#include <filesystem>
#include <sstream>

#include "ashlar/driver/grid_inputs.hpp"
#include "ashlar/inputs/definitions.hpp"
#include "ashlar/io/checksum.hpp"
#include "ashlar/io/read_array.hpp"

namespace ashlar::detail {
namespace {

// It depends on the shape and the values, and not on how they are stored or on the ranks.
std::uint64_t checksum_of(const DomainArray& array, const Comm& comm) {
  const Box all = array.elements();
  std::uint64_t sum = 0;
  succeed_together(comm, [&] {
    const std::vector<Box> blocks = split_by_size(all, array.block_size());
    std::vector<double> values(blocks[0].num_points());
    for (std::size_t n = comm.rank(); n < blocks.size(); n += comm.size()) {
      const Box& block = blocks[n];
      array.read(block, values.data());
      for_each_point(slice(block, 0, block.lo()[0], block.lo()[0]), [&](const IntVect& start) {
        sum += checksum(std::span<const double>(&values[place_in(block, start)], block.size()[0]),
                        place_in(all, start));
      });
    }
  });
  Digest digest;
  for (int axis = 0; axis < 3; ++axis) digest.add(all.size()[axis]);
  return digest.sum() + comm.all_reduce(sum, std::plus());
}

}  // namespace

Inputs with_definitions(Inputs inputs, const Comm& comm) {
  const std::filesystem::path folder = std::filesystem::path(Access::data(inputs).file_name).parent_path();
  succeed_together(comm, [&] {
    Definitions::add_to(inputs, [&](const std::string& file, const std::string& dataset) {
      return open_array(folder / file, dataset);
    });
  });
  for (const Definitions::FromFile& defined : Definitions::of(inputs).from_files()) {
    if (defined.array) defined.array->lay_over(read_geometry(inputs, /*periodic=*/{}));
  }
  return inputs;
}

std::string checksums_of_files(const Inputs& inputs, const Comm& comm) {
  std::string lines;
  for (const auto& [name, array, table] : Definitions::of(inputs).from_files())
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
