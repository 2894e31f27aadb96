// Owned memory that kernels can reach.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "ashlar/runtime/device.hpp"
#include "ashlar/runtime/pool.hpp"

namespace ashlar::detail {

struct Release {
  std::shared_ptr<Pool> pool;  ///< so that a block may outlive the Runtime
  Block block;
  Memory memory = Memory::device;
  void operator()(void* /*address*/) const noexcept { pool->give_back(block, memory); }
};

/// From the pool, uninitialised. An Error that names `label` if there is no room.
std::unique_ptr<void, Release> allocate(std::size_t bytes, Memory memory, const char* label);

/// A copy that is ordered with the kernels, and does not wait for them. `host` is free on return.
void upload(void* device, const void* host, std::size_t bytes);

template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(std::size_t size, const char* label, Memory memory = Memory::device)
      : data_(allocate(size > SIZE_MAX / sizeof(T) ? SIZE_MAX : size * sizeof(T), memory, label)),
        size_(size) {}
  Buffer(const std::vector<T>& values, const char* label) : Buffer(values.size(), label) { upload(values); }

  T* data() const { return static_cast<T*>(data_.get()); }
  std::size_t size() const { return data_ ? size_ : 0; }

  /// Overwrites the first `values.size()` elements, for the kernels launched from now on.
  void upload(std::span<const T> values) {
    detail::upload(data_.get(), std::as_bytes(values).data(), values.size_bytes());
  }

 private:
  std::unique_ptr<void, Release> data_;
  std::size_t size_ = 0;
};

}  // namespace ashlar::detail
