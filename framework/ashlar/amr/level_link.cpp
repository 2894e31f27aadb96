#include "ashlar/amr/level_link.hpp"

#include <algorithm>

namespace ashlar::detail {
namespace {

// A margin may reach ghosts that nothing will use, so it reads out of a checked build's sight.
struct CopyToPatches {
  const LinkPiece* pieces;
  const Array4<double>* boxes;
  Patches patches;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int id) const {
    const LinkPiece piece = pieces[id];
    const Array4<const double> box = boxes[piece.coarse];
    return [from = Array4<const double>(box.data(), box.box(), box.ncomp()), to = patches.of(piece),
            moved = piece.shift](int i, int j, int k) {
      const IntVect cell = IntVect(i, j, k) - moved;
      for (int n = 0; n < to.ncomp(); ++n) to(cell, n) = from(cell, n);
    };
  }
};

int place_among(const std::vector<int>& local_boxes, int box) {
  return static_cast<int>(std::ranges::lower_bound(local_boxes, box) - local_boxes.begin());
}

// This rank's own, and those that may have a region over one of its coarse boxes.
std::vector<int> fine_boxes_of_concern(const LevelPair& levels, const IntVect& reach) {
  std::vector<int> boxes = levels.fine.local_boxes();
  if (std::ssize(boxes) == levels.fine.boxes().size()) return boxes;
  const IntVect period = Periodicity(levels.geom).period() * levels.ratio;
  for (const int coarse : levels.coarse.local_boxes()) {
    for_each_box_meeting(levels.fine.boxes(),
                         refine(grow(levels.coarse.boxes()[coarse], reach), levels.ratio), period,
                         [&](int fine, const IntVect& /*offset*/) { boxes.push_back(fine); });
  }
  std::ranges::sort(boxes);
  boxes.erase(std::unique(boxes.begin(), boxes.end()), boxes.end());
  return boxes;
}

}  // namespace

// Both ends of a message find its pieces in the same order.
LevelLink::LevelLink(const LevelPair& levels, const Rule& rule)
    : comm_(levels.fine.comm()), margin_(rule.margin) {
  const int rank = comm_.rank();
  const IntVect period = Periodicity(levels.geom).period();
  std::map<std::pair<bool, int>, std::vector<LinkPiece>> travelling;  // by the end that is here, and the peer
  std::vector<LinkPiece> local;
  std::vector<Region> regions;
  for (const int fine : fine_boxes_of_concern(levels, rule.reach)) {
    regions.clear();
    rule.add_regions(fine, regions);
    if (regions.empty()) continue;
    const int fine_owner = levels.fine.owners()[fine];
    const int fine_place =
        fine_owner == rank ? place_among(levels.fine.local_boxes(), fine) : LinkPiece::elsewhere;
    const auto add_pieces = [&](int coarse, const IntVect& offset) {
      const int owner = levels.coarse.owners()[coarse];
      if (owner != rank && fine_owner != rank) return;
      const int place =
          owner == rank ? place_among(levels.coarse.local_boxes(), coarse) : LinkPiece::elsewhere;
      const Box box = shift(levels.coarse.boxes()[coarse], offset);
      for (const Region& region : regions) {
        const Box cells = intersect(region.box, box);
        if (cells.empty()) continue;
        (owner == fine_owner ? local : travelling[{owner == rank, owner == rank ? fine_owner : owner}])
            .push_back({cells, offset, fine_place, place, region.id, 0});
      }
    };
    for_each_box_meeting(levels.coarse.boxes(),
                         grow(coarsen(levels.fine.boxes()[fine], levels.ratio), rule.reach), period,
                         add_pieces);
  }
  const auto append = [&](const std::vector<LinkPiece>& more) {
    for (LinkPiece piece : more) {
      piece.start = std::exchange(points_, points_ + grow(piece.cells, margin_).num_points());
      pieces_.push_back(piece);
    }
  };
  for (const auto& [key, pieces] : travelling) {
    append(pieces);
    (key.first ? of_coarse_ : of_fine_).push_back({key.second, std::exchange(travelling_, points_), points_});
  }
  pieces_.reserve(pieces_.size() + local.size());
  append(local);
  on_device_ = {pieces_, "ashlar::level_link"};
}

const WorkTable& LevelLink::table(End end, int side) {
  if (const auto found = tables_.find({end, side}); found != tables_.end()) return found->second;
  std::vector<Region> regions;
  for (int id = 0; id < std::ssize(pieces_); ++id) {
    const LinkPiece& piece = pieces_[id];
    const bool has_fine = piece.fine != LinkPiece::elsewhere;
    const bool is_wanted =
        end == End::coarse ? piece.coarse != LinkPiece::elsewhere : has_fine == (end == End::fine);
    if (is_wanted && (side == all_sides || side == piece.side))
      regions.push_back({end == End::coarse_only ? grow(piece.cells, margin_) : piece.cells, id});
  }
  return tables_[{end, side}] = WorkTable(regions);
}

LevelLink::Values LevelLink::make_values(int ncomp, bool only_travelling) const {
  Buffer<double> buffer((only_travelling ? travelling_ : points_) * ncomp, "ashlar::patches");
  const Patches patches{buffer.data(), margin_, ncomp};
  return {std::move(buffer), patches};
}

// The patches for one peer are contiguous, so they travel as part of one long row.
void LevelLink::send(const Values& values, bool to_coarse) {
  if (travelling_ == 0) return;
  const int ncomp = values.patches.ncomp;
  require(travelling_ * ncomp <= std::numeric_limits<int>::max(),
          "a rank cannot pass over 2^31 values between two levels at once; use more ranks");
  const auto row = [ncomp](std::int64_t first, std::int64_t end) {
    return Box({static_cast<int>(first * ncomp), 0, 0}, {static_cast<int>(end * ncomp - 1), 0, 0});
  };
  auto found = exchanges_.find({ncomp, to_coarse});
  if (found == exchanges_.end()) {
    CopyPlan plan;
    for (const auto& [peer, first, end] : to_coarse ? of_fine_ : of_coarse_)
      plan.sends.push_back({0, 0, row(first, end), 0, peer});
    for (const auto& [peer, first, end] : to_coarse ? of_coarse_ : of_fine_)
      plan.receives.push_back({0, 0, row(first, end), 0, peer});
    const std::vector<int> one_box = {0};
    found = exchanges_.try_emplace({ncomp, to_coarse}, plan, one_box, one_box, Combine::replace, comm_).first;
  }
  const Buffer<Array4<double>> whole({Array4<double>(values.patches.values, row(0, travelling_))},
                                     "ashlar::patches");
  found->second.run(Ends<double>{whole.data(), whole.data(), 0, 0, 1});
}

LevelLink::Fetched LevelLink::fetch(const MultiFab& coarse) {
  Fetched fetched{{}, {storage(coarse).table(), {}}};
  if (travelling_ == 0) return fetched;
  fetched.values = make_values(coarse.ncomp(), /*only_travelling=*/true);
  fetched.view.copies = fetched.values.patches;
  for_each_cell(table(End::coarse_only), CopyToPatches{pieces(), fetched.view.boxes, fetched.view.copies},
                "ashlar::coarse_patches", {});
  send_to_fine(fetched.values);
  return fetched;
}

}  // namespace ashlar::detail
