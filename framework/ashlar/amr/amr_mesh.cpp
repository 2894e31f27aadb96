#include "ashlar/amr/amr_mesh.hpp"

#include <algorithm>
#include <numeric>

#include "ashlar/amr/amr_limits.hpp"
#include "ashlar/amr/block_boxes.hpp"
#include "ashlar/amr/tagged_blocks.hpp"
#include "ashlar/mesh/cover.hpp"

namespace ashlar {

using detail::BlockRun;
using detail::BlockSet;
using detail::require;

AmrMesh::AmrMesh(const Geometry& geom, const Layout& layout, AmrOptions options)
    : options_(std::move(options)), geoms_{geom}, layouts_{layout}, blocks_(1) {
  require(
      layout.boxes().bounds() == geom.domain() && layout.boxes().num_cells() == geom.domain().num_points(),
      "AmrMesh: the boxes of level 0 must cover the domain");
  if (const auto fault = detail::first_fault(options_, geom))
    throw InputError(detail::cat("AmrMesh: ", fault->option, ": ", fault->why));
  std::vector<double>& weights = options_.rank_weights;
  if (weights.empty()) weights.assign(layout.comm().size(), 1);
  require(std::ssize(weights) == layout.comm().size() && std::ranges::min(weights) >= 0 &&
              std::ranges::max(weights) > 0,
          "AmrMesh: rank_weights needs a value for each rank, none below 0 and one above");
  while (std::ssize(geoms_) <= options_.max_level) geoms_.push_back(refine(geoms_.back(), ratio()));
}

const Layout& AmrMesh::layout(int level) const {
  require(level >= 0 && level < num_levels(), "AmrMesh: there is no level ", level, "; the finest is ",
          num_levels() - 1);
  return layouts_[level];
}

const Geometry& AmrMesh::geometry(int level) const {
  require(level >= 0 && level <= options_.max_level, "AmrMesh: there is no level ", level, "; max_level is ",
          options_.max_level);
  return geoms_[level];
}

Walls AmrMesh::walls(int level, const Walls& of_level_0) const {
  require(of_level_0.geometry().domain() == geoms_[0].domain(), "AmrMesh: pass the Walls of level 0");
  return detail::on_geometry(of_level_0, geometry(level));
}

std::vector<FieldLevel> AmrMesh::levels(const std::vector<MultiFab>& fields) const {
  detail::require_on_levels(*this, fields, "AmrMesh::levels");
  std::vector<FieldLevel> all;
  all.reserve(fields.size());
  for (int level = 0; level < num_levels(); ++level) all.push_back({fields[level], geoms_[level], level});
  return all;
}

detail::BlockGrid AmrMesh::grid(int level) const {
  return {geoms_[level], 1 + geoms_[0].reach(options_.block - 1)};
}

// Ghosts lie over the level below, and so do the cells that give their slopes.
detail::Nesting AmrMesh::nesting_on(int level) const {
  return {grid(level), ratio(), geoms_[0].reach(1 + detail::ceil_div(options_.nghost, options_.ratio))};
}

Layout AmrMesh::layout_for(int level, const BlockSet& blocks) const {
  detail::BlockSharing sharing{grid(level).size, ratio(), options_.max_grid_size, options_.rank_weights};
  if (options_.cost) sharing.cost = [&](const Box& cells) { return options_.cost(level, cells); };
  auto [boxes, owners] = detail::boxes_for(blocks, sharing);
  return {BoxArray(std::move(boxes)), DistributionMapping(std::move(owners)), layouts_[0].comm()};
}

bool AmrMesh::is_whole_blocks(int level) const {
  return blocks_[level].count() * grid(level).size.product() == layouts_[level].boxes().num_cells();
}

bool AmrMesh::regrid(int base, const Tag& tag, bool only_adds) {
  layout(base);
  const int top = std::min(num_levels(), options_.max_level);
  std::vector<std::vector<BlockRun>> tagged(top + 1);
  for (int level = base; level < top; ++level) {
    auto tags = FabArray<int>::scratch(layouts_[level], 1, 0);
    tags.set(0);
    tag(level, tags);
    tagged[level + 1] = tagged_blocks(tags, geoms_[0].reach(options_.buffer), grid(level + 1), ratio());
    if (only_adds && level + 1 < num_levels())
      std::ranges::copy(blocks_[level + 1].runs(), std::back_inserter(tagged[level + 1]));
  }
  std::vector<BlockSet> wanted(top + 2);
  for (int level = top; level > base; --level) {
    const detail::Nesting nesting = nesting_on(level);
    for (const BlockRun& run : wanted[level + 1].runs()) nesting.add_support(run, tagged[level]);
    wanted[level] = BlockSet(std::move(tagged[level]));
  }

  std::vector<Layout> layouts(layouts_.begin(), layouts_.begin() + base + 1);
  std::vector<BlockSet> blocks(blocks_.begin(), blocks_.begin() + base + 1);
  for (int level = base + 1; level <= top; ++level) {
    BlockSet own = base == 0 ? std::move(wanted[level])
                             : nesting_on(level - 1).nested_part(wanted[level], blocks.back());
    if (own.empty()) break;
    const bool is_kept = level < num_levels() && own == blocks_[level] && is_whole_blocks(level);
    layouts.push_back(is_kept ? layouts_[level] : layout_for(level, own));
    blocks.push_back(std::move(own));
  }
  blocks_ = std::move(blocks);
  return std::exchange(layouts_, layouts) != layouts;
}

// The busiest rank's cost over its share. A block that max_grid_size has cut counts by its cells.
double AmrMesh::imbalance(int level, const Layout& layout) const {
  const IntVect size = grid(level).size;
  const std::vector<double>& weights = options_.rank_weights;
  std::vector<double> times(weights.size());
  double total = 0;
  for (int index = 0; index < layout.boxes().size(); ++index) {
    const Box box = layout.boxes()[index];
    const int rank = layout.owners()[index];
    detail::for_each_point(coarsen(box, size), [&](const IntVect& block) {
      const Box cells = refine(Box(block, block), size);
      const double cost =
          options_.cost(level, cells) * static_cast<double>(intersect(cells, box).num_points());
      times[rank] += cost / weights[rank];
      total += cost;
    });
  }
  return std::ranges::max(times) * std::accumulate(weights.begin(), weights.end(), 0.0) / total;
}

bool AmrMesh::rebalance() {
  if (!options_.cost) return false;
  bool moves = false;
  for (int level = 1; level < num_levels(); ++level) {
    if (!is_whole_blocks(level)) continue;
    const double worthwhile = 0.9 * imbalance(level, layouts_[level]);
    if (worthwhile < 1) continue;
    Layout shared = layout_for(level, blocks_[level]);
    if (imbalance(level, shared) > worthwhile) continue;
    layouts_[level] = std::move(shared);
    moves = true;
  }
  return moves;
}

void AmrMesh::set_cells(int level, const BoxArray& boxes) {
  require(level >= 1, "AmrMesh::set_cells: level 0 keeps its boxes");
  const Geometry& geom = geometry(level);
  const Layout below = layout(level - 1);
  const IntVect period = Periodicity(geoms_[level - 1]).period();
  const IntVect margin = max(nesting_on(level - 1).margin - 1, geom.reach(1));
  const Box within_walls = grow(geoms_[level - 1].domain(), min(period, 1) * margin);
  std::vector<BlockRun> met;
  for (const Box& box : boxes) {
    const Box under = intersect(grow(detail::coarsen_exactly(box, ratio()), margin), within_walls);
    require(geom.domain().contains(box) && detail::uncovered_points(below.boxes(), under, period).empty(),
            "AmrMesh::set_cells: on level ", level, ", ", box, " is not nested: level ", level - 1,
            " must hold ", under);
    grid(level).add_blocks_of(box, met);
  }
  layouts_.erase(layouts_.begin() + level, layouts_.end());
  blocks_.resize(level);
  if (boxes.size() == 0) return;

  const IntVect size = grid(level).size;
  const BlockSet touched(std::move(met));
  if (touched.count() * size.product() == boxes.num_cells()) {
    layouts_.push_back(layout_for(level, touched));
    return blocks_.push_back(touched);
  }
  std::vector<BlockRun> whole;
  for (const BlockRun& run : touched.runs()) {
    detail::for_each_point(run.box(), [&](const IntVect& block) {
      if (detail::uncovered_points(boxes, refine(Box(block, block), size), 0).empty())
        whole.push_back({run.k, run.j, block[0], block[0]});
    });
  }
  layouts_.emplace_back(boxes, DistributionMapping(boxes, options_.rank_weights), below.comm());
  blocks_.emplace_back(std::move(whole));
}

void detail::require_on_levels(const AmrMesh& mesh, const std::vector<MultiFab>& fields, const char* caller,
                               IndexType type) {
  require(std::ssize(fields) == mesh.num_levels(), caller, ": there are ", fields.size(), " field(s) for ",
          mesh.num_levels(), " level(s); call remake_levels after a regrid");
  for (int level = 0; level < mesh.num_levels(); ++level)
    require_on_level(mesh, level, fields[level], caller, type);
}

void detail::require_on_level(const AmrMesh& mesh, int level, const MultiFab& field, const char* caller,
                              IndexType type) {
  require(field.layout() == mesh.layout(level), caller, ": a field is not on the layout of level ", level,
          "; call remake_levels after a regrid");
  require(field.type() == type, caller, ": a field is on ", field.type(), "; it must be on ", type);
}

}  // namespace ashlar
