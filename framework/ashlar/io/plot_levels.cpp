#include "ashlar/io/plot_levels.hpp"

#include <algorithm>

#include "ashlar/field/staging.hpp"
#include "ashlar/io/plot_skeleton.hpp"
#include "ashlar/mesh/cover.hpp"

namespace ashlar::detail {
namespace {

const BoxArray& plotted_boxes(const LevelFields& level) { return shape_of(level.fields[0]).layout.boxes(); }

// The marks of one piece of a box, in memory order.
void mark_covered(std::uint8_t* marks, const Box& piece, const BoxArray& finer, const IntVect& ratio) {
  constexpr std::uint8_t refined_and_hidden = 8 + 32;  // vtkDataSetAttributes::CellGhostTypes
  for (const int b : finer.intersecting(refine(piece, ratio))) {
    for_each_point(intersect(coarsen(finer[b], ratio), piece),
                   [&](const IntVect& cell) { marks[place_in(piece, cell)] = refined_and_hidden; });
  }
}

}  // namespace

void require_plottable(const std::vector<LevelFields>& levels) {
  for (const LevelFields& level : levels) {
    for (const NamedField& field : level.fields) {
      require(shape_of(field).layout == shape_of(level.fields[0]).layout, "field ",
              &field - level.fields.data(), " is on another layout than field 0: a plot cannot hold both '",
              field.names()[0], "' and '", level.fields[0].names()[0], "'");
    }
  }
  if (levels.size() == 1) return;
  const Geometry& coarsest = levels[0].geom;
  const std::vector<std::string> names = names_of(levels[0].fields);
  require(std::count(names.begin(), names.end(), covered_name) == 0, "'", covered_name,
          "' cannot name a component of several levels: ParaView takes it for the covered cells");
  require(!coarsest.is_flat(0),
          "ParaView cannot read several levels that are flat along x; flatten z instead");
  const int factor = ratio_between(coarsest, levels[1].geom)[0];
  for (std::size_t level = 1; level < levels.size(); ++level) {
    const IntVect ratio = ratio_between(levels[level - 1].geom, levels[level].geom);
    require((factor == 2 || factor == 4) && ratio == 1 + coarsest.reach(factor - 1), "level ", level,
            " is refined by ", ratio,
            ", and all levels need one ratio, 2 or 4, on just the axes that are not flat");
    require(names_of(levels[level].fields) == names, "level ", level, " has other names than level 0");
    for (const Box& box : plotted_boxes(levels[level])) {
      const Box under = coarsen(box, ratio);
      require(refine(under, ratio) == box && complement(plotted_boxes(levels[level - 1]), under).size() == 0,
              "on level ", level, ", ", box, " does not lie on whole cells of level ", level - 1);
    }
  }
}

void write_covered(hid_t file, const StoredLevels& stored, std::size_t level, const FieldShape& field) {
  const h5::Handle data = h5::open(file, plot_data_path(level, covered_name));
  hsize_t at = stored[level].components[0].start_of_rank(field.layout);
  for (const StagedBatch& batch : staging_batches(field, IndexType::cell())) {
    std::vector<std::uint8_t> marks(batch.back().end());
    if (level + 1 < stored.size()) {
      const StoredLevel& finer = stored[level + 1];
      const IntVect ratio = ratio_between(stored[level].geom, finer.geom);
      for (const StagedPiece& piece : batch)
        mark_covered(marks.data() + piece.start, piece.box, finer.components[0].boxes, ratio);
    }
    h5::write_run<std::uint8_t>(data, at, marks);
    at += marks.size();
  }
}

}  // namespace ashlar::detail
