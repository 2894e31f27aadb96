// Times expressions, reading an array, and probes. Usage: formula_benchmark CELLS [FILE DATASET]
#include <muParser.h>

#include <algorithm>
#include <ashlar/ashlar.hpp>
#include <chrono>

using namespace ashlar;

namespace benchmark::formulas {

constexpr const char* gaussian = "exp(-((x - 0.2 - 0.6*t)^2 + (y - 0.5)^2 + (z - 0.5)^2) / 0.01)";

/// The least seconds of five calls, on the slowest rank.
template <class Work>
double seconds_for(const Comm& comm, const Work& work) {
  double least = std::numeric_limits<double>::infinity();
  for (int round = 0; round < 5; ++round) {
    synchronize();
    comm.barrier();
    const auto start = std::chrono::steady_clock::now();
    work(0.1 * round);
    synchronize();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    least = std::min(least, comm.all_reduce(taken.count(), Max{}));
  }
  return least;
}

void evaluate_in_a_kernel(MultiFab& field, const Geometry geom, const FormulaView f) {
  ParallelFor(
      field,
      KOKKOS_LAMBDA(int i, int j, int k, Array4<double> u) { u(i, j, k) = f(geom.position({i, j, k})); });
}

// On one thread, with its optimiser.
double muparser_rate(const Comm& comm) {
  constexpr int points = 1 << 20;
  std::array<double, 4> values{};
  mu::Parser parser;
  for (int n = 0; n < 4; ++n) parser.DefineVar(std::string(1, "xyzt"[n]), &values[n]);
  parser.SetExpr(gaussian);
  return points / seconds_for(comm, [&](double time) {
           for (int n = 0; n < points; ++n) {
             values = {1.0 * n / points, 0.3, 0.6, time};
             parser.Eval();
           }
         });
}

void measure(Runtime& runtime) {
  const std::vector<std::string>& args = runtime.args();
  if (args.size() != 1 && args.size() != 3) throw InputError("usage: formula_benchmark CELLS [FILE DATASET]");
  const Inputs inputs({{"cells", "", ""}, {"f", "", ""}}, "", "",
                      {"cells=" + args[0], std::string("f=") + gaussian});
  const Comm& comm = runtime.comm();
  const Geometry geom(Box(0, inputs["cells"].int_vect(2, 1 << 12) - 1), {0, 0, 0}, {1, 1, 1},
                      {false, false, false});
  MultiFab field(Layout(BoxArray::for_ranks(geom.domain(), comm.size()), comm), 1, 0);
  const auto cells = static_cast<double>(geom.domain().num_points());
  const auto report = [&](const char* name, double value) {
    if (comm.rank() == 0) std::printf("%s=%.4g\n", name, value);
  };

  const Formula formula = inputs["f"].formula_in_time();
  const DeviceFormula compiled(formula, field.layout(), geom);
  report("set_cells_per_s", cells / seconds_for(comm, [&](double t) { field.set(formula, geom, 0, t); }));
  report("kernel_cells_per_s",
         cells / seconds_for(comm, [&](double t) { evaluate_in_a_kernel(field, geom, compiled.at(t)); }));
  report("muparser_cells_per_s", muparser_rate(comm));

  const Walls walls = Walls(geom).set(Wall::dirichlet(formula));
  report("probe_inside_s", seconds_for(comm, [&](double t) { probe(field, walls, t, {0.3, 0.4, 0.6}); }));
  report("probe_on_wall_s", seconds_for(comm, [&](double t) { probe(field, walls, t, {0.3, 0.4, 1}); }));
  if (args.size() == 3)
    report("read_array_s", seconds_for(comm, [&](double) { read_array(args[1], args[2], field, geom); }));
}

}  // namespace benchmark::formulas

int main(int argc, char** argv) { return run(argc, argv, benchmark::formulas::measure); }
