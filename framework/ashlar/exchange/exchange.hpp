// Carries out a CopyPlan: pack, one message a peer, local copies, unpack.
#pragma once

#include <memory>
#include <vector>

#include "ashlar/exchange/copy_batch.hpp"
#include "ashlar/mesh/copy_plan.hpp"
#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// One transfer's messages. Several transfers may be under way at once.
struct Messages {
  Buffer<char> outgoing;
  Buffer<char> incoming;
  std::vector<MPI_Request> requests;  ///< until they are complete
};

/// After an error MPI may still be using the buffers. They are then left to the process's end.
struct DropMessages {
  void operator()(Messages* messages) const;
};

/// Made once for a plan, and used for any fields that fit it. Ranks must start transfers in the same order.
class Exchange {
 public:
  using UnderWay = std::unique_ptr<Messages, DropMessages>;

  /// `src_boxes` and `dst_boxes` are this rank's boxes at each end, in rising order.
  Exchange(const CopyPlan& plan, const std::vector<int>& src_boxes, const std::vector<int>& dst_boxes,
           Combine combine, Comm comm);

  template <class T>
  UnderWay start(const Ends<T>& ends);

  template <class T>
  void finish(const Ends<T>& ends, UnderWay messages);

  template <class T>
  void run(const Ends<T>& ends) {
    finish(ends, start(ends));
  }

  /// The points that only `finish` writes, each with its box's place among the local ones.
  const std::vector<Region>& late_regions() const { return late_regions_; }

  /// It is empty, except in a checked build.
  const CopyPlan& plan() const { return plan_; }

 private:
  struct Peer {
    int rank;
    std::int64_t first;  // point in the buffer
    std::int64_t points;
  };

  void post(Messages& messages, std::size_t bytes_per_point);

  Comm comm_;
  CopyPlan plan_;
  std::vector<Peer> send_to_;
  std::vector<Peer> receive_from_;
  std::unique_ptr<CopyBatch> pack_;
  std::unique_ptr<CopyBatch> local_;
  std::vector<CopyBatch> unpack_;
  std::vector<Region> late_regions_;
};

}  // namespace ashlar::detail
