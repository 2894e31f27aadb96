#include "ashlar/exchange/exchange.hpp"

#include <algorithm>

#include "ashlar/exchange/same_layouts.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {
namespace {

// Each of this rank's boxes' place among them, by its index.
std::vector<int> places_of(const std::vector<int>& boxes) {
  std::vector<int> places(boxes.empty() ? 0 : boxes.back() + 1);
  for (int place = 0; place < std::ssize(boxes); ++place) places[boxes[place]] = place;
  return places;
}

// Additions to one point go in separate launches, in an order that does not depend on the ranks.
std::vector<std::vector<Segment>> rounds_of(std::vector<std::pair<Copy, Segment>> additions) {
  std::sort(additions.begin(), additions.end(),
            [](const auto& a, const auto& b) { return canonical_order(a.first, b.first); });
  std::vector<std::vector<Segment>> rounds;
  std::vector<std::size_t> round_of;
  for (std::size_t n = 0; n < additions.size(); ++n) {
    const Segment& segment = additions[n].second;
    std::size_t round = 0;
    for (std::size_t m = n; m-- > 0 && additions[m].second.dst == segment.dst;) {
      if (!intersect(additions[m].second.region, segment.region).empty())
        round = std::max(round, round_of[m] + 1);
    }
    round_of.push_back(round);
    rounds.resize(std::max(rounds.size(), round + 1));
    rounds[round].push_back(segment);
  }
  return rounds;
}

}  // namespace

Exchange::Exchange(const CopyPlan& plan, const std::vector<int>& src_boxes, const std::vector<int>& dst_boxes,
                   Combine combine, Comm comm)
    : comm_(std::move(comm)) {
  extra_check([&] { plan_ = plan; });
  const std::vector<int> src_place = places_of(src_boxes);
  const std::vector<int> dst_place = places_of(dst_boxes);
  const auto append = [](std::vector<Peer>& peers, const Copy& copy) {
    const std::int64_t offset = peers.empty() ? 0 : peers.back().first + peers.back().points;
    if (peers.empty() || peers.back().rank != copy.peer) peers.push_back({copy.peer, offset, 0});
    peers.back().points += copy.region.num_points();
    return offset;
  };
  std::vector<Segment> pack;
  std::vector<Segment> local;
  std::vector<Segment> unpack;
  std::vector<std::pair<Copy, Segment>> additions;
  const auto arrive = [&](std::vector<Segment>& list, const Copy& copy, const Segment& segment) {
    if (combine == Combine::add) {
      additions.emplace_back(copy, segment);
    } else {
      list.push_back(segment);
    }
  };
  pack.reserve(plan.sends.size());
  local.reserve(plan.local.size());
  for (const Copy& copy : plan.sends) {
    pack.push_back(
        {src_place[copy.src], Segment::in_buffer, copy.region, copy.shift, append(send_to_, copy)});
  }
  for (const Copy& copy : plan.local) {
    arrive(local, copy, {src_place[copy.src], dst_place[copy.dst], copy.region, copy.shift, 0});
  }
  for (const Copy& copy : plan.receives) {
    const int place = dst_place[copy.dst];
    arrive(unpack, copy, {Segment::in_buffer, place, copy.region, 0, append(receive_from_, copy)});
    late_regions_.push_back({copy.region, place});
  }
  pack_ = std::make_unique<CopyBatch>(pack, Combine::replace, "ashlar::pack");
  local_ = std::make_unique<CopyBatch>(local, Combine::replace, "ashlar::copy");
  unpack_.emplace_back(unpack, Combine::replace, "ashlar::unpack");
  for (const auto& round : rounds_of(std::move(additions)))
    unpack_.emplace_back(round, Combine::add, "ashlar::add");
}

void DropMessages::operator()(Messages* messages) const {
  static auto* const abandoned = new std::vector<Messages*>;
  if (!messages->requests.empty()) return abandoned->push_back(messages);
  std::default_delete<Messages>()(messages);
}

void Exchange::post(Messages& messages, std::size_t bytes_per_point) {
  if (send_to_.empty() && receive_from_.empty()) return;
  // This waits for the packing, and for whatever used the buffers' memory last.
  synchronize();
  const auto for_each_message = [&](const std::vector<Peer>& peers, char* buffer, auto call,
                                    const char* name) {
    constexpr std::size_t most = std::size_t{1} << 30U;  // MPI counts are ints
    for (const Peer& peer : peers) {
      const std::size_t end = (peer.first + peer.points) * bytes_per_point;
      for (std::size_t at = peer.first * bytes_per_point; at < end; at += most) {
        check_mpi(call(buffer + at, static_cast<int>(std::min(most, end - at)), MPI_BYTE, peer.rank,
                       transfer_tag, comm_.native(), &messages.requests.emplace_back()),
                  name);
      }
    }
  };
  for_each_message(receive_from_, messages.incoming.data(), MPI_Irecv, "MPI_Irecv");
  for_each_message(send_to_, messages.outgoing.data(), MPI_Isend, "MPI_Isend");
}

template <class T>
Exchange::UnderWay Exchange::start(const Ends<T>& ends) {
  const InPhase phase(Phase::exchange, "ashlar::exchange_start");
  // Kernels pack straight into pinned memory and unpack from it, which needs no copy of its own.
  const Memory memory = on_gpu() && !state().mpi_takes_device_pointers ? Memory::pinned : Memory::device;
  const auto buffer_for = [&](const std::vector<Peer>& peers) {
    const std::size_t points = peers.empty() ? 0 : peers.back().first + peers.back().points;
    return Buffer<char>(points * ends.ncomp * sizeof(T), "ashlar::messages", memory);
  };
  UnderWay messages(new Messages{buffer_for(send_to_), buffer_for(receive_from_), {}});
  pack_->run(ends, reinterpret_cast<T*>(messages->outgoing.data()));
  post(*messages, ends.ncomp * sizeof(T));
  local_->run<T>(ends, nullptr);
  return messages;
}

template <class T>
void Exchange::finish(const Ends<T>& ends, UnderWay messages) {
  const InPhase phase(Phase::exchange, "ashlar::exchange_finish");
  if (std::vector<MPI_Request>& requests = messages->requests; !requests.empty()) {
    const InPhase waiting(Phase::waiting, "ashlar::wait");
    check_mpi(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE),
              "MPI_Waitall");
    requests.clear();
  }
  for (const CopyBatch& batch : unpack_) batch.run(ends, reinterpret_cast<T*>(messages->incoming.data()));
}

template Exchange::UnderWay Exchange::start(const Ends<double>&);
template Exchange::UnderWay Exchange::start(const Ends<float>&);
template Exchange::UnderWay Exchange::start(const Ends<int>&);
template void Exchange::finish(const Ends<double>&, UnderWay);
template void Exchange::finish(const Ends<float>&, UnderWay);
template void Exchange::finish(const Ends<int>&, UnderWay);

}  // namespace ashlar::detail
