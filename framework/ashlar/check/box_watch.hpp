// What a checked build knows of the ghosts of one box of a field.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "ashlar/index/box.hpp"

namespace ashlar::detail {

/// Changes are found by comparing values, since an access through a writable view may be a read or a write.
struct Ghost {
  enum class State : std::uint8_t {
    unfilled,
    current,
    stale,
    outdated,  ///< It was written, not filled, and its box has changed since. Only adding to it is right.
    on_trial,  ///< It was unfilled or stale, and holds a marker until the launch that reached it ends.
  };

  /// A written ghost has no source, so the nearest valid point stands for one, from the end of that sweep.
  enum class Proxy : std::uint8_t { none, pending, set };

  std::atomic<State> state = State::unfilled;
  Proxy proxy = Proxy::none;
  bool covered = false;          ///< whether it is known to lie over valid cells
  bool remote = false;           ///< whether its source is on another rank
  const char* source = nullptr;  ///< or else here, if it has one
  std::uint64_t own_bits = 0;    ///< these three as they were when it was filled
  std::uint64_t source_bits = 0;
  std::uint64_t nearest_bits = 0;  ///< of the nearest valid point
  std::atomic<int> read_in = -1;   ///< the last sweep that read it
  std::atomic<const std::string*> reader = nullptr;
};

class BoxWatch {
 public:
  /// For memory with no ghosts.
  BoxWatch() = default;
  BoxWatch(void* first, int value_bytes, bool integral, const Box& valid, const Box& whole, int ncomp,
           const int& sweep);

  const Box& valid() const { return valid_; }
  bool has_ghosts() const { return !ghosts_.empty(); }
  int sweep() const { return *sweep_; }

  char* address(const IntVect& index, int comp) const;
  std::uint64_t bits_at(const char* address) const;
  Ghost& ghost(const IntVect& index, int comp);

  /// The ghost is current. `source` may be null.
  void note_filled(const IntVect& index, int comp, const char* source);

  /// The same for one that an exchange has filled. A null `source` is on another rank.
  void note_exchanged(const IntVect& index, int comp, const char* source);

  /// Whether anything has written it since it was last noted. If so it is current, and has no source.
  bool note_if_written(const IntVect& index, int comp);

  void note_all_written();
  void forget_ghosts();

  /// Marks the ghosts whose source on this rank has changed. In mid-sweep, a box that has not had its own
  /// turn may rightly read the values from before the sweep, so only ghosts beside a changed point are
  /// marked.
  void find_stale(bool mid_sweep);

  /// Replaces a ghost's value with one that shows whether it is then read or written. Returns the old value.
  std::uint64_t plant_marker(const IntVect& index, int comp) const;

  /// Whether the marker is still there, or something computed from it. If so, `old_bits` are put back.
  bool take_marker(const IntVect& index, int comp, std::uint64_t old_bits) const;

  /// Until the next fill, any ghost may have been written through a raw pointer.
  std::atomic<bool> raw_pointer_taken = false;
  void settle_raw_pointer();

  std::atomic<bool> written_in_launch = false;

 private:
  template <class Visit>
  void for_each_ghost(const Visit& visit);
  std::uint64_t nearest_bits(const IntVect& index, int comp) const;
  std::uint64_t marker() const;
  void store_bits(char* address, std::uint64_t bits) const;

  char* first_ = nullptr;
  int value_bytes_ = 0;
  bool integral_ = false;
  Box valid_;
  Box whole_;
  int ncomp_ = 0;
  const int* sweep_ = nullptr;
  std::vector<Ghost> ghosts_;
};

/// The message for a kernel's read of a ghost that is unfilled or stale.
std::string ghost_fault(const std::string& kernel, Ghost::State state, const IntVect& index, int comp,
                        const Box& valid);

}  // namespace ashlar::detail
