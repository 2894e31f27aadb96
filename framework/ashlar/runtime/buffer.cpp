#include "ashlar/runtime/buffer.hpp"

#include "ashlar/runtime/state.hpp"

namespace ashlar::detail {

std::unique_ptr<void, Release> allocate(std::size_t bytes, Memory memory, const char* label) {
  const std::shared_ptr<Pool>& pool = state().pool;
  if (bytes == 0) return {};
  const Block block = pool->take(bytes, memory, label);
  return {Pool::address(block), Release{pool, block, memory}};
}

}  // namespace ashlar::detail
