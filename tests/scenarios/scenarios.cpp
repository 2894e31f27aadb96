// Small programs whose files, messages and exit status the Python tests inspect. The first argument picks
// one.
#include <ashlar/ashlar.hpp>
#include <chrono>
#include <fstream>
#include <map>
#include <thread>

#include "plot_options.hpp"
#include "saved_fields.hpp"
#include "saved_levels.hpp"

using namespace ashlar;

namespace {

const Geometry& odd_geometry() {
  static const Geometry geom(Box({-3, 2, 5}, {8, 11, 10}), {-1, 0.5, 2}, {0.5, 2.5, 2.3},
                             {true, false, false});
  return geom;
}

void plot(Runtime& runtime) {
  const Geometry& geom = odd_geometry();
  const Layout layout(BoxArray(geom.domain(), {5, 4, 3}), runtime.comm());
  const Formula line = [](double x, double y, double z) { return x + 10 * y + 100 * z; };
  MultiFab cells(layout, 2, 2);
  cells.set(line, geom, 0);
  cells.set([](double x, double y, double z) { return x * y * z; }, geom, 1);
  PlotSeries series("plots/line");
  series.write(cells, {"phi", "product"}, geom, 0.125, 3);
  series.write(cells, {"phi", "product"}, geom, 0.375, 10);
  write_plotfile("names.hdf", cells, {"50% b", "é"}, geom, 0, 0);
  write_plotfile("bare.hdf", cells, {"phi", "product"}, geom, 0, 0, {.views = false});

  FabArray<float> edges(layout, 1, 0, IndexType::edge(1));
  edges.set(line, geom);
  write_plotfile("edges.hdf", edges, {"phi"}, geom, 0, 0);

  const Geometry wider(Box(0, {19, 15, 15}), {0, 0, 0}, {1, 1, 1}, {});
  MultiFab lone(Layout(BoxArray(Box(0, 15), 16), DistributionMapping({2}), runtime.comm()), 1, 1);
  lone.set(-2);
  write_plotfile("lone.hdf", lone, {"phi"}, wider, 0, 0);
}

// Its file lists the cells and both corners of walled grids. Each cell holds i + 100 j + 10000 k.
void plot_grids(Runtime& runtime) {
  std::ifstream in(runtime.args().at(1));
  IntVect cells;
  RealVect lo;
  RealVect hi;
  for (int n = 0;
       in >> cells[0] >> cells[1] >> cells[2] >> lo[0] >> lo[1] >> lo[2] >> hi[0] >> hi[1] >> hi[2]; ++n) {
    const Geometry geom(Box(0, cells - 1), lo, hi, {});
    MultiFab field(Layout(BoxArray(geom.domain(), 8), runtime.comm()), 1, 0);
    ParallelFor(
        field, KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& u) {
          u(i, j, k) = i + 100 * j + 10000 * k;
        });
    write_plotfile(detail::cat("grid_", n, ".hdf"), field, {"phi"}, geom, 0, 0);
  }
}

void plot_as(Runtime& runtime) {
  const MultiFab field(Layout(BoxArray(odd_geometry().domain(), 4), runtime.comm()), 2, 0);
  write_plotfile("named.hdf", field, {runtime.args().begin() + 1, runtime.args().end()}, odd_geometry(), 0,
                 0);
}

// Plots the named datasets of arrays.h5 as cells, and its `faces` as whole numbers on faces.
void read_arrays(Runtime& runtime) {
  const Geometry& geom = odd_geometry();
  const Layout layout(BoxArray(geom.domain(), {5, 4, 3}), runtime.comm());
  const std::vector<std::string> names(runtime.args().begin() + 1, runtime.args().end());
  MultiFab cells(layout, static_cast<int>(names.size()), 1);
  for (int n = 0; n < cells.ncomp(); ++n) read_array("arrays.h5", names[n], cells, geom, n);
  write_plotfile("cells.hdf", cells, names, geom, 0, 0);
  FabArray<int> faces(layout, 1, 0, IndexType::face(1));
  read_array("arrays.h5", "faces", faces, geom);
  write_plotfile("faces.hdf", faces, {"faces"}, geom, 0, 0);
}

void fail_alone(Runtime& runtime) {
  MultiFab field(Layout(BoxArray(odd_geometry().domain(), 4), runtime.comm()), 1, 1);
  if (runtime.comm().rank() == 1) throw std::runtime_error("only here");
  field.fill_boundary(odd_geometry());
}

void differ(Runtime& runtime) {
  const int size = runtime.comm().rank() == 1 ? 3 : 4;
  MultiFab field(Layout(BoxArray(odd_geometry().domain(), size), runtime.comm()), 1, 1);
  if (runtime.args().at(1) == "fill") field.fill_boundary(odd_geometry());
  write_checkpoint("differ.hdf", {{field, {"phi"}}}, odd_geometry(), 0, 0);
}

// After a fill, "one" rank or "most" make a new layout, and the rest make the first again.
void differ_later(Runtime& runtime) {
  const bool strays = (runtime.comm().rank() == 1) == (runtime.args().at(1) == "one");
  for (const int size : {4, strays ? 3 : 4}) {
    MultiFab field(Layout(BoxArray(odd_geometry().domain(), size), runtime.comm()), 1, 1);
    field.fill_boundary(odd_geometry());
  }
}

// Rank 1 is late for a new layout, while an earlier fill and a message of the program's own are under way.
void come_late(Runtime& runtime) {
  const Comm& comm = runtime.comm();
  MultiFab first(Layout(BoxArray(odd_geometry().domain(), 4), comm), 1, 1);
  MultiFab second(Layout(BoxArray(odd_geometry().domain(), 3), comm), 1, 1);
  auto pending = first.start_fill_boundary(odd_geometry());
  int note = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  if (comm.rank() == 1) {
    MPI_Isend(&note, 1, MPI_INT, 0, 0, comm.native(), &request);
    std::this_thread::sleep_for(std::chrono::seconds(4));
  }
  second.fill_boundary(odd_geometry());
  pending.finish();
  if (comm.rank() == 0) MPI_Irecv(&note, 1, MPI_INT, 1, 0, comm.native(), &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

std::optional<MultiFab> survivor;

void outlive(Runtime& runtime) { survivor.emplace(Layout(BoxArray(Box(0, 7), 4), runtime.comm()), 1, 1); }

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(Runtime&)> scenarios = {{"plot", plot},
                                                               {"plot_grids", plot_grids},
                                                               {"plot_as", plot_as},
                                                               {"read_arrays", read_arrays},
                                                               {"plot_staggered", plot_options::staggered},
                                                               {"plot_units", plot_options::units},
                                                               {"fail_alone", fail_alone},
                                                               {"outlive", outlive},
                                                               {"differ", differ},
                                                               {"differ_later", differ_later},
                                                               {"come_late", come_late},
                                                               {"save", saved_fields::save},
                                                               {"load", saved_fields::load},
                                                               {"round_trips", saved_fields::round_trips},
                                                               {"misuse", saved_fields::misuse},
                                                               {"damage", saved_fields::damage},
                                                               {"refusals", saved_fields::refusals},
                                                               {"lack_cells", saved_fields::lack_cells},
                                                               {"unreadable", saved_fields::unreadable},
                                                               {"save_levels", saved_levels::save},
                                                               {"load_levels", saved_levels::load},
                                                               {"misuse_levels", saved_levels::misuse}};
  const int status = run(argc, argv, [&](Runtime& runtime) { scenarios.at(runtime.args().at(0))(runtime); });
  try {
    if (survivor) survivor->sum();
  } catch (const Error& error) {
    std::fprintf(stderr, "afterwards: %s\n", error.what());
  }
  return status;
}
