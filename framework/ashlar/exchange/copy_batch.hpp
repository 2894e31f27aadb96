// Many copies between fields and message buffers, in one launch.
#pragma once

#include <vector>

#include "ashlar/kernel/array4.hpp"
#include "ashlar/kernel/work_table.hpp"

namespace ashlar::detail {

enum class Combine : std::uint8_t { replace, add };

/// Point p of `region` at the destination takes the value at p - shift at the source. Each end is a local
/// box's place in its field, or the message buffer, where the region starts `offset` points in.
struct Segment {
  static constexpr int in_buffer = -1;

  int src = in_buffer;
  int dst = in_buffer;
  Box region;
  IntVect shift;
  std::int64_t offset = 0;
};

/// The two fields of a transfer: each one's views, in device memory, and the components to move.
template <class T>
struct Ends {
  const Array4<T>* src = nullptr;
  const Array4<T>* dst = nullptr;
  int src_comp = 0;
  int dst_comp = 0;
  int ncomp = 0;
};

class CopyBatch {
 public:
  /// No two segments may write the same point.
  CopyBatch(const std::vector<Segment>& segments, Combine combine, const char* label);

  template <class T>
  void run(const Ends<T>& ends, T* buffer) const;

 private:
  Buffer<Segment> segments_;
  WorkTable table_;
  Combine combine_;
  const char* label_;
};

}  // namespace ashlar::detail
