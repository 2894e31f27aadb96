// What Kokkos is asked for, as its tools see it, whatever the pool's own books say.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <map>

#include "ashlar/runtime/device.hpp"

namespace ashlar::test {

/// It starts with no idle memory in the pool, and sees every memory space. There is one at a time.
class AllocationLog {
 public:
  AllocationLog() {
    namespace tools = Kokkos::Tools::Experimental;
    free_unused_memory();
    live_ = this;
    tools::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char*, const void* address, std::uint64_t bytes) {
          ++live_->count_;
          live_->held_[address] = bytes;
          live_->peak_ = std::max(live_->peak_, live_->mebibytes());
        });
    tools::set_deallocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void* address,
                                           std::uint64_t) { live_->held_.erase(address); });
  }
  ~AllocationLog() { Kokkos::Tools::Experimental::set_callbacks(before_); }
  AllocationLog(const AllocationLog&) = delete;
  AllocationLog& operator=(const AllocationLog&) = delete;

  int count() const { return count_; }
  int peak_mebibytes() const { return peak_; }

  /// Allocated since the start, and not yet freed. It is rounded down.
  int mebibytes() const {
    std::uint64_t bytes = 0;
    for (const auto& block : held_) bytes += block.second;
    return static_cast<int>(bytes >> 20U);
  }

 private:
  static inline AllocationLog* live_ = nullptr;
  Kokkos::Tools::Experimental::EventSet before_ = Kokkos::Tools::Experimental::get_callbacks();
  std::map<const void*, std::uint64_t> held_;
  int count_ = 0;
  int peak_ = 0;
};

}  // namespace ashlar::test
