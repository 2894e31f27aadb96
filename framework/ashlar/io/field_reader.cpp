#include "ashlar/io/field_reader.hpp"

#include <algorithm>
#include <map>

#include "ashlar/field/staging.hpp"
#include "ashlar/kernel/parallel_for.hpp"

namespace ashlar::detail {
namespace {

template <class T>
struct Unstage {
  Array4<T> field;
  Array4<const T> staged;
  int comp;
  KOKKOS_FUNCTION void operator()(int i, int j, int k) const { field(i, j, k, comp) = staged(i, j, k); }
};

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

}  // namespace

std::int64_t StoredValues::num_points() const {
  std::int64_t points = 0;
  for (const Box& box : boxes) points += convert(box, type).num_points();
  return points;
}

void require_same_grid(const FileHeader& header, const Geometry& geom) {
  const auto compare = [&](const std::string& what, const auto& property) {
    if (property(header.geom) == property(geom)) return;
    throw InputError(cat("it is for another grid: ", what, " is ", property(header.geom), " in the file and ",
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

std::size_t find_component(const FileHeader& header, const std::string& name) {
  const auto found = std::find(header.names.begin(), header.names.end(), name);
  if (found != header.names.end()) return found - header.names.begin();
  std::string others;
  for (const std::string& other : header.names) others += cat(others.empty() ? "'" : ", '", other, "'");
  throw InputError(cat("it has no component '", name, "', only ", others));
}

void require_readable(const StoredValues& stored, const FieldShape& field, const std::string& name) {
  if (stored.type != field.type) {
    throw InputError(cat("'", name, "' is on ", stored.type, " in the file and on ", field.type, " here"));
  }
  for (const int own : field.layout.local_boxes()) {
    const Box cells = field.layout.boxes()[own];
    std::int64_t missing = cells.num_points();
    for (const int b : stored.boxes.intersecting(cells))
      missing -= intersect(cells, stored.boxes[b]).num_points();
    if (missing > 0) throw InputError(cat("it has no '", name, "' for ", missing, " of the ", cells));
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
      for (const int local : locals) {
        ParallelFor(intersect(piece, field.validbox(local)),
                    Unstage<T>{field.array(local), {staging.data(), piece, 1}, comp}, "ashlar::read");
      }
      synchronize();
    }
  }
}

template void read_values(hid_t, const StoredValues&, const Storage<double>&, int);
template void read_values(hid_t, const StoredValues&, const Storage<float>&, int);
template void read_values(hid_t, const StoredValues&, const Storage<int>&, int);

}  // namespace ashlar::detail
