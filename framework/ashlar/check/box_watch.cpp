#include "ashlar/check/box_watch.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "ashlar/core/text.hpp"
#include "ashlar/index/box_pieces.hpp"

namespace ashlar::detail {
namespace {

// The points of `box` that come before `index` in memory order.
std::int64_t points_before(const Box& box, const IntVect& index) {
  const IntVect size = box.size();
  std::int64_t count = 0;
  std::int64_t stride = box.num_points();
  for (int axis = 2; axis >= 0; --axis) {
    const int offset = index[axis] - box.lo()[axis];
    stride /= size[axis];
    count += std::clamp(offset, 0, size[axis]) * stride;
    if (offset < 0 || offset >= size[axis]) break;
  }
  return count;
}

// An integer that was computed from the marker, as by a count, is still close to it.
bool is_near(std::uint64_t bits, std::uint64_t marker) {
  constexpr std::uint64_t most = 1U << 16U;
  return std::max(bits, marker) - std::min(bits, marker) <= most;
}

}  // namespace

BoxWatch::BoxWatch(void* first, int value_bytes, bool integral, const Box& valid, const Box& whole, int ncomp,
                   const int& sweep)
    : first_(static_cast<char*>(first)),
      value_bytes_(value_bytes),
      integral_(integral),
      valid_(valid),
      whole_(whole),
      ncomp_(ncomp),
      sweep_(&sweep),
      ghosts_((whole.num_points() - valid.num_points()) * ncomp) {
  forget_ghosts();
}

template <class Visit>
void BoxWatch::for_each_ghost(const Visit& visit) {
  Ghost* next = ghosts_.data();
  for (int comp = 0; comp < ncomp_ && has_ghosts(); ++comp) {
    for_each_point(slice(whole_, 0, whole_.lo()[0], whole_.lo()[0]), [&](IntVect index) {
      for (const int last = whole_.hi()[0]; index[0] <= last; ++index[0]) {
        if (index[0] == valid_.lo()[0] && valid_.contains(index)) {
          index[0] = valid_.hi()[0];
        } else {
          visit(*next++, index, comp);
        }
      }
    });
  }
}

char* BoxWatch::address(const IntVect& index, int comp) const {
  return first_ + (comp * whole_.num_points() + place_in(whole_, index)) * value_bytes_;
}

std::uint64_t BoxWatch::bits_at(const char* address) const {
  std::uint64_t wide = 0;
  std::uint32_t narrow = 0;
  value_bytes_ == 8 ? std::memcpy(&wide, address, 8) : std::memcpy(&narrow, address, 4);
  return wide | narrow;
}

std::uint64_t BoxWatch::nearest_bits(const IntVect& index, int comp) const {
  return bits_at(address(max(valid_.lo(), min(index, valid_.hi())), comp));
}

Ghost& BoxWatch::ghost(const IntVect& index, int comp) {
  return ghosts_[comp * (ghosts_.size() / ncomp_) + place_in(whole_, index) - points_before(valid_, index)];
}

void BoxWatch::note_filled(const IntVect& index, int comp, const char* source) {
  Ghost& record = ghost(index, comp);
  record.proxy = record.covered && source == nullptr ? Ghost::Proxy::pending : Ghost::Proxy::none;
  record.remote = false;
  record.source = source;
  record.own_bits = bits_at(address(index, comp));
  if (source != nullptr) {
    record.source_bits = bits_at(source);
    record.nearest_bits = nearest_bits(index, comp);
  }
  record.read_in.store(-1, std::memory_order_relaxed);
  record.state.store(Ghost::State::current, std::memory_order_release);
}

void BoxWatch::note_exchanged(const IntVect& index, int comp, const char* source) {
  note_filled(index, comp, source);
  Ghost& record = ghost(index, comp);
  record.proxy = Ghost::Proxy::none;
  record.covered = true;
  record.remote = source == nullptr;
}

bool BoxWatch::note_if_written(const IntVect& index, int comp) {
  if (bits_at(address(index, comp)) == ghost(index, comp).own_bits) return false;
  note_filled(index, comp, nullptr);
  return true;
}

void BoxWatch::forget_ghosts() {
  for_each_ghost([this](Ghost& record, const IntVect& index, int comp) {
    record.proxy = Ghost::Proxy::none;
    record.source = nullptr;
    record.own_bits = bits_at(address(index, comp));
    record.state.store(Ghost::State::unfilled, std::memory_order_relaxed);
  });
}

void BoxWatch::find_stale(bool mid_sweep) {
  for_each_ghost([&](Ghost& record, const IntVect& index, int comp) {
    if (record.proxy != Ghost::Proxy::none && !mid_sweep) {
      note_if_written(index, comp);
      const std::uint64_t before = std::exchange(record.nearest_bits, nearest_bits(index, comp));
      if (std::exchange(record.proxy, Ghost::Proxy::set) == Ghost::Proxy::set &&
          record.nearest_bits != before) {
        record.state.store(Ghost::State::outdated, std::memory_order_relaxed);
      }
    }
    if (record.source == nullptr || bits_at(record.source) == record.source_bits) return;
    if (note_if_written(index, comp) || (mid_sweep && nearest_bits(index, comp) == record.nearest_bits))
      return;
    record.source = nullptr;
    record.state.store(Ghost::State::stale, std::memory_order_relaxed);
  });
}

void BoxWatch::settle_raw_pointer() {
  if (raw_pointer_taken.exchange(false)) note_all_written();
}

void BoxWatch::note_all_written() {
  for_each_ghost([this](Ghost&, const IntVect& index, int comp) { note_filled(index, comp, nullptr); });
}

// For floating point it is a NaN, whose payload arithmetic hands on.
std::uint64_t BoxWatch::marker() const {
  return integral_ ? 0x2a5a5a5aU : value_bytes_ == 8 ? 0x7ff8b4b4a0000000U : 0x7fc5a5a5U;
}

std::uint64_t BoxWatch::plant_marker(const IntVect& index, int comp) const {
  const std::uint64_t old_bits = bits_at(address(index, comp));
  store_bits(address(index, comp), marker());
  return old_bits;
}

bool BoxWatch::take_marker(const IntVect& index, int comp, std::uint64_t old_bits) const {
  const std::uint64_t bits = bits_at(address(index, comp));
  const std::uint64_t sign = std::uint64_t{1} << (8U * value_bytes_ - 1);
  if (!(integral_ ? is_near(bits, marker()) : (bits & ~sign) == marker())) return false;
  store_bits(address(index, comp), old_bits);
  return true;
}

void BoxWatch::store_bits(char* address, std::uint64_t bits) const {
  const auto narrow = static_cast<std::uint32_t>(bits);
  value_bytes_ == 8 ? std::memcpy(address, &bits, 8) : std::memcpy(address, &narrow, 4);
}

std::string ghost_fault(const std::string& kernel, Ghost::State state, const IntVect& index, int comp,
                        const Box& valid) {
  return cat("kernel ", kernel, " read ghost ", index, ", component ", comp, ", of the box of ", valid,
             state != Ghost::State::unfilled
                 ? " after its source changed; call fill_boundary again first"
                 : ", which was never filled; call fill_boundary first, with Walls if it is "
                   "beyond one, or set the ghosts before adding to them");
}

}  // namespace ashlar::detail
