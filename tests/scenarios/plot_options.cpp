#include "plot_options.hpp"

#include <ashlar/io/plot_checksum.hpp>
#include <set>

namespace plot_options {

using namespace ashlar;

// Each value is x^2 + 10 y^2 + 100 z^2 at its point, plus 1000 times the component's place in "puvwne".
void staggered(Runtime& runtime) {
  const Comm& comm = runtime.comm();
  const std::string& name = runtime.args().at(1);
  const Geometry geom(Box({-3, 2, 5}, {4, 7, 8}), {-1, 0.5, 2}, {1, 2, 3}, {true, false, false});
  const Layout layout(BoxArray(geom.domain(), std::stoi(runtime.args().at(2))), comm);
  const auto bowl = [](int place) -> Formula {
    return [place](double x, double y, double z) { return x * x + 10 * y * y + 100 * z * z + 1000 * place; };
  };
  MultiFab p(layout, 1, 1);
  MultiFab faces(layout, 3, 1, IndexType::face(0));
  MultiFab nodes(layout, 1, 0, IndexType::node());
  FabArray<float> edges(layout, 1, 2, IndexType::edge(1));
  const MultiFab elsewhere(Layout(BoxArray(Box({0, 2, 5}, {0, 2, 5}), 1), comm), 1, 0);
  p.set(bowl(0), geom);
  for (int comp = 0; comp < 3; ++comp) faces.set(bowl(1 + comp), geom, comp);
  nodes.set(bowl(4), geom);
  edges.set(bowl(5), geom);
  const std::vector<NamedField> fields = {
      {elsewhere, {"hidden"}}, {p, {"p"}}, {faces, {"u", "v", "w"}}, {nodes, {"n"}}, {edges, {"e"}}};
  PlotOptions options{.fields = {"w", "p", "n", "e", "u"},
                      .units = {{"length", "mm"}, {"time", "s"}, {"v", "m/s"}, {"p", "$µ^^$"}},
                      .staggered = true,
                      .quantities = {{"u", {"velocity_x", 0, 1, -1}}, {"v", {"velocity_y", 0, 1, -1}}}};
  const auto write = [&](const std::string& suffix) {
    write_plotfile(name + suffix, fields, geom, 0.5, 1, options);
    const std::uint64_t checksum = detail::plot_checksum(name + suffix, comm).value();
    if (comm.rank() == 0) std::puts(detail::cat(suffix, ' ', checksum).c_str());
  };
  write(".hdf");
  options.views = false;
  write("_bare.hdf");
  options.staggered = false;
  write("_means.hdf");

  MultiFab back(layout, 1, 0);
  read_plotfile(name + ".hdf", back, {"p"}, geom);
  detail::require(back.sum() == p.sum(), "p was not read back");

  // Two boxes that touch only along an edge, on a finer level too.
  const BoxArray corners({Box({-3, 2, 5}, {0, 4, 8}), Box({1, 5, 5}, {4, 7, 8})});
  const Geometry finer(refine(geom.domain(), 2), geom.lo(), geom.hi(), {true, false, false});
  MultiFab coarse(Layout(corners, comm), 1, 0, IndexType::node());
  MultiFab fine(Layout(refine(corners, 2), comm), 1, 0, IndexType::node());
  coarse.set(bowl(1), geom);
  fine.set(bowl(1), finer);
  write_plotfile(name + "_levels.hdf", {{geom, {{coarse, {"u"}}}}, {finer, {{fine, {"u"}}}}}, 0, 0,
                 {.staggered = true, .quantities = options.quantities});

  for (const char* wrong : {"pp", "w"}) {
    options.fields = {"w", wrong};
    try {
      write("_wrong.hdf");
    } catch (const InputError& error) {
      if (comm.rank() == 0) std::fprintf(stderr, "%s\n", error.what());
    }
  }
}

// Every value is 3 + x, at time 0.5, in a box of 2 x 3 x 4.
void units(Runtime& runtime) {
  std::map<std::string, std::map<std::string, std::string>> files;
  std::string file;
  for (const std::string& word : std::span(runtime.args()).subspan(1)) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) {
      files[file = word] = {};
    } else {
      files[file][word.substr(0, equals)] = word.substr(equals + 1);
    }
  }
  const Geometry geom(Box(0, 3), {0, 0, 0}, {2, 3, 4}, {});
  for (const auto& [path, given] : files) {
    std::set<std::string> names = {"density", "vx"};
    for (const auto& [key, unit] : given) {
      if (key != "length" && key != "time" && key != "mass") names.insert(key);
    }
    MultiFab field(Layout(BoxArray(geom.domain(), 4), runtime.comm()), std::ssize(names), 0);
    for (int comp = 0; comp < field.ncomp(); ++comp)
      field.set([](double x, double, double) { return 3 + x; }, geom, comp);
    write_plotfile(path, field, {names.begin(), names.end()}, geom, 0.5, 0,
                   {.units = given,
                    .quantities = {{"density", {"density", 1, -3, 0}}, {"vx", {"velocity_x", 0, 1, -1}}}});
  }
}

}  // namespace plot_options
