// The elementary functions of expressions, against the C library's in long double.
#include "ashlar/expression/elementary.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace ashlar::elementary_test {
namespace {

namespace own = detail::elementary;
using Limits = std::numeric_limits<double>;
using std::numbers::pi;

constexpr int draws = 4000;

/// Where long double is no wider than double, the reference has an error of its own.
constexpr double reference_error = std::numeric_limits<long double>::digits > 53 ? 0 : 3;

struct Unary {
  const char* name;
  double (*function)(double);
  long double (*reference)(long double);
  double ulps;
  double lo, hi;  ///< where the function varies most
  int parity;     ///< 1 if even, -1 if odd
};

const Unary unaries[] = {
    {"exp", own::exp, expl, 0.55, -746, 710, 0},    {"log", own::log, logl, 0.56, 0.5, 2, 0},
    {"log2", own::log2, log2l, 0.58, 0.5, 2, 0},    {"log10", own::log10, log10l, 0.58, 0.5, 2, 0},
    {"cbrt", own::cbrt, cbrtl, 0.55, -8, 8, -1},    {"sin", own::sin, sinl, 0.58, -2e6, 2e6, -1},
    {"cos", own::cos, cosl, 0.58, -2e6, 2e6, 1},    {"tan", own::tan, tanl, 0.62, -2e6, 2e6, -1},
    {"asin", own::asin, asinl, 0.8, -1, 1, -1},     {"acos", own::acos, acosl, 0.8, -1, 1, 0},
    {"atan", own::atan, atanl, 0.8, -4, 4, -1},     {"sinh", own::sinh, sinhl, 0.65, -711, 711, -1},
    {"cosh", own::cosh, coshl, 0.55, -711, 711, 1}, {"tanh", own::tanh, tanhl, 0.65, -21, 21, -1},
    {"asinh", own::asinh, asinhl, 0.6, -4, 4, -1},  {"acosh", own::acosh, acoshl, 0.6, 1, 4, 0},
    {"atanh", own::atanh, atanhl, 0.6, -1, 1, -1},  {"erf", own::erf, erfl, 1, -6, 6, -1},
    {"erfc", own::erfc, erfcl, 1, -6, 28, 0}};

struct Binary {
  const char* name;
  double (*function)(double, double);
  long double (*reference)(long double, long double);
  double ulps;
};

const Binary power = {"pow", own::pow, powl, 0.58};
const Binary binaries[] = {power, {"atan2", own::atan2, atan2l, 0.8}, {"hypot", own::hypot, hypotl, 0.51}};

bool same_bits(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
         (std::isnan(a) && std::isnan(b));
}

/// In units of the last place. A wrong sign, infinity or NaN is infinitely wrong. A subnormal result is
/// rounded twice, for which it is allowed a quarter of a unit.
double error_of(double value, long double exact) {
  const auto nearest = static_cast<double>(exact);
  if (same_bits(value, nearest)) return 0;
  if (!std::isfinite(value) || !std::isfinite(nearest) || exact == 0 ||
      std::signbit(value) != std::signbit(nearest)) {
    return Limits::infinity();
  }
  const int exponent = std::ilogb(exact);
  const auto error = static_cast<double>(std::ldexp(std::abs(value - exact), 52 - std::max(exponent, -1022)));
  return error - reference_error - (exponent < -1022 ? 0.25 : 0);
}

/// The values at which some function is special, or changes its method, with their neighbours and negatives.
std::vector<double> landmarks() {
  std::vector<double> values = {Limits::quiet_NaN()};
  for (const double x : {0.,
                         Limits::min(),
                         0x1p-300,
                         0x1p-27,
                         0.5,
                         std::sqrt(0.5),
                         pi / 4,
                         1.,
                         1.5,
                         2.,
                         3.,
                         20.,
                         28.,
                         40.,
                         709.782712893384,
                         710.4758600739439,
                         745.1332191019411,
                         1075.,
                         0x1p20,
                         0x1p30,
                         0x1p52,
                         0x1p53,
                         0x1p100,
                         0x1p200,
                         0x1p300,
                         Limits::max()}) {
    for (const double near : {std::nextafter(x, 0), x, std::nextafter(x, Limits::infinity())}) {
      values.insert(values.end(), {near, -near});
    }
  }
  return values;
}

class Elementary : public testing::Test {
 protected:
  double uniform(double lo, double hi) { return std::uniform_real_distribution(lo, hi)(random_); }
  double any_double() { return std::bit_cast<double>(random_()); }

  /// Of either sign, and spread evenly over the exponents in a range.
  double scattered(double lo, double hi) {
    return std::exp2(uniform(lo, hi)) * (random_() % 2 == 0 ? 1 : -1);
  }

  std::vector<double> arguments(const Unary& f) {
    std::vector<double> values = landmarks();
    for (int n = 0; n < draws; ++n) {
      values.insert(values.end(), {any_double(), uniform(f.lo, f.hi), uniform(-2, 2), scattered(-60, 60),
                                   1 + scattered(-53, 0), scattered(-1074, -1000)});
    }
    return values;
  }

  static testing::AssertionResult is_accurate(const Binary& f, double x, double y) {
    const double error = error_of(f.function(x, y), f.reference(x, y));
    if (error <= f.ulps) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << f.name << "(" << x << ", " << y << ") is off by " << error << " ulp";
  }

 private:
  std::mt19937_64 random_{1};
};

TEST_F(Elementary, FunctionsOfOneArgumentAreAccurateEverywhere) {
  for (const Unary& f : unaries) {
    double worst = 0;
    double where = 0;
    for (const double x : arguments(f)) {
      const double error = error_of(f.function(x), f.reference(x));
      if (error > worst) std::tie(worst, where) = std::pair(error, x);
    }
    EXPECT_LE(worst, f.ulps) << f.name << " at " << std::hexfloat << where;
  }
}

TEST_F(Elementary, FunctionsOfTwoArgumentsAreAccurateEverywhere) {
  const std::vector<double> special = landmarks();
  for (const Binary& f : binaries) {
    for (const double x : special) {
      for (const double y : special) ASSERT_TRUE(is_accurate(f, x, y));
    }
    for (int n = 0; n < draws; ++n) {
      ASSERT_TRUE(is_accurate(f, scattered(-1074, 1024), scattered(-1074, 1024)));
      ASSERT_TRUE(is_accurate(f, uniform(-4, 4), uniform(-4, 4)));
      const double x = scattered(-1074, 1020);
      ASSERT_TRUE(is_accurate(f, x, x * scattered(-4, 4)));
    }
  }
}

TEST_F(Elementary, PowersAreAccurateFromUnderflowToOverflow) {
  for (int n = 0; n < draws; ++n) {
    for (const double x : {uniform(0.5, 2), 1 + scattered(-52, -1), std::abs(scattered(-1074, 1024))}) {
      const double y = uniform(-750, 715) / std::log(x);
      ASSERT_TRUE(is_accurate(power, x, y));
      ASSERT_TRUE(is_accurate(power, -x, std::round(y)));
    }
  }
}

TEST_F(Elementary, AnglesNextToMultiplesOfARightAngleKeepTheirDigits) {
  // The first two are within 1e-18 of one.
  std::vector<double> angles = {std::ldexp(6381956970095103., 797), 0x1.6c6cbc45dc8dep+5};
  for (int n = 0; n < draws; ++n) {
    angles.push_back(static_cast<double>(std::round(scattered(0, 40)) * std::numbers::pi_v<long double> / 2));
  }
  for (const double x : angles) {
    ASSERT_LE(error_of(own::sin(x), sinl(x)), 0.55) << x;
    ASSERT_LE(error_of(own::cos(x), cosl(x)), 0.55) << x;
    ASSERT_LE(error_of(own::tan(x), tanl(x)), 0.55) << x;
  }
}

TEST_F(Elementary, SymmetriesHoldToTheBit) {
  for (const Unary& f : unaries) {
    if (f.parity == 0) continue;
    for (const double x : arguments(f))
      ASSERT_PRED2(same_bits, f.function(-x), f.parity * f.function(x)) << f.name;
  }
  for (int n = 0; n < draws; ++n) {
    const double x = scattered(-4, 4);
    const double y = scattered(-4, 4);
    ASSERT_EQ(own::hypot(x, y), own::hypot(-y, x));
    ASSERT_EQ(own::atan2(-y, x), -own::atan2(y, x));
  }
}

TEST_F(Elementary, SmallAnglesHaveTheSameBitsByEitherRoute) {
  EXPECT_TRUE(own::is_small_angle(-1e6));
  for (int n = 0; n < draws; ++n) {
    const double x = scattered(-30, 30);
    if (!own::is_small_angle(x)) continue;
    ASSERT_EQ(own::sin_of_small(x), own::sin(x));
    ASSERT_EQ(own::cos_of_small(x), own::cos(x));
    ASSERT_EQ(own::tan_of_small(x), own::tan(x));
  }
}

TEST_F(Elementary, WhatADoubleCanHoldIsExact) {
  for (int k = -1074; k < 1024; ++k) {
    ASSERT_EQ(own::pow(2, k), std::ldexp(1., k));
    ASSERT_EQ(own::log2(std::ldexp(1., k)), k);
  }
  for (int k = -307; k <= 308; ++k) ASSERT_EQ(own::log10(std::stod("1e" + std::to_string(k))), k);
  for (int n = 2; n < 1000; ++n) {
    const double x = n;
    int k = 0;
    for (double product = 1; std::abs(product) < 0x1p53; product *= -x) ASSERT_EQ(own::pow(-x, k++), product);
    ASSERT_EQ(own::pow(x * x, 0.5), x);
    ASSERT_EQ(own::pow(x * x, 1.5), x * x * x);
    ASSERT_EQ(own::cbrt(x * x * x), x);
    ASSERT_EQ(own::hypot(x * x - 1, 2 * x), x * x + 1);
    const double any = scattered(-1074, 1024);
    ASSERT_EQ(own::pow(any, 1), any);
    ASSERT_EQ(own::hypot(any, 0), std::abs(any));
  }
}

TEST_F(Elementary, FamiliarValuesAreTheNearestDoubles) {
  EXPECT_EQ(own::exp(0), 1);
  EXPECT_EQ(own::exp(1), std::numbers::e);
  EXPECT_EQ(own::log(std::numbers::e), 1);
  EXPECT_EQ(own::log(2), std::numbers::ln2);
  EXPECT_EQ(own::log(3), std::log(3.));
  EXPECT_EQ(own::log(10), std::numbers::ln10);
  EXPECT_EQ(own::pow(2, 0.5), std::numbers::sqrt2);
  for (int k = -22; k < 0; ++k) EXPECT_EQ(own::pow(10, k), 1 / own::pow(10, -k)) << k;
  EXPECT_EQ(own::sin(pi / 2), 1);
  EXPECT_EQ(own::cos(pi), -1);
  EXPECT_EQ(own::atan(1), pi / 4);
  EXPECT_EQ(own::asin(1), pi / 2);
  EXPECT_EQ(own::acos(-1), pi);
  EXPECT_EQ(own::atan2(1, -1), 3 * pi / 4);
  EXPECT_EQ(own::asinh(1e-20), 1e-20);
  EXPECT_EQ(own::erfc(0), 1);
}

}  // namespace
}  // namespace ashlar::elementary_test
