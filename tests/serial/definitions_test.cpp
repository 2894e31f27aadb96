// The `define` section, and numbers that are expressions.
#include <cmath>
#include <numbers>

#include "ashlar/inputs/idle_overrides.hpp"
#include "support/defined.hpp"
#include "support/expect.hpp"

namespace ashlar::test {
namespace {

InputValue key_of(const std::string& definitions, const std::string& text) {
  return defined("define: {" + definitions + "}", {"key=" + text})["key"];
}

TEST(Definitions, ServeNumbersAndFormulas) {
  const std::string names = "L: 0.3, dx: L/3, n: 2^6, r2d2: x^2 + y^2, hot: r2d2 < L, T: phi";
  EXPECT_EQ(key_of(names, "5/3").number(), 5.0 / 3);
  EXPECT_EQ(key_of(names, "2 * pi").real_vect()[2], 2 * std::numbers::pi);
  EXPECT_EQ(key_of(names, "[n, n/2, 'max(1, 2)']").int_vect(1, 99), IntVect(64, 32, 2));
  EXPECT_EQ(key_of(names, "0.3/0.1").integer(1, 9), 3);  // 2.9999999999999996
  EXPECT_EQ(key_of(names, "hot ? r2d2 : -1").formula()({0.25, 0.25, 9}, 0), 0.125);
  const Formula law = key_of(names, "e + 2*T").formula({"e", "unused", "phi"});
  EXPECT_EQ(law({}, 0, std::vector{1.0, 0.0, 20.0}), 41);
  EXPECT_TRUE(law.uses_variable(2) && !law.uses_variable(1) && !law.varies_in_space());
  EXPECT_TRUE(fails_with("key: uses phi, and was given no value", [&] { law({}, 0, std::vector{1.0}); }));
  EXPECT_FALSE(key_of("moving: 0", "moving ? t : 1").formula_in_time().varies_in_time());
}

TEST(Definitions, KeepTheirOrderUnderOverrides) {
  const std::string file = "define: {a: 1, b: 10*a}\nkey: b";
  EXPECT_EQ(defined(file, {"define.a=2"})["key"].number(), 20);
  EXPECT_EQ(defined(file, {"define={a: 3, c: b+1}", "key=c"})["key"].number(), 31);
}

TEST(Definitions, TablesAreLinearBetweenRowsAndConstantBeyond) {
  const Formula k =
      key_of("top: 8, k: {table: [[1, 5], [2, 7], [4, 3], [5, 3], [top, 9]]}", "k(x)").formula();
  for (const auto& [x, value] :
       {std::pair{-9., 5.}, {1, 5}, {1.5, 6}, {2, 7}, {3.5, 4}, {4.5, 3}, {6.5, 6}, {8, 9}, {99, 9}})
    EXPECT_EQ(k({x, 0, 0}, 0), value) << x;
  EXPECT_TRUE(std::isnan(k({std::nan(""), 0, 0}, 0)));
  EXPECT_EQ(key_of("k: {table: [[1, 5]]}", "k(0) + k(2)").number(), 10);
  const Datasets squares{
      {"d", dataset(2, {2, 101, 1}, [](const IntVect& p) { return std::pow(p[1], 1 + p[0]); })}};
  EXPECT_EQ(defined("define: {k: {table: {file: f, dataset: d}}}\nkey: k(70.5)", {}, squares)["key"].number(),
            4970.5);
}

TEST(Definitions, FaultsNameTheKeyAndTheCause) {
  std::string doubling = "a0: x";
  for (int n = 1; n < 60; ++n) doubling += detail::cat(", a", n, ": a", n - 1, "*a", n - 1);
  const std::string cases[][3] = {
      {"a: a + 1", "1", "define.a: is circular"},
      {"a: b, b: a", "1", "define.a: uses b, which is defined later"},
      {"sin: 1", "1", "define.sin: the name sin is taken"},
      {"e: 1", "1", "define.e: the name e is taken"},
      {"phi: 1", "1", "define.phi: the name phi is taken"},
      {"2a: 1", "1", "does not start with a digit"},
      {"power: 1, a: 2*powr", "a",
       "unknown name 'powr' (did you mean power?), which comes from in.yaml:1: define.a"},
      {"power: 1", "powre", "did you mean power?"},
      {"a: sqr(2)", "1", "define.a: in 'sqr(2)': unknown name 'sqr' (did you mean sqrt?)"},
      {"a: 1/0", "1", "define.a: in '1/0': the value is inf"},
      {"a: [1, 2]", "1", "define.a: expected a number, an expression, a table or an array"},
      {"a: {fil: f}", "1", "did you mean file?"},
      {"a: {file: f}", "1", "define.a.dataset: is required"},
      {"a: {table: [[1, 2], [1, 3]]}", "1", "define.a.table: is out of order: row [1]"},
      {"a: {table: [[1, 2, 3]]}", "1", "define.a.table[0]: expected a row of two numbers"},
      {"a: {table: []}", "1", "has no rows"},
      {"a: {table: [[1, 2]]}", "2*a", "'(' must follow a"},
      {"a: x", "a(x, y, z)", "a is an array or a value, which takes no arguments"},
      {"a: x < 1 and y < 1", "1", "define.a: in 'x < 1 and y < 1': write &&"},
      {"a: -1 -1 -1", "1", "define.a: expected one number"},
      {doubling, "1", "define.a14: in 'a13*a13': with its names written out, it is over the limit of 20000"}};
  for (const auto& fault : cases)
    EXPECT_TRUE(fails_with(fault[2], [&] { key_of(fault[0], fault[1]).formula({"phi"}); })) << fault[0];

  EXPECT_TRUE(fails_with("found 'a', which varies in space", [] { key_of("a: x", "a").number(); }));
  EXPECT_TRUE(fails_with("found '7/2', which is 3.5", [] { key_of("a: 1", "7/2").integer(0, 9); }));
  EXPECT_TRUE(fails_with("a list of three", [] { key_of("a: 1", "0 -1 -1").real_vect(); }));
  const Inputs unused = defined("define: {T: phi, typo: 2*phy}");
  EXPECT_TRUE(fails_with("define.typo: unknown name 'phy' (did you mean phi?)",
                         [&] { detail::Definitions::of(unused).check_against({"phi"}); }));
}

TEST(Definitions, AListWithoutBracketsIsNoSubtraction) {
  for (const char* text : {"-pi -pi -pi", "0 -L/2 -L/2", "-(L + 1) -(L + 1) +1", "-2 * L -2 * L -2 * L"}) {
    EXPECT_TRUE(fails_with("a list of three", [&] { key_of("L: 4", text).real_vect(); })) << text;
    EXPECT_TRUE(fails_with("a space on both sides", [&] { key_of("L: 4", text).number(); })) << text;
  }
  for (const char* text : {"1 - L", "1-L", " -3", "1 + -L", "(1 -L)", "3 * -1", "min(1, -3)", "-30e-1 * 1"})
    EXPECT_EQ(key_of("L: 4", text).real_vect()[1], -3) << text;
}

TEST(Definitions, CannotTakeAnAppsVariableForABuiltInName) {
  const std::string names = "p: 0.4*e, q: 2*p, euler: exp(1)";
  EXPECT_TRUE(
      fails_with("is Ashlar's own e in in.yaml:1: define.p", [&] { key_of(names, "q").formula({"e"}); }));
  EXPECT_EQ(key_of(names, "q").formula({"rho"})({}, 0), 0.8 * std::numbers::e);
  EXPECT_EQ(key_of(names, "e + floor(euler)").formula({"e"})({}, 0, std::vector{5.0}), 7);
}

TEST(Definitions, AnUnknownNameGetsWhatItsKeyAllows) {
  const std::vector<std::string> columns = {"phi_min", "phi_max", "mid_phi"};
  EXPECT_TRUE(fails_with("(did you mean mid_phi?)", [&] { key_of("", "mid > 3").formula(columns); }));
  EXPECT_TRUE(fails_with("(did you mean phi_min or phi_max?)", [&] { key_of("", "phi").formula(columns); }));
  EXPECT_TRUE(fails_with("(expected x, y, z, L, pi or e)", [] { key_of("L: 1", "phi").formula(); }));
  EXPECT_TRUE(fails_with("(expected x, y, z, t, pi or e)", [] { key_of("", "phi").formula_in_time(); }));
  EXPECT_TRUE(fails_with("(expected pi or e)", [] { key_of("", "phi").number(); }));
}

TEST(Definitions, AnOverrideThatNothingUsesIsWarnedOf) {
  const auto warnings = [](const std::vector<std::string>& overrides) {
    return detail::idle_overrides(defined("define: {c: 0, D: 1}\nkey: D", overrides));
  };
  ASSERT_EQ(warnings({"define.d=2"}).size(), 1U);
  EXPECT_TRUE(warnings({"define.d=2"})[0].ends_with("nothing uses it (did you mean D?)"));
  EXPECT_TRUE(warnings({"define.c=2", "define.d=2", "key=[1, 2*d]"}).empty());
}

TEST(Definitions, AnArrayThatFitsOnlyWhenTransposedIsWarnedOf) {
  const auto warns = [](int rank, const IntVect& shape, const IntVect& cells) {
    detail::DomainArray array({rank, shape, 1, nullptr}, "a");
    array.lay_over({Box(0, cells - 1), {0, 0, 0}, {1, 1, 1}, {false, false, false}});
    return !array.transposition_warning(cells).empty();
  };
  EXPECT_TRUE(warns(3, {2, 3, 4}, {4, 3, 2}) && warns(3, {1, 3, 4}, {4, 3, 1}));
  EXPECT_TRUE(warns(2, {3, 4, 1}, {4, 1, 3}) && warns(3, {3, 4, 1}, {4, 3, 9}));
  EXPECT_FALSE(warns(3, {4, 3, 4}, {4, 3, 4}) || warns(2, {4, 3, 1}, {1, 4, 3}) ||
               warns(3, {8, 6, 4}, {4, 3, 2}));
}

TEST(Definitions, AnArrayOfFewerDimensionsLiesAlongTheAxesThatAreNotFlat) {
  const Datasets data{{"d", dataset(2, {4, 3, 1}, [](const IntVect& p) { return p[0] + 10 * p[1]; })}};
  const auto value_on = [&](const IntVect& cells, const RealVect& position) {
    const Geometry geom(Box(0, cells - 1), {0, 0, 0}, {1, 1, 1}, {false, false, false});
    return defined("define: {a: {file: f, dataset: d}}\nkey: a", {}, data, &geom)["key"].formula()(position,
                                                                                                   0);
  };
  EXPECT_EQ(value_on({9, 9, 1}, {0.3, 0.9, 0.5}), 21);
  EXPECT_EQ(value_on({9, 1, 9}, {0.3, 0.9, 0.5}), 11);
  EXPECT_EQ(value_on({1, 9, 9}, {0.3, 0.9, 0.5}), 13);
  EXPECT_EQ(value_on({9, 9, 1}, {-5, 1, 0}), 20);
  EXPECT_TRUE(fails_with("define.a: has 2 dimension(s), and needs 3", [&] { value_on(9, {}); }));
}

}  // namespace
}  // namespace ashlar::test
