// Plotfiles and checkpoints, written and read back on other boxes.
#include "released_api.hpp"

namespace released {

struct Saved {
  Geometry geom = brick(false);
  MultiFab cells;
  FabArray<float> faces;

  explicit Saved(const Layout& layout) : cells(layout, 2, 1), faces(layout, 1, 0, IndexType::face(0)) {}
};

void plotfiles(const Saved& saved, Saved& read) {
  const Geometry& geom = saved.geom;
  write_plotfile("plain.hdf", saved.cells, {"a", "b"}, geom, 0.5, 3);
  const auto [file_geom, time, step, names, inputs] = read_header("plain.hdf");
  check(file_geom.domain() == geom.domain() && file_geom.hi() == geom.hi() && !file_geom.is_periodic(0));
  check(time == 0.5 && step == 3 && names == Names{"a", "b"} && inputs.empty());
  check(read_plotfile("plain.hdf", read.cells, {"b", "a"}, file_geom).step == 3);
  check(read.cells.sum(0) == saved.cells.sum(1) && peek(read.cells, {5, 1, 1}, {5, 1, 1}, 1) == 8.25);

  const PlotOptions options{.views = false, .inputs = "note: kept\n"};
  const auto& [views, text] = options;
  write_plotfile("bare.hdf", saved.cells, {"a", "b"}, geom, 0, 0, PlotOptions{views, text});
  const NamedField flux{saved.faces, {"flux"}};
  write_plotfile("both.hdf", {{saved.cells, {"a", "b"}}, flux}, geom, 1, 4, options);
  write_plotfile("flux.hdf", {flux}, geom, 1, 4);
  const FileHeader both = read_plotfile("both.hdf", read.cells, {"flux", "a"}, geom);
  check(both.names == Names{"a", "b", "flux"} && both.inputs == text && read.cells.max(0) == 7.5);
  check(read_header("bare.hdf").inputs == text && read_header("flux.hdf").names == Names{"flux"});
  check(throws<InputError>([&] { read_plotfile("plain.hdf", read.cells, {"a", "c"}, geom); }, "plain.hdf"));
  check(throws<InputError>([] { read_header("absent.hdf"); }, "absent.hdf"));

  const FileHeader named{.geom = geom, .time = 1, .step = 2, .names = {"a"}, .inputs = "b"};
  const FileHeader listed{named.geom, named.time, named.step, named.names, named.inputs};
  check(listed.time == 1 && listed.step == 2 && listed.names == Names{"a"} && listed.inputs == "b");
}

void series(const Saved& saved) {
  PlotSeries first("series/plt");
  first.write(saved.cells, {"a", "b"}, saved.geom, 0, 0);
  first.write({{saved.cells, {"a", "b"}}, {saved.faces, {"flux"}}}, saved.geom, 0.5, 10);
  first.write(saved.cells, {"a", "b"}, saved.geom, 1, 20);
  PlotSeries second("series/plt", {.inputs = "note: again\n"});
  check(second.resume(10, saved.cells.layout().comm()) == 2);
  second.write(saved.cells, {"a", "b"}, saved.geom, 2, 30);
  check(read_header("series/plt_00010.hdf").time == 0.5);
  check(read_header("series/plt_00030.hdf").inputs == "note: again\n");
}

void checkpoints(const Saved& saved, Saved& read) {
  const std::vector<NamedField> state = {{saved.cells, {"a", "b"}}, {saved.faces, {"flux"}}};
  const CheckpointOptions options{"note: kept\n"};
  const auto& [text] = options;
  write_checkpoint("first.hdf", state, saved.geom, 0.25, 5'000'000'000, {.inputs = text});
  write_checkpoint("second.hdf", state, saved.geom, 1, 2);
  const FileHeader header =
      read_checkpoint("first.hdf", {{read.faces, {"flux"}}, {read.cells, {"b", "a"}}}, read.geom);
  check(header.time == 0.25 && header.step == 5'000'000'000 && header.inputs == text);
  check(read.faces.sum() == saved.faces.sum() && read.cells.sum(0) == saved.cells.sum(1));
  check(peek(read.cells, {5, 1, 1}, {5, 1, 1}, 1) == 8.25 && read_header("second.hdf").step == 2);
  check(throws<InputError>([&] { read_checkpoint("first.hdf", {{read.faces, {"flux"}}}, brick(true)); }));
}

// The release wrote these two, as plain.hdf and first.hdf above.
void released_files(const Saved& saved) {
  Saved read(saved.cells.layout());
  const FileHeader plot = read_plotfile("released/plotfile.hdf", read.cells, {"a", "b"}, read.geom);
  read.cells.add(saved.cells, -1);
  check(plot.time == 0.5 && plot.step == 3 && norm_inf(read.cells) == 0);
  const FileHeader checkpoint = read_checkpoint(
      "released/checkpoint.hdf", {{read.cells, {"a", "b"}}, {read.faces, {"flux"}}}, read.geom);
  read.cells.add(saved.cells, -1);
  read.faces.add(saved.faces, -1);
  check(checkpoint.step == 5'000'000'000 && norm_inf(read.cells) == 0 && norm_inf(read.faces) == 0);
}

void files(const Comm& comm) {
  Saved saved(brick_layout(comm));
  saved.cells.set([](double x, double y, double) { return x * y; }, saved.geom, 0);
  saved.cells.set([](double, double, double z) { return z / 3; }, saved.geom, 1);
  saved.faces.set([](double x, double, double) { return x; }, saved.geom);
  Saved read(Layout(BoxArray(saved.geom.domain(), 3), comm));
  plotfiles(saved, read);
  series(saved);
  checkpoints(saved, read);
  released_files(saved);
}

}  // namespace released
