// A checked build's record of where each of a field's ghosts came from.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "ashlar/check/box_watch.hpp"
#include "ashlar/exchange/copy_plan.hpp"
#include "ashlar/field/layout.hpp"
#include "ashlar/walls/wall_segment.hpp"

namespace ashlar::detail {

struct FieldShape;

/// Time is counted in sweeps: an MFIter loop or a fused launch on the field's layout. A ghost is stale from
/// the sweep after the one that changed its source. A rank on a GPU watches nothing, but answers the others'
/// audits.
class FieldWatch {
 public:
  explicit FieldWatch(const FieldShape& shape);
  ~FieldWatch();
  FieldWatch(const FieldWatch&) = delete;
  FieldWatch& operator=(const FieldWatch&) = delete;

  /// For each local box in turn.
  BoxWatch* add_box(void* first, int value_bytes, bool integral);

  static void begin_sweep(const Layout& layout);

  void forget_ghosts();
  void note_exchange(const CopyPlan& plan, int first_comp, int ncomp);
  void note_wall(int local, int comp, const Box& ghosts, const WallSegment& wall);

  /// Asks other ranks when the sources of ghosts changed, and throws if one was read later. Collective.
  void audit();

 private:
  static constexpr int never = INT32_MAX;

  struct Point {
    BoxWatch* box;
    IntVect index;
    std::uint64_t bits = 0;
  };

  // The points that one component's last fill passed to and from one rank, in the order that both agree on.
  struct Link {
    std::vector<Point> sent;
    std::vector<int> changed_in;  // a sweep for each point sent
    std::vector<Point> received;
    int filled_in = 0;
  };

  BoxWatch& box_of(int index);
  void find_changes();
  void drop_unmatched_links();
  std::string judge(const Link& link, int comp, const std::vector<int>& answer) const;

  const FieldShape& shape_;
  bool watching_;
  int sweep_ = 0;
  std::int64_t fills_ = 0;  // that the links have come from
  std::deque<BoxWatch> boxes_;
  std::map<std::pair<int, int>, Link> links_;  // by component and rank
};

}  // namespace ashlar::detail
