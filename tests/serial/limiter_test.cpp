// The slope limiters against their usual form, as functions of the ratio of the two differences.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "ashlar/finite_volume/limiters.hpp"
#include "support/random_mesh.hpp"

namespace ashlar::test {

TEST(SlopeLimiters, AreSwebysFunctionsAndHaveNoPreferredSide) {
  Random random(17);
  for (int trial = 0; trial < 2000; ++trial) {
    const double behind = random.real(-1, 1);
    const double ahead = trial % 50 == 0 ? 0 : random.real(-3, 3);
    const double r = ahead / behind;
    const auto expect = [&](const auto& limiter, double phi) {
      EXPECT_NEAR(limiter(behind, ahead), phi * behind, 1e-15);
      EXPECT_EQ(limiter(behind, ahead), -limiter(-ahead, -behind));
      EXPECT_EQ(limiter(0, 0), 0);
    };
    expect(SlopeLimiter::Zero(), 0);
    expect(SlopeLimiter::Minmod(), std::clamp(r, 0.0, 1.0));
    expect(SlopeLimiter::VanLeer(), (r + std::abs(r)) / (1 + std::abs(r)));
    expect(SlopeLimiter::MonotonisedCentral(), std::max(0.0, std::min({2 * r, (1 + r) / 2, 2.0})));
    expect(SlopeLimiter::Superbee(), std::max({0.0, std::min(2 * r, 1.0), std::min(r, 2.0)}));
    expect(SlopeLimiter::Unlimited(), (1 + r) / 2);
  }
}

}  // namespace ashlar::test
