#include "ashlar/runtime/arena.hpp"

#include <algorithm>
#include <utility>

namespace ashlar::detail {
namespace {

bool lies_before(const Block& a, const Block& b) {
  return a.slab == b.slab ? a.offset < b.offset : std::less<>()(a.slab, b.slab);
}

bool adjoins(const Block& a, const Block& b) { return a.slab == b.slab && a.offset + a.size == b.offset; }

}  // namespace

Arena::Arena(std::size_t least_slab, FreeSlab free_slab)
    : least_slab_(least_slab), free_slab_(std::move(free_slab)) {}

// What a new slab gets beyond its first block. It is limited, since a small block can hold a whole slab.
std::size_t Arena::spare_room() const {
  constexpr std::size_t most = std::size_t{4} << 30U;
  return misfits_[0] < least_slab_ ? 0 : std::min(4 * misfits_[0], most);
}

std::optional<Block> Arena::reuse(std::size_t size, bool lasting) {
  const std::size_t most_excess = std::max({least_slab_, 2 * spare_room(), lasting ? 0 : 7 * size});
  auto best = idle_.end();
  for (auto run = idle_.begin(); run != idle_.end(); ++run) {
    const bool suits = run->size >= size && run->slab_size - size <= most_excess;
    if (suits && (best == idle_.end() || run->size < best->size)) best = run;
  }
  if (best == idle_.end()) return std::nullopt;
  const Block block{best->slab, best->slab_size, best->offset, size};
  best->offset += size;
  best->size -= size;
  if (best->size == 0) idle_.erase(best);
  used_ += size;
  return block;
}

std::optional<Block> Arena::grow(std::size_t size, bool lasting, const GetSlab& get_slab) {
  const std::size_t wanted = std::max({size, least_slab_, spare_room()});
  const std::size_t unusable = std::min({wanted, idle_bytes(), std::exchange(returned_, 0)});
  const std::size_t replaced = free_slabs_if([&](std::size_t slab_size) {
    return slab_size > least_slab_ && (slab_size < size || (lasting && slab_size > misfits_[0]));
  });
  misfits_[0] = std::max({misfits_[0], unusable, replaced});
  std::sort(misfits_.begin(), misfits_.end());
  return from_new_slab(size, spare_room(), get_slab);
}

std::optional<Block> Arena::outgrow(std::size_t size, const GetSlab& get_slab) {
  if (size < least_slab_) return grow(size, /*lasting=*/false, get_slab);
  free_slabs_if([&](std::size_t slab_size) { return slab_size > least_slab_ && slab_size < size; });
  returned_ = 0;
  const std::optional<Block> block = from_new_slab(size, size / 5, get_slab);
  return block ? block : from_new_slab(size, 0, get_slab);
}

std::optional<Block> Arena::from_new_slab(std::size_t size, std::size_t spare, const GetSlab& get_slab) {
  const std::size_t slab_size = std::max(size + spare, least_slab_);
  void* const slab = get_slab(slab_size);
  if (slab == nullptr) return std::nullopt;
  held_ += slab_size;
  used_ += size;
  const Block rest{slab, slab_size, size, slab_size - size};
  if (rest.size > 0) idle_.insert(std::lower_bound(idle_.begin(), idle_.end(), rest, lies_before), rest);
  return Block{slab, slab_size, 0, size};
}

void Arena::give_back(Block block) {
  used_ -= block.size;
  returned_ = std::min(returned_ + block.size, held_);
  auto next = std::lower_bound(idle_.begin(), idle_.end(), block, lies_before);
  if (next != idle_.end() && adjoins(block, *next)) {
    block.size += next->size;
    next = idle_.erase(next);
  }
  if (next != idle_.begin() && adjoins(next[-1], block)) {
    next[-1].size += block.size;
  } else {
    idle_.insert(next, block);
  }
}

void Arena::free_unused() {
  free_slabs_if([](std::size_t) { return true; });
  misfits_ = {};
}

// Returns the size of the largest that it frees.
std::size_t Arena::free_slabs_if(const std::function<bool(std::size_t size)>& unwanted) {
  std::size_t largest = 0;
  std::erase_if(idle_, [&](const Block& run) {
    if (run.size < run.slab_size || !unwanted(run.size)) return false;
    free_slab_(run.slab);
    held_ -= run.size;
    largest = std::max(largest, run.size);
    return true;
  });
  return largest;
}

}  // namespace ashlar::detail
