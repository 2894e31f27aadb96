// Expressions: their values, their refusals, and the independence of copies.
#include "ashlar/inputs/expression.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <numbers>
#include <random>
#include <thread>
#include <vector>

#include "ashlar/core/error.hpp"

namespace ashlar {
namespace {

Formula parse(const std::string& text) { return detail::parse_expression(text, "f"); }

TEST(Expression, HasTheValueThatMathematicsGivesIt) {
  const std::pair<const char*, double> cases[] = {{"x + 10*y + 100*z + 1000*t", 7533},
                                                  {"-x^2", -9},
                                                  {"-2^2", -4},
                                                  {"-x**2", -9},
                                                  {"2^3^2", 512},
                                                  {"2^-1", 0.5},
                                                  {"2*-x", -6},
                                                  {"1/2", 0.5},
                                                  {"010 + 1", 11},
                                                  {"1.d-3*2", 2e-3},
                                                  {"1D2 + .5", 100.5},
                                                  {"pi", std::numbers::pi},
                                                  {"_pi", std::numbers::pi},
                                                  {"e", std::numbers::e},
                                                  {"log(x)", std::log(3.)},
                                                  {"log10 (1000)", 3},
                                                  {"log2(8)", 3},
                                                  {"erf(0) + erfc(0)", 1},
                                                  {"floor(-0.5)", -1},
                                                  {"ceil(0.5)", 1},
                                                  {"pow(x, 2)", 9},
                                                  {"hypot(x, 4)", 5},
                                                  {"fmod(t, x)", 1},
                                                  {"asinh(1e-20)", 1e-20},
                                                  {"sign(-x)", -1},
                                                  {"min(x, z, 1)", 1},
                                                  {"max(x, z)", 5},
                                                  {"x < 0.75 ? 1 : 10", 10},
                                                  {"x > 1 ? z <= 5 ? 1 : 2 : 3", 1},
                                                  {"1 < x && x != 4 || y == 0", 1},
                                                  {"(x > 1) == (y >= 1)", 1},
                                                  {"0.5 && 1", 1},
                                                  {"1 +\n\tx", 4},
                                                  {"(x - 3.1) / 0.3", (3 - 3.1) / 0.3}};
  for (const auto& [text, value] : cases) EXPECT_EQ(parse(text)({3, 3, 5}, 7), value) << text;
}

TEST(Expression, VariesWithTheVariablesThatItUses) {
  for (const auto& [text, in_space, in_time] : {std::tuple{"exp(1) * tan(2)", false, false},
                                                {"1 / z", true, false},
                                                {"sin(t)", false, true},
                                                {"t > 1 ? y : 0", true, true}}) {
    EXPECT_EQ(parse(text).varies_in_space(), in_space) << text;
    EXPECT_EQ(parse(text).varies_in_time(), in_time) << text;
    EXPECT_EQ(parse(text).name(), "f");
  }
}

TEST(Expression, RefusalsNameTheCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"0,5", "f: in '0,5': a comma outside a function's arguments (write decimals with a point)"},
      {"x > 0 ? 0,5 : 1", "with a point"},
      {"(0,5)", "with a point"},
      {"exp(0,5)", "with a point"},
      {"x=3", "compare with =="},
      {"x === 3", "compare with =="},
      {"0 < x < 1", "do not chain"},
      {"1 + r", "unknown variable 'r'"},
      {"T", "unknown variable 'T'"},
      {"sqr(x)", "did you mean sqrt?"},
      {"EXP(x)", "did you mean exp?"},
      {"x < 1 and y < 2", "write &&"},
      {"x < 1 & y != 2", "write &&"},
      {"x OR (y && z)", "write ||"},
      {"x | y", "write ||"},
      {"not x", "== 0"},
      {"!x", "== 0"},
      {"sin x", "'(' must follow sin"},
      {"2x", "missing before 'x'"},
      {"1 2", "missing before"},
      {"(x", "missing parenthesis"},
      {"x +", "unexpected end"},
      {"min()", "too few"},
      {"x ? 1", "else"},
      {"1/0", "inf, which is not finite"},
      {"sqrt(-1)", "nan, which is not finite"},
      {"1 \xe2\x88\x92 x", "outside ASCII"},
      {"\"x\"", "quote"},
      {"", "f: in ''"},
      {std::string(10001, '1'), "limit of 10000"}};
  for (const auto& [text, message] : cases) {
    try {
      parse(text);
      ADD_FAILURE() << "accepted " << text;
    } catch (const InputError& error) {
      EXPECT_PRED_FORMAT2(testing::IsSubstring, message, error.what());
    }
  }
}

TEST(Expression, CopiesAndMovesOutliveTheOriginal) {
  auto original = std::make_unique<Formula>(parse("x + t"));
  EXPECT_EQ((*original)({1, 0, 0}, 1), 2);
  const Formula copy = *original;
  const Formula moved = std::move(*original);
  original.reset();
  EXPECT_EQ(copy({2, 0, 0}, 3), 5);
  EXPECT_EQ(moved({4, 0, 0}, 5), 9);
}

TEST(Expression, ThreadsCopyAndEvaluateAtOnce) {
  const Formula shared = parse("x + 2 * t");
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int id = 0; id < 4; ++id) {
    threads.emplace_back([&shared, id] {
      for (int round = 0; round < 20; ++round) {
        const Formula own = shared.named("copy");
        for (int i = 0; i < 1000; ++i) ASSERT_EQ(own({1. * i, 0, 0}, id), i + 2 * id);
      }
    });
  }
}

TEST(Expression, RandomTokensGiveAFormulaOrAnInputError) {
  const std::vector<std::string> tokens = {"x", "t", "1",  "2.5",  "1d3",  "pi",   "(", ")",
                                           ")", "+", "-",  "*",    "**",   "?",    ":", ",",
                                           "<", "=", "&&", "min(", "pow(", "sin(", " "};
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text;
    for (auto n = 1 + random() % 8; n > 0; --n) text += tokens[random() % tokens.size()];
    try {
      parse(text)({1, 2, 3}, 4);
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
  EXPECT_LT(refused, 2950);
}

}  // namespace
}  // namespace ashlar
