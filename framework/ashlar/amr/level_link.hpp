// Pairs regions in or round a level's boxes with the coarse boxes under them, wherever those are.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>

#include "ashlar/exchange/exchange.hpp"
#include "ashlar/field/fab_array.hpp"
#include "ashlar/kernel/work_table.hpp"

namespace ashlar::detail {

/// Coarse cells that lie in one coarse box, and belong with one fine box.
struct LinkPiece {
  static constexpr int elsewhere = -1;

  Box cells;      ///< where the fine box sees them
  IntVect shift;  ///< the coarse box holds cell c at c - shift
  int fine;       ///< places among the local boxes, or `elsewhere`
  int coarse;
  int side;            ///< what the maker of the link called the region
  std::int64_t start;  ///< of its patch
};

/// A kernel's view of a buffer that has a patch of values for each piece.
struct Patches {
  double* values = nullptr;
  IntVect margin;
  int ncomp = 0;

  /// In the coarse box's indices.
  KOKKOS_FORCEINLINE_FUNCTION Array4<double> of(const LinkPiece& piece) const {
    return {values + piece.start * ncomp, grow(shift(piece.cells, -piece.shift), margin), ncomp};
  }
};

/// A coarse field as the fine end sees it: in place if the box is on this rank, and otherwise as a copy.
struct CoarseView {
  const Array4<double>* boxes = nullptr;
  Patches copies;

  KOKKOS_FORCEINLINE_FUNCTION Array4<const double> of(const LinkPiece& piece) const {
    return piece.coarse == LinkPiece::elsewhere ? copies.of(piece) : boxes[piece.coarse];
  }
};

/// Two levels. The geometry is the coarse one's.
struct LevelPair {
  const Layout& coarse;
  const Layout& fine;
  const Geometry& geom;
  IntVect ratio;
};

/// It is made with no communication. Kernels work on its pieces at either end, and only the pieces whose ends
/// are on different ranks need messages.
class LevelLink {
 public:
  /// The pieces that have their fine end here, their coarse end here, or only their coarse end.
  enum class End : std::uint8_t { fine, coarse, coarse_only };
  static constexpr int all_sides = 6;

  struct Rule {
    /// Appends a fine box's regions, in coarse cells, each with its side as the id.
    std::function<void(int fine_box, std::vector<Region>&)> add_regions;
    IntVect reach;   ///< how far they can lie from the box
    IntVect margin;  ///< the layers of neighbours that a patch holds too
  };

  LevelLink(const LevelPair& levels, const Rule& rule);

  /// In device memory. A table's ids are places in this list.
  const LinkPiece* pieces() const { return on_device_.data(); }
  const WorkTable& table(End end, int side = all_sides);

  struct Values {
    Buffer<double> buffer;
    Patches patches;
  };

  /// Undefined values for all the pieces, or only for those that travel.
  Values make_values(int ncomp, bool only_travelling) const;

  /// Moves the patches of the pieces that travel. Collective.
  void send_to_coarse(const Values& values) { send(values, /*to_coarse=*/true); }
  void send_to_fine(const Values& values) { send(values, /*to_coarse=*/false); }

  struct Fetched {
    Values values;
    CoarseView view;
  };

  /// Brings a coarse field within the fine end's reach. The margin comes from its ghosts. Collective.
  Fetched fetch(const MultiFab& coarse);

 private:
  struct Stretch {
    int peer;
    std::int64_t first, end;
  };

  void send(const Values& values, bool to_coarse);

  Comm comm_;
  IntVect margin_;
  std::vector<LinkPiece> pieces_;
  Buffer<LinkPiece> on_device_;
  std::vector<Stretch> of_fine_, of_coarse_;  // the patches that travel, by the end that is here
  std::int64_t travelling_ = 0;               // their points, which come first
  std::int64_t points_ = 0;
  std::map<std::pair<End, int>, WorkTable> tables_;
  std::map<std::pair<int, bool>, Exchange> exchanges_;
};

/// A piece's side is 2 axis, or 2 axis + 1 if its cells are beyond the fine box's high end.
KOKKOS_INLINE_FUNCTION constexpr int axis_of_side(int side) { return side / 2; }
KOKKOS_INLINE_FUNCTION constexpr int outward_of_side(int side) { return side % 2 == 0 ? -1 : 1; }

}  // namespace ashlar::detail
