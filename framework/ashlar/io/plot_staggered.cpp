#include "ashlar/io/plot_staggered.hpp"

#include <algorithm>

#include "ashlar/field/staging.hpp"
#include "ashlar/io/field_writer.hpp"
#include "ashlar/io/header_tree.hpp"
#include "ashlar/io/plot_skeleton.hpp"
#include "ashlar/mesh/cover.hpp"

namespace ashlar::detail {
namespace {

constexpr const char* staggered_root = "staggered_boxes";

std::string staggered_group(std::size_t level, const std::string& name) {
  return cat('/', staggered_root, '/', level_name(level), '/', name);
}

h5::Handle open_or_add_group(hid_t parent, const std::string& name) {
  return h5::exists(parent, name) ? h5::open(parent, name) : h5::group(parent, name);
}

void add_centring(hid_t object, IndexType type) {
  h5::attribute(object, "centring", cat(type));
  h5::attribute(object, "nodal", h5::list(type.nodal()));
}

template <class T>
void write_owned(hid_t file, const Storage<T>& field, int comp, const StoredValues& stored,
                 const std::vector<std::pair<int, int>>& mine) {
  if (mine.empty()) return;
  const h5::Handle data = h5::open(file, stored.dataset);
  const Buffer<T> staging(staged_points, "ashlar::write_staging", Memory::pinned);
  hsize_t at = stored.starts[mine[0].second];
  StagedBatch batch;
  const auto flush = [&] {
    copy_staged(Towards::buffer, batch, staging.data(), field, comp);
    h5::write_run(data, at, std::span<const T>(staging.data(), batch.back().end()));
    at += batch.back().end();
    batch.clear();
  };
  for (const auto& [local, b] : mine) {
    const Box points(stored.boxes[b].lo(), stored.boxes[b].hi(), field.type);
    for (const Box& piece : split_by_points(points, staged_points)) {
      if (!batch.empty() && batch.back().end() + piece.num_points() > staged_points) flush();
      batch.push_back({piece, local, batch.empty() ? 0 : batch.back().end()});
    }
  }
  flush();
}

}  // namespace

StaggeredValues::StaggeredValues(const std::vector<LevelFields>& levels,
                                 const std::vector<std::string>& names) {
  for (std::size_t level = 0; level < levels.size(); ++level) {
    for (const NamedField& field : levels[level].fields) {
      const FieldShape& shape = shape_of(field);
      if (shape.type == IndexType::cell()) continue;
      std::vector<Box> pieces;
      std::vector<std::pair<int, int>> mine;
      int local = 0;
      for (const int b : boxes_by_rank(shape.layout)) {
        const bool is_local = shape.layout.owners()[b] == shape.layout.comm().rank();
        for (const Box& piece : owned_points(shape.layout.boxes(), b, shape.type, /*period=*/0)) {
          if (is_local) mine.emplace_back(local, static_cast<int>(pieces.size()));
          pieces.emplace_back(piece.lo(), piece.hi());
        }
        if (is_local) ++local;
      }
      const BoxArray boxes(std::move(pieces));
      for (int comp = 0; comp < shape.ncomp; ++comp) {
        const std::string& name = field.names()[comp];
        if (std::ranges::count(names, name) == 0) continue;
        components_.push_back({field, comp, level, levels[level].geom.domain(),
                               packed_doubles(name, staggered_group(level, name) + "/values", boxes), mine});
      }
    }
  }
}

std::uintmax_t StaggeredValues::bytes() const {
  std::uintmax_t total = 0;
  for (const Component& component : components_)
    total += 4096 + sizeof(double) * component.stored.num_points() + 184 * component.stored.starts.size();
  return total;
}

void StaggeredValues::add_structure(hid_t file, bool views) const {
  for (const auto& [field, comp, level, domain, stored, mine] : components_) {
    const IndexType type = shape_of(field).type;
    const h5::Handle group =
        h5::group(open_or_add_group(open_or_add_group(file, staggered_root), level_name(level)), stored.name);
    add_centring(group, type);
    const std::vector<Box> boxes(stored.boxes.begin(), stored.boxes.end());
    h5::array(group, "boxes", {boxes.size(), 6}, box_rows(boxes, domain));
    h5::reserve(file, stored.dataset, stored.number_type, stored.num_points());
    if (views && level == 0)
      add_centring(add_view(open_or_add_group(file, "staggered"), stored, indices_of(domain, type)), type);
  }
}

void StaggeredValues::write(hid_t file) const {
  for (const Component& component : components_) {
    component.field.visit([&](const auto& field) {
      write_owned(file, storage(field), component.comp, component.stored, component.mine);
    });
  }
}

std::optional<StoredValues> staggered_values(hid_t file, std::size_t level, const std::string& name,
                                             const Box& domain) {
  const std::string group = staggered_group(level, name);
  if (!h5::exists(file, staggered_root) || !h5::exists(h5::open(file, staggered_root), level_name(level)) ||
      !h5::exists(file, group)) {
    return std::nullopt;
  }
  const std::vector<int> rows = h5::read_array<int>(file, group + "/boxes");
  return packed_doubles(name, group + "/values",
                        boxes_from_rows(rows, indices_of(domain, IndexType::node())));
}

}  // namespace ashlar::detail
