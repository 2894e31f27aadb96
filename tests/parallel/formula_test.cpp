// Expressions in kernels, against muparser and the host: tables, arrays, variables and walls.
#include <muParser.h>

#include <cmath>
#include <random>

#include "support/defined.hpp"
#include "support/fields.hpp"

namespace ashlar::test {
namespace kernels {

// As a user would, with components 0 and 1 of `u` as the variables.
void evaluate_in_a_kernel(MultiFab& out, const MultiFab& u, const Geometry geom, const FormulaView f) {
  ParallelFor(
      std::tie(out, u), Grow{out.nghost()},
      KOKKOS_LAMBDA(int i, int j, int k, Array4<double> result, Array4<const double> v) {
        result(i, j, k) = f(geom.position({i, j, k}), v(i, j, k, 0), v(i, j, k, 1));
      });
}

}  // namespace kernels
namespace {

Formula expression(const std::string& text, const std::string& definitions = "",
                   const Datasets& datasets = {}, const Geometry* geom = nullptr) {
  return defined("define: {" + definitions + "}", {"key=" + text}, datasets, geom)["key"].formula_in_time(
      {"u", "v"});
}

// muparser with the C library's functions. With a `jitter`, each result is moved by an ulp either way.
class Muparser {
 public:
  Muparser(const std::string& text, std::mt19937* jitter) : jitter_(jitter) {
    parser_.ClearFun();
    for (std::size_t n = 0; n < std::size(unary); ++n) {
      unary_[n] = {this, unary[n].second};
      parser_.DefineFunUserData(
          unary[n].first,
          +[](void* data, double a) {
            const auto [self, f] = *static_cast<Bound*>(data);
            return self->jittered(f(a));
          },
          &unary_[n]);
    }
    parser_.DefineFunUserData("pow", binary<std::pow>, this);
    parser_.DefineFunUserData("atan2", binary<std::atan2>, this);
    parser_.DefineFunUserData("hypot", binary<std::hypot>, this);
    parser_.DefineFun("fmod", +[](double a, double b) { return std::fmod(a, b); });
    parser_.DefineFun("min", +[](double a, double b) { return std::min(a, b); });
    parser_.DefineFun("max", +[](double a, double b) { return std::max(a, b); });
    for (int n = 0; n < 6; ++n) parser_.DefineVar(std::string(1, "xyztuv"[n]), &values_[n]);
    parser_.EnableOptimizer(false);
    parser_.SetExpr(text);
  }

  double operator()(const std::array<double, 6>& values) {
    values_ = values;
    return parser_.Eval();
  }

  static constexpr std::pair<const char*, double (*)(double)> unary[] = {
      {"sin", std::sin},   {"cos", std::cos},     {"tan", std::tan},     {"asin", std::asin},
      {"acos", std::acos}, {"atan", std::atan},   {"sinh", std::sinh},   {"cosh", std::cosh},
      {"tanh", std::tanh}, {"asinh", std::asinh}, {"acosh", std::acosh}, {"atanh", std::atanh},
      {"exp", std::exp},   {"log", std::log},     {"log2", std::log2},   {"log10", std::log10},
      {"sqrt", std::sqrt}, {"cbrt", std::cbrt},   {"abs", std::fabs},    {"erf", std::erf},
      {"erfc", std::erfc}, {"floor", std::floor}, {"ceil", std::ceil},   {"round", std::round}};

 private:
  using Bound = std::pair<Muparser*, double (*)(double)>;

  template <double (*F)(double, double)>
  static double binary(void* self, double a, double b) {
    return static_cast<Muparser*>(self)->jittered(F(a, b));
  }
  double jittered(double value) const {
    return jitter_ == nullptr ? value : value * ((*jitter_)() % 2 == 0 ? 1 + 0x1p-52 : 1 - 0x1p-52);
  }

  std::mt19937* jitter_;
  std::array<Bound, std::size(unary)> unary_{};
  std::array<double, 6> values_{};
  mu::Parser parser_;
};

// Earlier parts come back, so that the graph shares them.
std::string random_expression(std::mt19937& random, int depth, std::vector<std::string>& parts) {
  const auto pick = [&](const auto& list) { return *(std::begin(list) + random() % std::size(list)); };
  const auto part = [&] { return random_expression(random, depth - 1, parts); };
  if (depth == 0 || random() % 8 == 0) return pick(parts);
  std::string text;
  const auto kind = random() % 10;
  const std::string a = part();
  if (kind < 3) {
    text = detail::cat(pick(Muparser::unary).first, '(', a, ')');
  } else if (kind == 3) {
    text = random() % 2 == 0 ? "(-" + a + ")" : "(" + a + "^2)";
  } else if (const std::string b = part(); kind == 4) {
    text = detail::cat(pick(std::array{"pow", "atan2", "hypot", "fmod", "min", "max"}), '(', a, ',', b, ')');
  } else if (const char* op = pick(std::array{"<", "<=", ">", ">=", "==", "!=", "&&", "||"}); kind == 5) {
    const std::string then = part();
    text = detail::cat('(', a, op, b, '?', then, ':', part(), ')');
  } else {
    text = detail::cat('(', a, pick(std::array{"+", "+", "-", "*", "*", "/"}), b, ')');
  }
  if (text.size() < 60) parts.push_back(text);
  return text;
}

struct InKernels : testing::Test {
  Geometry geom{Box({-2, 0, 1}, {6, 2, 2}), {0.1, -0.4, 0.2}, {0.9, 0.7, 1.9}, {false, false, false}};
  MultiFab variables{chopped(geom, {5, 3, 1}), 2, 0};
  MultiFab out{variables.layout(), 1, 0};
  double time = 0.37;

  static double variable(const IntVect& p, int n) { return 0.3 + 0.7 * n + 0.01 * p[0] - 0.02 * p[1]; }
  void SetUp() override { assign_valid(variables, variable); }

  double on_host(const Formula& formula, const IntVect& p) const {
    return formula(geom.position(p), time, std::vector{variable(p, 0), variable(p, 1)});
  }

  // Both ways of running it give the host's bits.
  void expect_the_hosts_bits(const Formula& formula) {
    const auto expected = [&](const MFIter&, const IntVect& p, int) { return on_host(formula, p); };
    out.set(formula, geom, variables, 0, time);
    EXPECT_TRUE(holds(out, expected));
    out.set(0);
    const DeviceFormula compiled(formula, out.layout(), geom);
    kernels::evaluate_in_a_kernel(out, variables, geom, compiled.at(time));
    EXPECT_TRUE(holds(out, expected));
  }
};

TEST_F(InKernels, RandomExpressionsAgreeWithMuparserToAFewUlp) {
  std::mt19937 random(14);
  std::mt19937 jitter(15);
  int compared = 0;
  for (int trial = 0; trial < 150; ++trial) {
    std::vector<std::string> parts = {"x", "y", "z", "t", "t", "u", "v", "0.5", "3", "1.7"};
    const std::string text = "x + " + random_expression(random, 2 + trial % 4, parts);
    SCOPED_TRACE(text);
    const Formula formula = expression(text);
    Muparser exact(text, nullptr);
    Muparser jittered(text, &jitter);
    for_each_point(geom.domain(), [&](const IntVect& p) {
      const RealVect at = geom.position(p);
      const std::array values{at[0], at[1], at[2], time, variable(p, 0), variable(p, 1)};
      const double want = exact(values);
      const double ulp = 0x1p-52 * std::abs(want);
      // Where an ulp in a function's result matters more than this, no two libraries agree.
      for (int n = 0; n < 8; ++n) {
        if (!(std::abs(jittered(values) - want) <= 2 * ulp)) return;
      }
      ++compared;
      EXPECT_NEAR(on_host(formula, p), want, 4 * ulp);
    });
    expect_the_hosts_bits(expression("abs(w) < 1e300 ? w : 7", "w: '" + text + "'"));
  }
  EXPECT_GT(compared, 150 * geom.domain().num_points() / 2);
}

TEST_F(InKernels, LargeExpressionsFitTheRegisters) {
  std::string terms = "x";
  std::string backwards = "x";
  std::string nested = "x";
  std::string long_sum = "x";
  for (int n = 1; n <= 100; ++n) {
    terms += detail::cat("+sin(", n, "*t+y)");              // more parts in t than are hoisted,
    backwards += detail::cat("+u*sin(", 101 - n, "*t+y)");  // and more shared values than there are registers
    nested = detail::cat("x*", n, "+y*(", nested, ')');
  }
  while (long_sum.size() < 9990) long_sum += "+y";
  for (const std::string& text : {terms, "(" + terms + ")*(" + backwards + ")", nested, long_sum})
    expect_the_hosts_bits(expression(text));
  for (const char* text : {"2.5", "t", "z", "v", "x < 0.5 ? 1 : 2", "sin(1e22*x)", "k(u) + k(t) + m(x)"})
    expect_the_hosts_bits(
        expression(text, "k: {table: [[0, 1], [0.3, 5], [0.33, 2]]}, m: {table: [[0, 0], [1, 9]]}"));
  expect_the_hosts_bits([](double t) { return 2 * t; });
}

TEST_F(InKernels, FaultsNameTheFirstCell) {
  EXPECT_TRUE(fails_with("key: is -inf at cell (4,0,1)",
                         [&] { out.set(expression("x > 0.66 ? log(0*x) : x > 0.8 ? 1/0 : 1"), geom); }));
  EXPECT_TRUE(fails_with("is 3e+99 at cell (-2,0,1)",
                         [&] { FabArray<float>(out.layout(), 1, 0).set(expression("3e99 + x"), geom); }));
  EXPECT_TRUE(fails_with("key: uses v", [&] { out.set(expression("v"), geom, out); }));
  EXPECT_TRUE(fails_with("is a host function", [&] {
    DeviceFormula([](double x, double, double) { return x; }, out.layout(), geom);
  }));
}

// Rows longer than a CPU's lanes, and enough cells that a GPU takes them in batches, the last of them short.
TEST(LargeFields, AreSetAsAKernelSetsThemCellByCell) {
  const Geometry geom = unit_cube({531, 120, 33});
  MultiFab variables(chopped(geom, {531, 120, 19}), 2, 0);
  variables.set(expression("sin(9*x*y) + z"), geom);
  variables.set(expression("z - x"), geom, 1);
  MultiFab by_rows(variables.layout(), 1, 0);
  MultiFab by_cells(variables.layout(), 1, 0);
  std::string many_in_x = "y";
  for (int n = 1; n < 20; ++n) many_in_x += detail::cat("+z*(x*", n, "-1)");
  for (const std::string& text : {many_in_x, std::string("exp(-9*((x-t)^2 + (y-0.5)^2 + (1-z)^2))"),
                                  std::string("k(k(u))*k(x) - k(y)/(x < z ? 2 : 3 + v)")}) {
    const Formula formula = expression(text, "k: {table: [[0, 1], [0.3, 0.2], [0.9, 0.7], [1.5, 0]]}");
    by_rows.set(formula, geom, variables, 0, 0.3);
    const DeviceFormula compiled(formula, variables.layout(), geom);
    kernels::evaluate_in_a_kernel(by_cells, variables, geom, compiled.at(0.3));
    by_rows.add(by_cells, -1);
    EXPECT_EQ(norm_inf(by_rows), 0) << text;
  }
}

TEST(Tables, AreWhatAScanOfTheirRowsGives) {
  const Geometry geom = unit_cube({70, 4, 1});
  MultiFab field(chopped(geom, 70), 1, 0);
  for (const int rows : {1, 2, 3, 8, 9, 10, 37}) {
    const auto row_value = [](int row) { return row * row % 7; };
    std::string table;
    for (int row = 0; row < rows; ++row)
      table += detail::cat(row > 0 ? ",[" : "[", row, ",", row_value(row), "]");
    // Along each line of cells it rises, falls, rises and falls, or is scattered. Some are on a row.
    const auto argument = [rows](const IntVect& p, int) {
      const int i = p[0];
      return std::array{i - 3, 4 * rows - i / 3, 30 - std::abs(i - 35), i * 29 % (4 * rows + 9) - 4}[p[1]] /
             4.0;
    };
    assign_valid(field, argument);
    field.set(expression("k(u)", "k: {table: [" + table + "]}"), geom, field);
    EXPECT_TRUE(holds(field, [&](const MFIter&, const IntVect& p, int) {
      double value = row_value(0);
      for (int row = 1; row < rows; ++row)
        value += (row_value(row) - row_value(row - 1)) * std::clamp(argument(p, 0) - (row - 1), 0.0, 1.0);
      return value;
    })) << rows;
  }
}

// Element e of n holds the fractions from e / n up to (e + 1) / n, which whole numbers decide exactly.
IntVect element_at(const IntVect& index, IndexType type, const IntVect& cells, const IntVect& shape) {
  return max(0, min(coarsen((2 * index + 1 - type.nodal()) * shape, 2 * cells), shape - 1));
}

TEST(Arrays, GiveEachPointTheElementThatHoldsIt) {
  Random random(5);
  for (int trial = 0; trial < 12; ++trial) {
    const IntVect cells(24, 10 + trial, 7);
    const IntVect shape = std::array{cells, 2 * cells, IntVect(3, 1, 2), IntVect(131, 67, 45)}[trial % 4];
    const Geometry geom(Box(0, cells - 1), {-0.3, 0.1, 7}, {0.3, 0.7, 7.1}, {false, false, false});
    const IndexType type = trial % 3 == 0 ? IndexType::face(trial % 2) : IndexType::cell();
    const Datasets data{{"a", dataset(3, shape, [](const IntVect& p) { return tag(p); }, {16, 5, 4})},
                        {"b", dataset(3, {1, 1, 3}, [](const IntVect& p) { return 0.25 * p[2]; })}};
    const Formula formula =
        expression("a + b", "a: {file: f, dataset: a}, b: {file: f, dataset: b}", data, &geom);
    MultiFab field(random_layout(random, geom.domain(), 6, trial % 2 == 1), 1, 0, type);
    const auto expected = [&](const MFIter&, const IntVect& p, int) {
      return tag(element_at(p, type, cells, shape)) + 0.25 * element_at(p, type, cells, {1, 1, 3})[2];
    };
    field.set(formula, geom);
    EXPECT_TRUE(holds(field, expected));
    if (type != IndexType::cell()) continue;
    MultiFab grown(field.layout(), 1, 2);
    const DeviceFormula compiled(formula, grown.layout(), geom, 2);
    MultiFab unused(grown.layout(), 2, 2);
    unused.set(0);
    kernels::evaluate_in_a_kernel(grown, unused, geom, compiled.at(0));
    EXPECT_TRUE(holds(grown, expected));
  }
}

TEST(Arrays, ARankReadsItsShareOnceAndABlockAtATime) {
  const Geometry geom = unit_cube({128, 64, 96});
  std::int64_t total = 0;
  std::int64_t largest = 0;
  const detail::StoredArray counted{3, geom.domain().size(), 1, [&](const Box& elements, double* out) {
                                      std::fill_n(out, elements.num_points(), 1);
                                      total += elements.num_points();
                                      largest = std::max(largest, elements.num_points());
                                    }};
  const Formula formula = expression("a", "a: {file: f, dataset: a}", {{"a", counted}}, &geom);
  MultiFab field(Layout(BoxArray::for_ranks(geom.domain(), world().size()), world()), 1, 0);
  field.set(formula, geom);
  EXPECT_EQ(field.sum(), geom.domain().num_points());
  EXPECT_EQ(world().all_reduce(total, Sum{}), geom.domain().num_points());
  EXPECT_LE(largest, 1 << 18);
  EXPECT_FALSE(
      detail::Access::data(formula)->arrays()[0]->needs_checking());  // So a Driver does not read it again.
}

// Each ghost beyond z is what one of the two parts gives it alone.
TEST(SplitWalls, AreOnePartOrTheOtherAtEachPoint) {
  const Geometry geom(Box(0, {7, 5, 3}), {0, 0, 0}, {1, 1, 1}, {true, false, false});
  const Datasets data{{"a", dataset(3, {40, 3, 1}, [](const IntVect& p) { return tag(p); })}};
  const Formula from_file = expression("a*t", "a: {file: f, dataset: a}", data, &geom);
  const Formula on_host = [&](double x, double y, double z, double t) { return from_file({x, y, z}, t); };
  const Formula root = expression("sqrt(y) + t");
  const auto host_root = [](double, double y, double, double t) { return std::sqrt(y) + t; };
  const std::vector<std::pair<Wall, Wall>> parts = {{Wall::dirichlet(from_file), Wall::dirichlet(on_host)},
                                                    {Wall::robin(root, 2, 3), Wall::robin(host_root, 2, 3)},
                                                    {Wall::extrapolate(0), Wall::extrapolate(0)},
                                                    {Wall::extrapolate(1), Wall::extrapolate(1)}};
  for (const IndexType type : {IndexType::cell(), IndexType::face(2)}) {
    const Layout layout = chopped(geom, {3, 6, 2});
    const auto filled = [&](const Wall& wall) {
      MultiFab field(layout, 1, 2, type);
      const Walls walls = Walls(geom).set(Wall::even()).set(2, wall);
      for (const double time : {0.1, 0.4}) {
        assign_valid(field, [](const IntVect& p, int) { return p[0] + p[1] + p[2] * p[2]; });
        field.fill_boundary(walls, time);
      }
      return field;
    };
    for (std::size_t n = 0; n < 16; ++n) {
      const MultiFab then = filled(parts[n % 4].second);
      const MultiFab otherwise = filled(parts[n / 4].second);
      const Formula condition =
          n % 3 == 0 ? Formula([](double x, double, double, double t) { return x < t ? 1 : 0; })
                     : expression("x < t");
      const MultiFab split = filled(Wall::where(condition, parts[n % 4].first, parts[n / 4].first));
      for (const MFIter& mfi : split.mfiter()) {
        const HostBox<double> got(split, mfi), first(then, mfi), second(otherwise, mfi);
        for_each_point(mfi.fabbox(), [&](const IntVect& p) {
          ASSERT_EQ(got.at(p), ((p[0] + 8) % 8 < 3 ? first : second).at(p)) << n << " at " << p;
        });
      }
    }
  }
}

TEST(SplitWalls, AValueThatGoesBadIsNamedAtItsTime) {
  const Geometry geom = unit_cube(6, false);
  MultiFab field(chopped(geom, 3), 1, 1);
  const Walls walls = Walls(geom).set(
      Wall::where(expression("y > 0.5"), Wall::neumann(expression("sqrt(y - t)")), Wall::odd()));
  field.fill_boundary(walls, 0.5);
  EXPECT_TRUE(fails_with("key: is nan at cell", [&] { field.fill_boundary(walls, 0.6); }));
  field.fill_boundary(walls, 0.55);
}

TEST(SplitWalls, AConditionThatIsNanIsNamed) {
  const Geometry geom = unit_cube(6, false);
  MultiFab field(chopped(geom, 3), 1, 1);
  const Formula on_host = [](double, double y, double, double t) { return y < t ? std::nan("") : 1; };
  for (const Formula& condition : {expression("sqrt(y - t)"), on_host}) {
    for (const Wall& then : {Wall::dirichlet(1), Wall::extrapolate(1)}) {
      const Wall inner = Wall::where(condition.named("inner"), then, Wall::extrapolate(0));
      const Walls walls =
          Walls(geom).set(Wall::even()).set(0, Wall::where(expression("y < 0.5"), inner, Wall::odd()));
      field.fill_boundary(walls, 0);  // It is NaN only past the wall's end.
      EXPECT_TRUE(fails_with("inner: is nan at cell", [&] { field.fill_boundary(walls, 0.2); }));
    }
  }
}

}  // namespace
}  // namespace ashlar::test
