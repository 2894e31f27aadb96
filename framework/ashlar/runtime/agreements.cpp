#include "ashlar/runtime/agreements.hpp"

namespace ashlar::detail {

void Agreements::remember(const Entry& entry) {
  constexpr std::size_t most = 1024;
  oldest_first_.push_back(reached_.insert(entry).first);
  if (oldest_first_.size() <= most) return;
  reached_.erase(oldest_first_.front());
  oldest_first_.pop_front();
}

}  // namespace ashlar::detail
