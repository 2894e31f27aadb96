// Exact sums, against the hardware's correctly rounded addition and against integers.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>

#include "ashlar/kernel/host_sum.hpp"
#include "support/random_mesh.hpp"

namespace ashlar::test {
namespace {

double exactly(std::vector<double> terms) {
  detail::HostSum sum;
  for (std::size_t at = 0; at < terms.size(); at += detail::HostSum::lanes) {
    sum.add(&terms[at], static_cast<int>(std::min<std::size_t>(detail::HostSum::lanes, terms.size() - at)));
  }
  return sum.total().rounded();
}

}  // namespace

TEST(ExactSum, RoundsTwoTermsAsAdditionDoes) {
  Random random(5);
  for (int trial = 0; trial < 20000; ++trial) {
    const int exponent = random.between(-1080, 1023);
    const double a = std::ldexp(random.real(-2, 2), exponent);
    const double b = std::ldexp(random.real(-2, 2), exponent - random.between(0, 60));
    ASSERT_EQ(exactly({a, b}), a + b) << a << " + " << b;
  }
}

TEST(ExactSum, BreaksTiesByTheSmallestTerm) {
  const double tiny = std::numeric_limits<double>::denorm_min();
  EXPECT_EQ(exactly({1, 0x1p-53}), 1);
  EXPECT_EQ(exactly({1, 0x1p-53, tiny}), 1 + 0x1p-52);
  EXPECT_EQ(exactly({-1 - 0x1p-52, -0x1p-53, tiny}), -1 - 0x1p-52);
}

TEST(ExactSum, SurvivesCancellationAndPassingOverflow) {
  Random random(6);
  std::vector<double> terms;
  std::int64_t units = 0;
  for (int n = 0; n < 30000; ++n) {
    // Runs of one exponent fill a bin until it must be emptied.
    const double large = std::ldexp(random.real(1, 2), n % 2 == 0 ? 1022 : random.between(-1070, 1022));
    const int small = random.between(-1000, 1000);
    terms.insert(terms.end(), {large, -large, small * 0x1p-40});
    units += small;
  }
  std::shuffle(terms.begin(), terms.end(), std::mt19937(7));
  EXPECT_EQ(exactly(terms), static_cast<double>(units) * 0x1p-40);
}

TEST(ExactSum, FollowsIeeeBeyondTheFinite) {
  const double inf = std::numeric_limits<double>::infinity();
  EXPECT_EQ(exactly({1e308, 1e308}), inf);
  EXPECT_EQ(exactly({1e308, -inf}), -inf);
  EXPECT_TRUE(std::isnan(exactly({inf, 1, -inf})));
  EXPECT_TRUE(std::isnan(exactly({1, std::nan("")})));
  EXPECT_EQ(std::bit_cast<std::uint64_t>(exactly({-0.0, 1, -1})), 0U);
}

}  // namespace ashlar::test
