#include "ashlar/io/field_reader.hpp"

#include <map>

#include "ashlar/field/staging.hpp"
#include "ashlar/io/header_tree.hpp"
#include "ashlar/mesh/cover.hpp"

namespace ashlar::detail {
namespace {

// The local boxes that each stored box serves. The lowest stored box comes last, and so owns what it shares.
using Readers = std::map<int, std::vector<int>, std::greater<>>;

Readers readers_of(const StoredValues& stored, const FieldShape& field) {
  const bool same_boxes = stored.boxes == field.layout.boxes();
  Readers readers;
  for (int local = 0; local < field.num_local(); ++local) {
    const std::vector<int> sources = same_boxes ? std::vector{field.layout.local_boxes()[local]}
                                                : stored.boxes.intersecting(field.validbox(local));
    for (const int b : sources) readers[b].push_back(local);
  }
  return readers;
}

// The whole rows of `box` that span what the `locals` need of it.
Box rows_needed(const Box& box, const std::vector<int>& locals, const FieldShape& field) {
  IntVect lo = box.hi();
  IntVect hi = box.lo();
  for (const int local : locals) {
    lo = min(lo, field.validbox(local).lo());
    hi = max(hi, field.validbox(local).hi());
  }
  return slice(slice(box, 1, lo[1], hi[1]), 2, lo[2], hi[2]);
}

const StoredValues& find_component(const StoredLevel& level, const std::string& name) {
  std::string others;
  for (const StoredValues& stored : level.components) {
    if (stored.name == name) return stored;
    others += cat(others.empty() ? "'" : ", '", stored.name, "'");
  }
  throw InputError(cat("it has no component '", name, "', only ", others));
}

template <class T>
void require_readable(const StoredValues& stored, const Storage<T>& field) {
  const auto mismatch = [&](const auto& in_file, const auto& here) {
    return InputError(cat("'", stored.name, "' is ", in_file, " in the file and ", here, " here"));
  };
  if (stored.number_type != h5::type_of<T>())
    throw mismatch(h5::name_of(stored.number_type), h5::name_of(h5::type_of<T>()));
  if (stored.type != field.type) throw mismatch(cat("on ", stored.type), cat("on ", field.type));
  for (const int own : field.layout.local_boxes()) {
    const Box cells = field.layout.boxes()[own];
    if (const std::int64_t missing = complement(stored.boxes, cells).num_cells(); missing > 0)
      throw InputError(cat("it has no '", stored.name, "' for ", missing, " of the ", cells));
  }
}

template <class T>
void read_values(hid_t file, const StoredValues& stored, const Storage<T>& field, int comp) {
  const h5::Handle data = h5::open(file, stored.dataset);
  const Buffer<T> staging(staged_points, "ashlar::read_staging", Memory::pinned);
  for (const auto& [b, locals] : readers_of(stored, field)) {
    const Box box = convert(stored.boxes[b], stored.type);
    const hsize_t row = box.size()[0];
    const hsize_t plane = row * box.size()[1];
    for (const Box& piece : split_by_points(rows_needed(box, locals, field), staged_points)) {
      const IntVect offset = piece.lo() - box.lo();
      const hsize_t planes = piece.size()[2];
      h5::read_runs(data,
                    {.first = stored.starts[b] + offset[2] * plane + offset[1] * row + offset[0],
                     .length = piece.num_points() / planes,
                     .count = planes,
                     .stride = plane},
                    h5::type_of(staging.data()), staging.data());
      StagedBatch batch;
      for (const int local : locals) batch.push_back({piece, local, 0});
      copy_staged(Towards::field, batch, staging.data(), field, comp);
    }
  }
}

// Calls `visit(stored, field, comp)` for each component of `fields`, with its match in the file.
template <class Visit>
void for_each_match(const StoredLevel& level, const std::vector<NamedField>& fields, const Visit& visit) {
  for (const NamedField& named : fields) {
    for (int comp = 0; comp < shape_of(named).ncomp; ++comp) {
      const StoredValues& stored = find_component(level, named.names().at(comp));
      named.visit([&](const auto& field) { visit(stored, storage(field), comp); });
    }
  }
}

void require_readable(const StoredLevels& stored, const std::vector<LevelFields>& levels) {
  if (levels.size() > stored.size())
    throw InputError(cat("it has ", stored.size(), " level(s), and ", levels.size(), " are to be read"));
  for (std::size_t level = 0; level < levels.size(); ++level) {
    try {
      require_same_grid(stored[level].geom, levels[level].geom);
      for_each_match(
          stored[level], levels[level].fields,
          [](const StoredValues& values, const auto& field, int) { require_readable(values, field); });
    } catch (const InputError& error) {
      if (level == 0) throw;
      throw InputError(cat("on level ", level, ", ", error.what()));
    }
  }
}

}  // namespace

void require_same_grid(const Geometry& saved, const Geometry& geom) {
  const auto compare = [&](const std::string& what, const auto& property) {
    if (property(saved) == property(geom)) return;
    throw InputError(cat("it is for another grid: ", what, " is ", property(saved), " in the file and ",
                         property(geom), " here"));
  };
  compare("n_cell", [](const Geometry& g) { return g.domain().size(); });
  compare("the lowest index", [](const Geometry& g) { return g.domain().lo(); });
  compare("lo", [](const Geometry& g) { return g.lo(); });
  compare("hi", [](const Geometry& g) { return g.hi(); });
  for (int axis = 0; axis < 3; ++axis) {
    compare(cat("the boundary in ", axis_name(axis)), [axis](const Geometry& g) {
      return std::string(g.is_periodic(axis) ? "periodic" : "not periodic");
    });
  }
}

void read_fields(const std::string& path, const std::vector<LevelFields>& levels,
                 const std::function<StoredLevels(hid_t file)>& describe) {
  StoredLevels stored;
  const auto check = [&](hid_t file) {
    stored = describe(file);
    require_readable(stored, levels);
  };
  const auto read = [&](hid_t file) {
    for (std::size_t level = 0; level < levels.size(); ++level) {
      for_each_match(stored[level], levels[level].fields,
                     [&](const auto&... match) { read_values(file, match...); });
    }
  };
  // Neither communicates, so a rank that fails can wait for the others however long they take.
  succeed_together(comm_of(levels, path), [&] { read_file(path, check); });
  succeed_together(comm_of(levels, path), [&] { read_file(path, read); });
}

}  // namespace ashlar::detail
