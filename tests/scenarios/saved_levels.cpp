#include "saved_levels.hpp"

#include <ashlar/io/checkpoint_file.hpp>
#include <iostream>

#include "patterns.hpp"

namespace saved_levels {

using namespace ashlar;
using detail::require;
using saved_fields::same_bits;

const Geometry coarsest(Box({-3, 2, 5}, {2, 5, 6}), {-1, 0.5, 2}, {0.5, 2.5, 2.3}, {true, false, false});
const detail::PlainNumbers numbers = {{"error", 1 / 3.0}, {"regrids", (std::int64_t{1} << 53) + 1}};

struct Level {
  Geometry geom;
  MultiFab phi;  // for plots
  MultiFab u;
  FabArray<float> flux;

  Level(const Geometry& geometry, const BoxArray& boxes, const Comm& comm)
      : geom(geometry),
        phi(Layout(boxes, comm), 1, 0),
        u(phi.layout(), 1, 1),
        flux(phi.layout(), 1, 0, IndexType::face(2)) {}

  void paint(int level) {
    phi.set([level](double x, double y, double z) { return x + 10 * y + 100 * z + 1000 * level; }, geom);
    saved_fields::paint(u);
    saved_fields::paint(flux);
  }
};

using Levels = std::vector<Level>;

Levels painted(Levels levels) {
  for (std::size_t level = 0; level < levels.size(); ++level) levels[level].paint(static_cast<int>(level));
  return levels;
}

// Level 1 has two patches apart, one of them at a corner of the domain.
Levels three_levels(const Comm& comm, int max_grid_size) {
  const std::vector<std::vector<Box>> patches = {
      {coarsest.domain()},
      {Box({-6, 4, 10}, {-1, 7, 13}), Box({2, 10, 12}, {5, 11, 13})},
      {Box({-8, 10, 22}, {-5, 13, 23})}};
  Levels levels;
  for (const std::vector<Box>& regions : patches) {
    std::vector<Box> boxes;
    for (const Box& region : regions) {
      for (const Box& box : BoxArray(region, max_grid_size)) boxes.push_back(box);
    }
    levels.emplace_back(refine(coarsest, 1 << levels.size()), BoxArray(boxes), comm);
  }
  return levels;
}

std::vector<LevelFields> plotted(Levels& levels) {
  std::vector<LevelFields> named;
  for (Level& level : levels) named.push_back({level.geom, {{level.phi, {"phi"}}}});
  return named;
}

std::vector<LevelFields> saved(Levels& levels) {
  std::vector<LevelFields> named;
  for (Level& level : levels) named.push_back({level.geom, {{level.u, {"u"}}, {level.flux, {"flux"}}}});
  return named;
}

void save_with(const std::string& path, Levels& levels, const detail::PlainNumbers& plain) {
  detail::save_checkpoint(path, saved(levels), {{coarsest, 0.25, 7, {"u", "flux"}, "a: 1\n"}, {}, plain});
}

void save(Runtime& runtime) {
  const Comm& comm = runtime.comm();
  Levels levels = painted(three_levels(comm, 2));
  save_with("checkpoint_v2.hdf", levels, numbers);
  write_plotfile("plot_v2.hdf", plotted(levels), 0.25, 7);

  const Geometry plane(Box(0, {7, 5, 0}), coarsest.lo(), coarsest.hi(), {});
  Levels flat;
  flat.emplace_back(plane, BoxArray(plane.domain(), 4), comm);
  flat.emplace_back(refine(plane, {4, 4, 1}), BoxArray(Box({8, 4, 0}, {19, 11, 0}), 4), comm);
  flat.emplace_back(refine(plane, {16, 16, 1}), BoxArray(std::vector<Box>{}), comm);
  flat = painted(std::move(flat));
  write_plotfile("flat.hdf", plotted(flat), 0, 0);
}

void load(Runtime& runtime) {
  const Comm& comm = runtime.comm();
  const std::string checkpoint = runtime.args().at(1) + "/checkpoint_v2.hdf";
  const std::string plot = runtime.args().at(1) + "/plot_v2.hdf";
  require(!detail::checkpoint_damage(checkpoint, comm), "the checkpoint is called damaged");
  const Levels written = three_levels(comm, 2);
  for (const auto& [found, name] : {std::pair(levels_of_checkpoint(checkpoint, coarsest, comm), "flux"),
                                    std::pair(levels_of_plotfile(plot), "phi")}) {
    require(found.size() == written.size(), "there are ", found.size(), " levels of ", name);
    for (std::size_t level = 0; level < found.size(); ++level) {
      const BoxArray& boxes = written[level].u.layout().boxes();
      require(found[level].geom.domain() == written[level].geom.domain() &&
                  std::ranges::is_permutation(found[level].boxes.at(name), boxes),
              "the boxes of ", name, " on level ", level, " were misread");
    }
  }
  for (const int size : {2, 3, 100}) {
    const Levels expected = painted(three_levels(comm, size));
    Levels levels = three_levels(comm, size);
    const detail::CheckpointHeader header = detail::load_checkpoint(checkpoint, saved(levels));
    require(header.numbers == numbers && header.step == 7 && header.time == 0.25, "the header was misread");
    read_plotfile(plot, plotted(levels));
    for (std::size_t level = 0; level < levels.size(); ++level) {
      levels[level].phi.add(expected[level].phi, -1);  // which another compiler may have rounded otherwise
      require(same_bits(levels[level].u, expected[level].u) &&
                  same_bits(levels[level].flux, expected[level].flux) && norm_inf(levels[level].phi) < 1e-12,
              "level ", level, " was misread on boxes of ", size);
    }
  }
  // The public readers take level 0.
  Levels levels = three_levels(comm, 4);
  read_checkpoint(checkpoint, saved(levels)[0].fields, coarsest);
  require(same_bits(levels[0].u, painted(three_levels(comm, 4))[0].u), "level 0 was misread");
}

void misuse(Runtime& runtime) {
  const Comm& comm = runtime.comm();
  const auto print = [&](const std::string& message) {
    if (comm.rank() == 0) std::cout << message << '\n';
  };
  for (const char* path : {"checkpoint_v2.hdf", "number.hdf"})
    print(detail::checkpoint_damage(path, comm).value_or("whole"));

  const auto refused = [&](const auto& call) {
    try {
      call();
      print("accepted");
    } catch (const Error& error) {
      print(error.what());
    }
  };
  const auto plot_with = [&](std::size_t level, const Geometry& geom, const Box& box, const char* name) {
    Levels levels = three_levels(comm, 2);
    std::vector<LevelFields> named = plotted(levels);
    const MultiFab field(Layout(BoxArray(box, 100), comm), 1, 0);
    named.erase(named.begin() + static_cast<int>(std::max<std::size_t>(level, 1)) + 1, named.end());
    named[level] = {geom, {{field, {name}}}};
    refused([&] { write_plotfile("refused.hdf", named, 0, 0); });
  };
  const Geometry finer = refine(coarsest, 2);
  const Box patch({-6, 6, 15}, {-1, 11, 17});
  plot_with(1, Geometry(patch, finer.lo(), finer.hi(), {true, false, false}), patch, "phi");
  plot_with(1, refine(coarsest, 3), patch, "phi");
  plot_with(1, finer, finer.domain(), "psi");
  plot_with(1, finer, grow(finer.domain(), -1), "phi");
  plot_with(2, refine(coarsest, 4), refine(coarsest, 4).domain(), "phi");
  plot_with(0, coarsest, coarsest.domain(), "vtkGhostType");

  Levels levels = three_levels(comm, 2);
  refused([&] { save_with("refused.hdf", levels, {{"rank", std::int64_t{comm.rank()}}}); });
  levels.emplace_back(refine(coarsest, 8), BoxArray(std::vector<Box>{}), comm);
  refused([&] { read_plotfile("plot_v2.hdf", plotted(levels)); });
}

}  // namespace saved_levels
