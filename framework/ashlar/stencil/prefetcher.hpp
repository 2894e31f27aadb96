// Brings a CPU march's next planes from memory while it works on those that are in cache.
#pragma once

#include <array>
#include <cstdint>

namespace ashlar::detail {

/// Left alone, the first step of a pass waits for memory, and memory is idle during the others.
class Prefetcher {
 public:
  /// Adds `rows` rows of `length` doubles, `stride` apart. Past a few such planes, it ignores the rest.
  void add(const double* first, int length, int rows, std::int64_t stride) {
    if (count_ == static_cast<int>(planes_.size())) return;
    planes_[count_++] = {first, stride, length + 7, rows};
    lines_ += rows * ((length + 14) / 8);
  }

  /// `calls` calls of `fetch_some` will fetch all that was added.
  void spread_over(int calls) { lines_ = lines_ / calls + 1; }

  void fetch_some(int rows) {
    for (int left = rows * lines_; left > 0 && next_ < count_;) {
      Plane& plane = planes_[next_];
      int at = at_;
      for (; at < plane.length && left > 0; at += 8, --left) __builtin_prefetch(plane.row + at, 0, 2);
      at_ = at;
      if (at < plane.length) return;
      at_ = 0;
      plane.row += plane.stride;
      if (--plane.rows == 0) ++next_;
    }
  }

 private:
  struct Plane {
    const double* row;
    std::int64_t stride;
    int length;
    int rows;
  };

  std::array<Plane, 16> planes_;
  int count_ = 0;
  int next_ = 0;
  int at_ = 0;
  int lines_ = 0;
};

}  // namespace ashlar::detail
