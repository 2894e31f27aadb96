// Owned memory that kernels can reach.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "ashlar/runtime/device.hpp"

namespace ashlar::detail {

enum class Memory : std::uint8_t {
  device,   ///< where kernels run
  pinned,   ///< on the host, and within kernels' reach
  scratch,  ///< where kernels run, from a pool that it returns to with no wait
};

inline constexpr std::size_t alignment = 128;

struct Release {
  void* block = nullptr;
  Memory memory = Memory::device;
  std::size_t bytes = 0;
  bool for_gpu = false;
  void operator()(void* aligned) const noexcept;
};

/// Uninitialised, and aligned to `alignment`. An Error that names `label` if there is no room, even with
/// the idle scratch freed.
std::unique_ptr<void, Release> allocate(std::size_t bytes, Memory memory, const char* label);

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

  /// Overwrites the first `values.size()` elements.
  void upload(std::span<const T> values) { copy_to_device(data(), values.data(), values.size_bytes()); }

 private:
  std::unique_ptr<void, Release> data_;
  std::size_t size_ = 0;
};

}  // namespace ashlar::detail
