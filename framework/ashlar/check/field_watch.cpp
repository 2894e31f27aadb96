#include "ashlar/check/field_watch.hpp"

#include <algorithm>

#include "ashlar/check/access_check.hpp"
#include "ashlar/core/error.hpp"

namespace ashlar::detail {
namespace {

// It is never destroyed, since a static field may go after it.
std::vector<FieldWatch*>& live_watches() {
  static auto* const watches = new std::vector<FieldWatch*>;
  return *watches;
}

}  // namespace

FieldWatch::FieldWatch(const WatchedField& field)
    : field_(field), watching_(checked_build && !on_gpu() && field.nghost != 0) {
  if (checked_build) live_watches().push_back(this);
}

FieldWatch::~FieldWatch() { std::erase(live_watches(), this); }

BoxWatch* FieldWatch::add_box(void* first, int value_bytes, bool integral) {
  if (!watching_) return device_memory();
  const int index = field_.local_boxes[boxes_.size()];
  const Box valid = convert(field_.boxes[index], field_.type);
  const Box whole = grow(valid, field_.nghost);
  BoxWatch& box = boxes_.emplace_back(first, value_bytes, integral, valid, whole, field_.ncomp, sweep_);
  for (const int other : field_.boxes.intersecting(whole)) {
    if (other == index) continue;
    for_each_point(intersect(whole, convert(field_.boxes[other], field_.type)), [&](const IntVect& p) {
      for (int comp = 0; comp < field_.ncomp && !box.valid().contains(p); ++comp)
        box.ghost(p, comp).covered = true;
    });
  }
  return &box;
}

BoxWatch& FieldWatch::box_of(int index) {
  const std::vector<int>& local = field_.local_boxes;
  return boxes_[std::lower_bound(local.begin(), local.end(), index) - local.begin()];
}

void FieldWatch::begin_sweep(const Comm& comm, std::uint64_t layout, std::optional<std::uint64_t> family) {
  for (FieldWatch* watch : live_watches()) {
    const WatchedField& field = watch->field_;
    if (field.comm != comm || (field.layout != layout && field.family != family)) continue;
    watch->find_changes();
    ++watch->sweep_;
  }
}

void FieldWatch::find_changes() {
  for (BoxWatch& box : boxes_) box.find_stale(/*mid_sweep=*/false);
  for (auto& [key, link] : links_) {
    for (std::size_t n = 0; n < link.sent.size(); ++n) {
      const auto& [box, index, bits] = link.sent[n];
      if (link.changed_in[n] == never && box->bits_at(box->address(index, key.first)) != bits) {
        link.changed_in[n] = sweep_ - link.filled_in;
      }
    }
  }
}

void FieldWatch::forget_ghosts() {
  for (BoxWatch& box : boxes_) box.forget_ghosts();
}

void FieldWatch::note_ghosts_written() {
  for (BoxWatch& box : boxes_) box.note_all_written();
}

void FieldWatch::note_copy(const CopyPlan& plan, int first_comp, int ncomp) {
  if (!watching_) return;
  for (const std::vector<Copy>* list : {&plan.local, &plan.receives}) {
    for (const Copy& copy : *list) {
      BoxWatch& to = box_of(copy.dst);
      if (to.valid().contains(copy.region)) continue;
      for_each_point(copy.region, [&](const IntVect& p) {
        for (int n = 0; n < ncomp && !to.valid().contains(p); ++n) to.note_filled(p, first_comp + n, nullptr);
      });
    }
  }
}

void FieldWatch::note_exchange(const CopyPlan& plan, int first_comp, int ncomp) {
  if (!checked_build || field_.nghost == 0) return;
  ++fills_;
  for (BoxWatch& box : boxes_) box.settle_raw_pointer();
  for (int comp = first_comp; comp < first_comp + ncomp; ++comp) {
    std::erase_if(links_, [comp](const auto& entry) { return entry.first.first == comp; });
    const auto link_with = [&](int rank) -> Link& {
      Link& link = links_[{comp, rank}];
      link.filled_in = sweep_;
      return link;
    };
    for (const Copy& copy : plan.sends) {
      Link& link = link_with(copy.peer);
      link.changed_in.resize(link.changed_in.size() + copy.region.num_points(), never);
      if (!watching_) continue;
      BoxWatch& from = box_of(copy.src);
      for_each_point(shift(copy.region, -copy.shift), [&](const IntVect& p) {
        link.sent.push_back({&from, p, from.bits_at(from.address(p, comp))});
      });
    }
    for (const Copy& copy : plan.receives) {
      Link& link = link_with(copy.peer);
      BoxWatch* const to = watching_ ? &box_of(copy.dst) : nullptr;
      for_each_point(copy.region, [&](const IntVect& p) {
        const bool is_ghost = to != nullptr && !to->valid().contains(p);
        link.received.push_back({is_ghost ? to : nullptr, p});
        if (is_ghost) to->note_exchanged(p, comp, nullptr);
      });
    }
    if (!watching_) continue;
    for (const Copy& copy : plan.local) {
      BoxWatch& to = box_of(copy.dst);
      const BoxWatch& from = box_of(copy.src);
      for_each_point(copy.region, [&](const IntVect& p) {
        if (!to.valid().contains(p)) to.note_exchanged(p, comp, from.address(p - copy.shift, comp));
      });
    }
  }
}

void FieldWatch::note_wall(int local, int comp, const Box& ghosts,
                           const std::function<IntVect(const IntVect&)>& source_of) {
  if (!watching_) return;
  BoxWatch& box = boxes_[local];
  for_each_point(ghosts, [&](const IntVect& p) {
    if (box.valid().contains(p)) return;
    const IntVect from = source_of(p);
    box.note_filled(p, comp,
                    box.valid().contains(from) ? box.address(from, comp) : box.ghost(from, comp).source);
  });
}

// A rank that has made its part of the field anew knows nothing of the earlier fills.
void FieldWatch::drop_unmatched_links() {
  std::int64_t most[] = {fills_, -fills_};
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_INT64_T, MPI_MAX, field_.comm.native()),
            "MPI_Allreduce");
  if (most[0] == -most[1]) return;
  links_.clear();
  fills_ = 0;
}

void FieldWatch::audit() {
  if (!checked_build || field_.nghost == 0 || field_.comm.size() == 1) return;
  drop_unmatched_links();
  find_changes();
  constexpr int tag = 1;
  MPI_Comm comm = field_.comm.native();
  std::vector<std::vector<int>> messages;
  std::vector<MPI_Request> requests;
  for (const auto& [key, link] : links_) {
    // Each message ends with the number of sweeps since the fill.
    std::vector<int>& in = messages.emplace_back(link.received.size() + 1);
    check_mpi(MPI_Irecv(in.data(), static_cast<int>(in.size()), MPI_INT, key.second, tag, comm,
                        &requests.emplace_back()),
              "MPI_Irecv");
    std::vector<int>& out = messages.emplace_back(link.changed_in);
    out.push_back(sweep_ - link.filled_in);
    check_mpi(MPI_Isend(out.data(), static_cast<int>(out.size()), MPI_INT, key.second, tag, comm,
                        &requests.emplace_back()),
              "MPI_Isend");
  }
  check_mpi(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE),
            "MPI_Waitall");
  std::string fault;
  std::size_t next = 0;
  for (const auto& [key, link] : links_) {
    const std::string found = judge(link, key.first, messages[2 * next++]);
    if (fault.empty()) fault = found;
  }
  succeed_together(field_.comm, [&] { require(fault.empty(), fault); });
}

std::string FieldWatch::judge(const Link& link, int comp, const std::vector<int>& answer) const {
  // Ranks that have made different numbers of sweeps cannot tell which of two came first.
  const bool in_step = answer.back() == sweep_ - link.filled_in;
  std::string fault;
  for (std::size_t n = 0; n < link.received.size(); ++n) {
    const auto& [box, index, bits] = link.received[n];
    if (box == nullptr || answer[n] == never || box->raw_pointer_taken) continue;
    Ghost& ghost = box->ghost(index, comp);
    if (!ghost.remote || box->note_if_written(index, comp)) continue;
    ghost.remote = false;
    ghost.state = Ghost::State::stale;
    if (fault.empty() && in_step && ghost.read_in - link.filled_in > answer[n]) {
      fault = ghost_fault(*ghost.reader.load(), Ghost::State::stale, index, comp, box->valid());
    }
  }
  return fault;
}

}  // namespace ashlar::detail
