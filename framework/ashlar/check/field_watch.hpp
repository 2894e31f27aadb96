// A checked build's record of where each of a field's ghosts came from.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "ashlar/check/box_watch.hpp"
#include "ashlar/mesh/copy_plan.hpp"
#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// The references last as long as the field.
struct WatchedField {
  const BoxArray& boxes;
  const std::vector<int>& local_boxes;
  const Comm& comm;
  std::uint64_t layout;  ///< its fingerprint
  std::uint64_t family;  ///< what the layouts that match it share
  IndexType type;
  IntVect nghost;
  int ncomp;
};

/// Time is counted in sweeps: an MFIter loop or a fused launch on the field's layout. A ghost is stale from
/// the sweep after the one that changed its source. A rank on a GPU watches nothing, but answers the others'
/// audits. In other builds every call returns at once.
class FieldWatch {
 public:
  explicit FieldWatch(const WatchedField& field);
  ~FieldWatch();
  FieldWatch(const FieldWatch&) = delete;
  FieldWatch& operator=(const FieldWatch&) = delete;

  /// For each local box in turn.
  BoxWatch* add_box(void* first, int value_bytes, bool integral);

  /// For the fields on `layout`, and on all of `family`, since a loop may take a view of any of those.
  static void begin_sweep(const Comm& comm, std::uint64_t layout, std::optional<std::uint64_t> family = {});

  /// All ghosts are unfilled, or all hold values that depend on no other point.
  void forget_ghosts();
  void note_ghosts_written();

  /// `plan` has filled ghosts from this field, or has written some from another.
  void note_exchange(const CopyPlan& plan, int first_comp, int ncomp);
  void note_copy(const CopyPlan& plan, int first_comp, int ncomp);

  /// A wall has filled each of `ghosts` from the point `source_of(ghost)` of the same box.
  void note_wall(int local, int comp, const Box& ghosts,
                 const std::function<IntVect(const IntVect&)>& source_of);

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

  WatchedField field_;
  bool watching_;
  int sweep_ = 0;
  std::int64_t fills_ = 0;  // that the links have come from
  std::deque<BoxWatch> boxes_;
  std::map<std::pair<int, int>, Link> links_;  // by component and rank
};

}  // namespace ashlar::detail
