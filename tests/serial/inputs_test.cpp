// The input reader: files and overrides as people type them, its refusals and its limits.
#include "ashlar/inputs/inputs.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <random>

#include "ashlar/core/error.hpp"

namespace ashlar {
namespace {

using Overrides = std::vector<std::string>;

Inputs read(const std::string& file, const Overrides& overrides = {}) {
  return Inputs({{"grid.n_cell", "", ""},
                 {"grid.hi", "1", ""},
                 {"boundary.x", "periodic", ""},
                 {"boundary.y", "periodic", ""},
                 {"heat.source", "0", ""},
                 {"time.dt", "auto", ""},
                 {"time.nsteps", "", ""},
                 {"plot.prefix", "plt", ""},
                 {"restart", "", ""},
                 {"plot.every", "", ""}},
                "in.yaml", file, overrides);
}

InputValue value(const std::string& yaml) { return read("restart: " + yaml + "\n")["restart"]; }

template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

#define EXPECT_REFUSED(action, message) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, message, refusal([&] { action; }))

std::string utf16(const std::string& ascii) {
  std::string bytes = "\xff\xfe";
  for (const char c : ascii) bytes += {c, '\0'};
  return bytes;
}

const std::string sample = R"(grid:
  n_cell: [96, 64, 64]  # cells
boundary:
  x: &walls
    lo: {dirichlet: 0}
    hi: {robin: {a: 2, b: 1, c: 0}}
  y: *walls
heat:
  source: "x < 0.75 ? 1 : 10"
time: {nsteps: 1000}
restart: 'my runs/chk'
)";

TEST(Inputs, GivesValuesDefaultsAndPlaces) {
  const Inputs inputs = read(sample);
  EXPECT_EQ(inputs["grid.n_cell"].int_vect(1, 100), IntVect(96, 64, 64));
  EXPECT_EQ(inputs["grid.hi"].real_vect(), RealVect(1, 1, 1));
  EXPECT_TRUE(inputs["time.dt"].is("auto"));
  EXPECT_EQ(inputs["boundary.y"]["hi"]["robin"]["a"].number(), 2);
  EXPECT_EQ(inputs["boundary.x"]["hi"]["robin"].place(), "in.yaml:6: boundary.x.hi.robin");
  EXPECT_EQ(inputs["heat.source"].formula()({1, 0, 0}, 0), 10);
  EXPECT_EQ(inputs["heat.source"].formula().name(), "in.yaml:9: heat.source");
  EXPECT_FALSE(inputs["plot.every"].present());
  EXPECT_REFUSED(inputs["plot.every"].integer(0, 1), "in.yaml: plot.every: is required");
  EXPECT_REFUSED(inputs["boundary.x"]["lo"]["a"].number(), "in.yaml:5: boundary.x.lo.a: is required");
  EXPECT_THROW(inputs["plot.evry"], Error);
}

TEST(Inputs, OtherSpellingsOfAFileGiveTheSame) {
  std::string crlf, cr;
  for (const char c : sample) {
    crlf += c == '\n' ? "\r\n" : std::string(1, c);
    cr += c == '\n' ? '\r' : c;
  }
  for (const std::string& file :
       {crlf, cr, "\xef\xbb\xbf" + sample, utf16(crlf), "---\n" + sample + "...\n", sample + "---\n",
        sample.substr(0, sample.size() - 1), sample + "# it's \"open"}) {
    EXPECT_EQ(read(file).resolved(), read(sample).resolved());
  }
  EXPECT_EQ(read("time.dt: 1\ntime: {nsteps: 2}\nboundary.x.lo: 3").resolved(),
            read("time: {dt: 1, nsteps: 2}\nboundary: {x: {lo: 3}}").resolved());
  EXPECT_EQ(read("boundary:\n  x: &w {lo: 1, hi: 2}\n  y: {<<: *w, hi: 3}").resolved(),
            read("boundary: {x: {lo: 1, hi: 2}, y: {hi: 3, lo: 1}}").resolved());
  EXPECT_EQ(read("restart: a\n\t\n\t# note\n\t")["restart"].text(), "a");
  EXPECT_EQ(read("# nothing\n").resolved(), read("{}").resolved());
}

TEST(Inputs, ReadsScalarsAsPeopleTypeThem) {
  for (const char* ten :
       {"10", "010", "+10", "'10'", "10.0", "10.", "1e1", "1.D+1", "!!int 10", "\" 10 \""}) {
    EXPECT_EQ(value(ten).integer(0, 10), 10) << ten;
    EXPECT_EQ(value(ten).number(), 10) << ten;
    EXPECT_EQ(value(ten).formula()({}, 0), 10) << ten;
  }
  EXPECT_EQ(value("9007199254740993").integer(0, std::numeric_limits<std::int64_t>::max()), 9007199254740993);
  EXPECT_EQ(value("Steady").choice({"explicit", "steady"}), 1);
  EXPECT_TRUE(value("Yes").boolean());
  EXPECT_FALSE(value("OFF").boolean());
  EXPECT_EQ(value("r\xc3\xa9sultats 2/a").text(), "r\xc3\xa9sultats 2/a");
  EXPECT_EQ(value("|\n  1 +\n  t").formula_in_time()({}, 2), 3);
}

TEST(Inputs, RefusesValuesOfTheWrongKind) {
  for (const char* text : {"1e-5 s", ".nan", "inf", "1e999", "0x10", "1_000", "+-1", "1e", "[1]", "{a: 1}"}) {
    EXPECT_REFUSED(value(text).number(), "in.yaml:1: restart: expected a");
    EXPECT_REFUSED(value(text).integer(-99, 9999), "in.yaml:1: restart: expected a whole number");
  }
  EXPECT_REFUSED(value("0,5").number(), "but found '0,5' (write decimals with a point");
  EXPECT_REFUSED(value("64.5").integer(1, 99), "expected a whole number, but found '64.5'");
  EXPECT_REFUSED(value("1e30").integer(1, 99), "from 1 to 99, but found '1e30'");
  EXPECT_REFUSED(value("[1, 0, 1]").int_vect(1, 9), "restart[1]: expected a whole number from 1 to 9");
  EXPECT_REFUSED(value("[1,5, 1, 1]").real_vect(), "a list of 4 (write decimals with a point");
  EXPECT_REFUSED(value("96 64 64").int_vect(1, 99), "a list of three, as in [1, 2, 3]");
  EXPECT_REFUSED(value("c").choice({"a", "b"}), "expected a or b, but found 'c'");
  EXPECT_REFUSED(value("maybe").boolean(), "expected true or false");
  EXPECT_REFUSED(value("''").text(), "has no value");
  EXPECT_REFUSED(value("\"out\\new\"").text(), "single quotes");
  EXPECT_REFUSED(value("sin(t)").formula(), "not on the time t");
  EXPECT_REFUSED(value("nan").formula(), "finite");
  EXPECT_REFUSED(value("{dirchlet: 0}").allow_only({"neumann", "dirichlet"}),
                 "in.yaml:1: restart.dirchlet: unknown key (did you mean dirichlet?)");
  EXPECT_REFUSED(value("wall").allow_only({"lo", "hi"}), "expected a map with lo or hi, but found 'wall'");
}

TEST(Inputs, RefusesSlipsWithTheirLineAndCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"time:\n  nstpes: 1\n", "in.yaml:2: time.nstpes: unknown key (did you mean time.nsteps?)"},
      {"tiem:\n  dt: 1\n", ":1: tiem: unknown key (did you mean time?)"},
      {"heat:\n  dt: 1\n", "(did you mean time.dt?)"},
      {"time:\n  wallclock: 1\n", "(expected dt or nsteps)"},
      {"time:\n  dt: 1\n  dt: 2\n", ":3: time.dt: duplicate key (first given at in.yaml:2)"},
      {"time: {dt: 1}\ntime: {nsteps: 2}\n", ":2: time: duplicate key"},
      {"time: {dt: 1}\ntime.dt: 2\n", ":2: time.dt: duplicate key"},
      {"time:\n\tdt: 1\n", ":2: a tab"},
      {"time:\n  dt: 1\n\tnsteps: 1\n", ":3: a tab"},
      {"time:\n  dt:1\n  nsteps: 1\n", ":2: a space must follow the colon"},
      {"time:\n  dt: 1\n  nsteps:1\nrestart: a\n", ":3: a space must follow the colon"},
      {"time:\n  dt:1\n", ":2: time: a space must follow the colon"},
      {"time: {dt:1}\n", ":1: time: a space must follow the colon"},
      {"# AMReX\nn_cell = 32 # cells\ndt = 1\n", ":2: inputs are YAML, not 'key = value'"},
      {"time:\n  dt:\n  nsteps: 1\n", ":2: time.dt: has no value"},
      {"time: {dt: 0,5}\n", "write decimals with a point"},
      {"grid:\n  hi: [1, , 1]\n", ":2: grid.hi: a key or an item is missing"},
      {"grid:\n  hi: [1, 1, 1] m\n", ":2: unexpected text"},
      {"grid:\n  hi: [1, 1, 1\nrestart: a\n", ":2: grid.hi: a bracket is not closed"},
      {"heat:\n  source: x < 1 ? 1 : 2\n", ":2: unexpected colon"},
      {"time.dt: 1\nrestart: \"a\nplot.every: 1\n", ":2: restart: a quote is not closed"},
      {utf16("restart: 'a\nplot.every: 1\n"), ":1: restart: a quote is not closed"},
      {"restart: \"a\nheat:\n  source: \"x\"\n", ":1: a quote is not closed"},
      {"```yaml\n", ":1: unexpected character in '```yaml'"},
      {"restart: a\n---\ntime.dt: 1\n", ":3: a second document"},
      {"  restart: a\ntime.dt: 1\n", ":2: a second document"},
      {",\n", ":1: a second document"},
      {"restart: !include a\n", ":1: restart: the tag '!include' is not supported"},
      {"time: 5\n", ":1: time: is a section"},
      {"- restart: a\n", ":1: expected 'key: value' lines"}};
  for (const auto& slip : cases) EXPECT_REFUSED(read(slip.first), slip.second);
}

TEST(Inputs, OverridesSetOnlyWhatTheyName) {
  const Inputs inputs =
      read(sample, {"grid.n_cell=8", "grid.n_cell=[1,2,3]", "plot={every: 5}", "boundary.x.lo.dirichlet=1",
                    "heat.source=x == 0 ? 1 : 2", "restart=a #1: b"});
  EXPECT_EQ(inputs["grid.n_cell"].int_vect(1, 9), IntVect(1, 2, 3));
  EXPECT_EQ(inputs["plot.every"].place(), "command line: plot.every");
  EXPECT_EQ(inputs["plot.prefix"].text(), "plt");
  EXPECT_EQ(inputs["boundary.x"]["lo"]["dirichlet"].number(), 1);
  EXPECT_TRUE(inputs["boundary.x"]["hi"].is_map());
  EXPECT_EQ(inputs["boundary.y"]["lo"]["dirichlet"].number(), 0);
  EXPECT_EQ(inputs["heat.source"].formula()({1, 0, 0}, 0), 2);
  EXPECT_EQ(inputs["restart"].text(), "a #1: b");
  EXPECT_FALSE(read(sample, {"boundary.x={neumann: 0}"})["boundary.x"]["lo"].present());
  EXPECT_EQ(read("", {"boundary.x.lo.neumann=2"})["boundary.x"]["lo"]["neumann"].number(), 2);

  EXPECT_REFUSED(read("", {"dt=1"}), "command line: dt: unknown key (did you mean time.dt?)");
  EXPECT_REFUSED(read("", {"time.dt"}), "not of the form key=value");
  EXPECT_REFUSED(read("", {"time.dt="}), "command line: time.dt: has no value");
  EXPECT_REFUSED(read("", {"grid.hi=[1,"}), "command line: grid.hi: a bracket is not closed");
  EXPECT_REFUSED(read("", {"restart='a' b"}), "command line: restart: unexpected text");
  EXPECT_REFUSED(read(sample, {"grid.n_cell.0=1"}), "must be given whole");
}

TEST(Inputs, ResolvedReadsBack) {
  EXPECT_EQ(
      read("restart: a b", {"plot.every=1e1", "boundary={x: {lo: [1, 2]}}"}).resolved(),
      "grid:\n  hi: 1\nboundary:\n  x: {lo: [1, 2]}\n  y: periodic\nheat:\n  source: 0\ntime:\n  dt: auto\n"
      "plot:\n  prefix: plt\n  every: 1e1\nrestart: \"a b\"\n");
  for (const std::string text :
       {"null", "~", "-", "010", "a: b #c", "*a", "a\\\"b'", "caf\xc3\xa9", "caf\xe9"}) {
    EXPECT_EQ(read(read("", {"restart=" + text}).resolved())["restart"].text(), text);
  }
  EXPECT_TRUE(read("", {"restart=a\x7f"}).resolved().ends_with("restart: \"a\\x7f\"\n"));
}

TEST(Inputs, RefusesWhatIsOverALimit) {
  std::string bomb = "restart:\n- &a0 [1, 1]\n";
  for (int i = 0; i < 25; ++i) bomb += detail::cat("- &a", i + 1, " [*a", i, ", *a", i, "]\n");
  EXPECT_REFUSED(read(bomb), "limit of 10000 values");
  EXPECT_REFUSED(value("[&a " + std::string(100000, 'a') + ", *a, *a]"), "256 KiB, with aliases expanded");
  EXPECT_REFUSED(value("&a [*a]"), "inside its own anchor");
  EXPECT_REFUSED(value(std::string(5000, '[')), "nested more than 32 deep");
  EXPECT_REFUSED(read(std::string(256 * 1024 + 1, '#')), "size limit of 256 KiB");
}

TEST(Inputs, ReadsAFileOrNamesWhyNot) {
  const std::string path = detail::cat(testing::TempDir(),
                                       "entr\xc3\xa9"
                                       "e ",
                                       std::random_device()(), ".yaml");
  std::ofstream(path, std::ios::binary) << utf16(sample);
  EXPECT_EQ(detail::read_input_file(path), utf16(sample));
  std::filesystem::resize_file(path, 1 << 20);
  EXPECT_REFUSED(detail::read_input_file(path), "size limit");
  std::filesystem::remove(path);
  EXPECT_REFUSED(detail::read_input_file(path), "No such file");
  EXPECT_REFUSED(detail::read_input_file(testing::TempDir()), "is a folder");
}

// ASHLAR_FUZZ_SECONDS makes it go on for that long.
TEST(Inputs, MutatedFilesAreRefusedOrReadBack) {
  const char* seconds = std::getenv("ASHLAR_FUZZ_SECONDS");
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(seconds ? std::atoi(seconds) : 0);
  const std::string marks = " \t\r\n:,-?[]{}#&*!|><'\"%\\=.0e()";
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000 || std::chrono::steady_clock::now() < end; ++trial) {
    std::string file = trial % 10 == 0 ? utf16(sample) : sample;
    for (auto edits = 1 + random() % 4; edits > 0; --edits) {
      const std::size_t at = random() % file.size(), length = random() % 12;
      switch (random() % 4) {
        case 0:
          file[at] = static_cast<char>(random());
          break;
        case 1:
          file.erase(at, length);
          break;
        case 2:
          file.insert(at, file.substr(random() % file.size(), length));
          break;
        default:
          file.insert(at, 1, marks[random() % marks.size()]);
      }
    }
    refusal([&] {
      const Inputs inputs = read(file);
      EXPECT_NO_THROW(EXPECT_EQ(read(inputs.resolved()).resolved(), inputs.resolved())) << file;
      refusal([&] { inputs["grid.n_cell"].int_vect(1, 100); });
      refusal([&] { inputs["boundary.y"].allow_only({"lo", "hi"}); });
      inputs["heat.source"].formula()({}, 0);
    });
  }
}

}  // namespace
}  // namespace ashlar
