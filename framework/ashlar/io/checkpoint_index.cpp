#include "ashlar/io/checkpoint_index.hpp"

#include "ashlar/io/checksum.hpp"
#include "ashlar/io/field_writer.hpp"
#include "ashlar/io/header_tree.hpp"

namespace ashlar::detail {
namespace {

constexpr const char* checksums_path = "/checkpoint/checksums";

std::string component_path(const std::string& name) { return "/checkpoint/Level0/" + name; }

std::vector<int> rows_of(const StoredValues& stored, const Geometry& geom) {
  return box_rows({stored.boxes.begin(), stored.boxes.end()}, geom.domain());
}

IndexType centring_with(const IntVect& nodal) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const IndexType type :
         {IndexType::cell(), IndexType::face(axis), IndexType::edge(axis), IndexType::node()}) {
      if (type.nodal() == nodal) return type;
    }
  }
  throw Error(cat(nodal, " is not a centring"));
}

// The order is part of the format.
std::uint64_t checksum_of(const CheckpointIndex& index) {
  const CheckpointHeader& header = index.header;
  const Geometry& geom = header.geom;
  Digest digest;
  const auto add = [&](const auto&... values) { (digest.add(values), ...); };
  const auto add_each = [&](const auto& values) {
    for (const auto value : values) digest.add(value);
  };
  add(format_version, header.step, header.time, header.base.step, header.base.time, header.base.dt);
  for (int axis = 0; axis < 3; ++axis) {
    add(geom.domain().lo()[axis], geom.domain().hi()[axis], geom.lo()[axis], geom.hi()[axis],
        geom.is_periodic(axis));
  }
  add(header.inputs);
  for (std::size_t n = 0; n < header.names.size(); ++n) {
    const StoredValues& stored = index.components[n].stored;
    add(header.names[n], h5::name_of(index.components[n].number_type));
    add_each(h5::list(stored.type.nodal()));
    add(stored.boxes.size());
    add_each(rows_of(stored, geom));
    add_each(stored.starts);
  }
  return digest.sum();
}

CheckpointIndex::Component read_component(hid_t file, const std::string& name, const Geometry& geom) {
  const h5::Handle group = h5::open(file, component_path(name));
  const h5::Handle data = h5::open(group, "values");
  StoredValues stored{
      checkpoint_data_path(name), boxes_from_rows(h5::read_array<int>(group, "boxes"), geom.domain()),
      centring_with(h5::read_triple<IntVect>(group, "nodal")), h5::read_array<std::int64_t>(group, "starts")};
  require(std::ssize(stored.starts) == stored.boxes.size() &&
              static_cast<hsize_t>(stored.num_points()) == h5::num_stored_values(data),
          "the boxes of '", name, "' do not match its values");
  return {h5::number_type(data), std::move(stored)};
}

}  // namespace

std::string checkpoint_data_path(const std::string& name) { return component_path(name) + "/values"; }

CheckpointIndex index_for(const std::vector<NamedField>& fields, const CheckpointHeader& header) {
  CheckpointIndex index{header, {}};
  for (const NamedField& named : fields) {
    const FieldShape& shape = shape_of(named);
    const BoxArray& boxes = shape.layout.boxes();
    std::vector<std::int64_t> starts(boxes.size());
    std::int64_t at = 0;
    for (const int b : stored_order(shape.layout)) {
      starts[b] = std::exchange(at, at + convert(boxes[b], shape.type).num_points());
    }
    const hid_t type = named.visit([]<class T>(const FabArray<T>&) { return h5::type_of<T>(); });
    for (const std::string& name : named.names()) {
      index.components.push_back({type, {checkpoint_data_path(name), boxes, shape.type, starts}});
    }
  }
  return index;
}

void add_checkpoint_tree(hid_t file, const CheckpointIndex& index) {
  const CheckpointHeader& header = index.header;
  const h5::Handle root = h5::group(file, "checkpoint");
  h5::attribute(root, "base_step", header.base.step);
  h5::attribute(root, "base_time", header.base.time);
  h5::attribute(root, "dt", header.base.dt);
  h5::reserve(file, checksums_path, H5T_NATIVE_UINT64, 1 + header.names.size());
  h5::group(root, "Level0");
  for (std::size_t n = 0; n < header.names.size(); ++n) {
    const StoredValues& stored = index.components[n].stored;
    const h5::Handle group = h5::group(file, component_path(header.names[n]));
    h5::attribute(group, "nodal", h5::list(stored.type.nodal()));
    h5::array(group, "boxes", {stored.starts.size(), 6}, rows_of(stored, header.geom));
    h5::array(group, "starts", {stored.starts.size()}, stored.starts);
    h5::reserve(group, "values", index.components[n].number_type, stored.num_points());
  }
}

void write_checksums(hid_t file, const CheckpointIndex& index, std::vector<std::uint64_t> values) {
  values.insert(values.begin(), checksum_of(index));
  h5::write_run<std::uint64_t>(h5::open(file, checksums_path), 0, values);
}

CheckpointIndex read_index(hid_t file) {
  FileHeader header = header_of(file);
  if (h5::exists(file, "VTKHDF")) throw InputError("it is a plotfile, not a checkpoint");
  if (!h5::exists(file, "checkpoint")) throw InputError("it has Ashlar's header, but is not a checkpoint");
  const h5::Handle root = h5::open(file, "checkpoint");
  const TimeBase base{h5::read_scalar<double>(root, "dt"), h5::read_scalar<double>(root, "base_time"),
                      h5::read_scalar<std::int64_t>(root, "base_step")};
  CheckpointIndex index{{std::move(header), base}, {}};
  const auto checksums = h5::read_array<std::uint64_t>(file, checksums_path);
  require(checksums.size() == 1 + index.header.names.size(), "its names do not match its checksums");
  for (const std::string& name : index.header.names) {
    index.components.push_back(read_component(file, name, index.header.geom));
    index.components.back().checksum = checksums[index.components.size()];
  }
  require(checksum_of(index) == checksums[0], "its description does not match its checksum");
  return index;
}

}  // namespace ashlar::detail
