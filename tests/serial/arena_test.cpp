// The pool's policy at sizes that no test could touch, with slabs that are only entries in a list.
#include "ashlar/runtime/arena.hpp"

#include <gtest/gtest.h>

#include <list>
#include <numeric>

#include "support/random_mesh.hpp"

namespace ashlar::test {

using detail::Block;

constexpr std::size_t mib = 1 << 20;

struct Slabs : testing::Test {
  std::list<std::size_t> sizes;
  std::vector<Block> live;
  int made = 0;
  detail::Arena arena{2 * mib, [this](void* slab) {
                        for (const Block& block : live) EXPECT_NE(block.slab, slab) << "freed while in use";
                        EXPECT_EQ(sizes.remove_if([&](const std::size_t& size) { return &size == slab; }),
                                  1U);
                      }};

  std::size_t held() const { return std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}); }

  void take(std::size_t size, bool lasting) {
    std::optional<Block> block = arena.reuse(size, lasting);
    made += block ? 0 : 1;
    if (!block)
      block = arena.grow(size, lasting, [&](std::size_t bytes) { return &sizes.emplace_back(bytes); });
    EXPECT_LE(block->offset + size, *static_cast<std::size_t*>(block->slab));
    for (const Block& other : live) {
      const bool apart = other.offset >= block->offset + size || block->offset >= other.offset + other.size;
      EXPECT_TRUE(other.slab != block->slab || apart);
    }
    live.push_back(*block);
  }

  void drop_oldest(std::size_t count) {
    for (; count > 0; --count) {
      arena.give_back(live.front());
      live.erase(live.begin());
    }
  }
};

TEST_F(Slabs, SettleWhenSizesVaryAtRandom) {
  Random random(1);
  for (const double scale : {3e6, 5e7, 1e9}) {
    for (const double least : {0.02, 0.5, 0.9}) {
      std::size_t most_used = 0;
      int made_in_warm_up = 0;
      for (int round = 0; round < 1000; ++round) {
        if (round == 100) made_in_warm_up = made;
        const std::size_t old = live.size();
        const double cells = scale * random.real(least, 1);
        for (const double ncomp : {1, 3, 2}) take(static_cast<std::size_t>(ncomp * cells), true);
        for (int table = 0; table < 6; ++table)
          take(static_cast<std::size_t>(cells * random.real(1e-4, 0.03)), false);
        most_used = std::max(most_used, arena.used_bytes());
        drop_oldest(old);
      }
      EXPECT_LE(made - made_in_warm_up, 1) << "a round may still be the largest yet";
      EXPECT_LE(held(), 3 * most_used);
      drop_oldest(live.size());
      arena.free_unused();
      EXPECT_EQ(held(), 0U);
    }
  }
}

TEST_F(Slabs, SettleWhenAHugeAndASmallFieldAlternate) {
  for (int round = 0; round < 100; ++round) {
    if (round == 20) made = 0;
    take((round % 2 == 0 ? 20000 : 50) * mib, true);
    drop_oldest(1);
  }
  EXPECT_EQ(made, 0);
}

TEST_F(Slabs, FitFieldsThatAreMadeOnce) {
  for (std::size_t n = 1; n <= 20; ++n) {
    take(100 * n * mib, true);
    take(1000 * n, false);
  }
  EXPECT_EQ(held(), (21000 + 2) * mib);
}

TEST_F(Slabs, AreNotHeldBySmallBlocks) {
  take(1000 * mib, false);
  drop_oldest(1);
  take(1000, false);
  arena.free_unused();
  EXPECT_EQ(held(), 2 * mib);
}

}  // namespace ashlar::test
