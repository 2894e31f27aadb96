#include "saved_fields.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <random>

#include "patterns.hpp"

using namespace ashlar;
using detail::require;

namespace saved_fields {

const Box domain({-3, 2, 5}, {3, 6, 8});
const Geometry geom(domain, {-1, 0.5, 2}, {0.5, 2.5, 2.3}, {true, false, false});
constexpr double saved_time = 0.1;
constexpr std::int64_t saved_step = 5'000'000'000;
const std::string saved_inputs = "note: caf\xc3\xa9\n";

struct Sample {
  MultiFab cells;
  FabArray<float> faces;
  FabArray<int> nodes;  // on part of the domain

  Sample(const Comm& comm, const IntVect& size)
      : cells(Layout(BoxArray(domain, size), comm), 2, 1),
        faces(cells.layout(), 1, 0, IndexType::face(1)),
        nodes(Layout(BoxArray(slice(domain, 0, -1, 2), size), comm), 1, 2, IndexType::node()) {}

  std::vector<NamedField> named() {
    return {{cells, {"a", "50% \xc3\xa9"}}, {faces, {"flux"}}, {nodes, {"count"}}};
  }

  Sample painted() && {
    paint(cells);
    paint(faces);
    paint(nodes);
    return std::move(*this);
  }

  bool operator==(const Sample& other) const {
    return same_bits(cells, other.cells) && same_bits(faces, other.faces) && same_bits(nodes, other.nodes);
  }
};

void require_header(const FileHeader& header, const std::vector<std::string>& names) {
  require(header.time == saved_time && header.step == saved_step && header.inputs == saved_inputs &&
              header.names == names && header.geom.domain() == domain && header.geom.lo() == geom.lo() &&
              header.geom.hi() == geom.hi() && Periodicity(header.geom) == Periodicity(geom),
          "a header was misread");
}

void save(Runtime& runtime) {
  Sample sample = Sample(runtime.comm(), {4, 3, 2}).painted();
  write_checkpoint("checkpoint_v1.hdf", sample.named(), geom, saved_time, saved_step,
                   {.inputs = saved_inputs});
  write_plotfile("plot_v1.hdf", sample.cells, {"a", "b"}, geom, saved_time, saved_step,
                 {.inputs = saved_inputs});
}

void load(Runtime& runtime) {
  const std::string folder = runtime.args().at(1);
  require_header(read_header(folder + "/plot_v1.hdf"), {"a", "b"});
  for (const IntVect& size : {IntVect(4, 3, 2), IntVect(100), IntVect(1), IntVect(2, 5, 3)}) {
    const Sample expected = Sample(runtime.comm(), size).painted();
    Sample sample(runtime.comm(), size);
    require_header(read_checkpoint(folder + "/checkpoint_v1.hdf", sample.named(), geom),
                   {"a", "50% \xc3\xa9", "flux", "count"});
    require(sample == expected, "the checkpoint was misread on boxes of ", size);

    MultiFab swapped(sample.cells.layout(), 2, 0);
    require_header(read_plotfile(folder + "/plot_v1.hdf", swapped, {"b", "a"}, geom), {"a", "b"});
    for (const int n : {0, 1}) sample.cells.copy_from(swapped, n, 1 - n, 1);
    require(sample == expected, "the plotfile was misread on boxes of ", size);
  }
}

void shared_points(const Comm& comm) {
  const Layout layout(BoxArray(domain, {4, 3, 2}), DistributionMapping({2, 1, 0, 2, 0, 0, 1, 2}), comm);
  MultiFab numbered(layout, 1, 0, IndexType::node());
  for (const MFIter& mfi : numbered.mfiter()) {
    const auto u = numbered.array(mfi);
    const double number = mfi.index();
    ParallelFor(mfi.validbox(), KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) = number; });
  }
  write_checkpoint("shared.hdf", {{numbered, {"box"}}}, geom, 0, 0);
  MultiFab same(layout, 1, 0, IndexType::node());
  read_checkpoint("shared.hdf", {{same, {"box"}}}, geom);
  require(same_bits(same, numbered), "a copy of a shared node lost its value");

  MultiFab other(Layout(BoxArray(domain, 3), comm), 1, 0, IndexType::node());
  MultiFab expected(other.layout(), 1, 0, IndexType::node());
  read_checkpoint("shared.hdf", {{other, {"box"}}}, geom);
  expected.copy_from(numbered);
  require(same_bits(other, expected), "a shared node did not get its owner's value");
}

void round_trips(Runtime& runtime) {
  shared_points(runtime.comm());
  const Geometry large(Box(0, {1099, 999, 1}), {0, 0, 0}, {1, 1, 1}, {});
  FabArray<int> whole(Layout(BoxArray(large.domain(), 2000), runtime.comm()), 1, 0);
  paint(whole);
  write_checkpoint("large.hdf", {{whole, {"n"}}}, large, 0, 0);
  FabArray<int> parts(Layout(BoxArray(large.domain(), {400, 1000, 2}), runtime.comm()), 1, 0);
  FabArray<int> expected(parts.layout(), 1, 0);
  paint(expected);
  read_checkpoint("large.hdf", {{parts, {"n"}}}, large);
  require(same_bits(parts, expected), "a large box was misread");
}

void misuse(Runtime& runtime) {
  const std::string path = "checkpoint_v1.hdf";
  Sample sample(runtime.comm(), 3);
  const Layout& layout = sample.cells.layout();
  MultiFab one(layout, 1, 0);
  FabArray<int> wider(layout, 1, 0, IndexType::node());
  FabArray<float> edges(layout, 1, 0, IndexType::edge(1));
  const std::vector<std::function<void()>> reads = {
      [&] { read_checkpoint(path, {{sample.faces, {"flux"}}, {one, {"c"}}}, geom); },
      [&] { read_checkpoint(path, {{one, {"flux"}}}, geom); },
      [&] { read_checkpoint(path, {{edges, {"flux"}}}, geom); },
      [&] { read_checkpoint(path, {{wider, {"count"}}}, geom); },
      [&] { read_checkpoint(path, {{std::as_const(one), {"a"}}}, geom); },
      [&] { read_checkpoint("plot_v1.hdf", {{one, {"a"}}}, geom); },
      [&] { read_plotfile(path, one, {"a"}, geom); },
      [&] { read_plotfile("absent.hdf", one, {"a"}, geom); },
      [&] { read_plotfile("plot_v1.hdf", one, {"a"}, Geometry(domain, geom.lo(), geom.hi(), {})); }};
  for (const auto& read : reads) {
    try {
      read();
    } catch (const Error& error) {
      if (runtime.comm().rank() == 0) std::puts(error.what());
    }
  }
  require(sample == Sample(runtime.comm(), 3), "a refused read changed a field");
}

void damage(Runtime& runtime) {
  const Comm& comm = runtime.comm();
  std::ifstream in("checkpoint_v1.hdf", std::ios::binary);
  const std::string good(std::istreambuf_iterator<char>(in), {});
  const bool every_bit = runtime.args().at(1) == "all";
  const std::size_t trials = every_bit ? 8 * good.size() : std::stoul(runtime.args().at(1));
  const Sample expected = Sample(comm, 5).painted();
  const Sample untouched(comm, 5);
  std::mt19937 random(1);
  int refused = 0;
  for (std::size_t trial = 0; trial < trials; ++trial) {
    std::string bytes = good;
    const std::size_t bit = every_bit ? trial : random() % (8 * good.size());
    if (!every_bit && trial % 4 == 0) {
      bytes.resize(bit / 8);
    } else {
      bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ 1 << bit % 8);
    }
    if (comm.rank() == 0) std::ofstream("damaged.hdf", std::ios::binary) << bytes;
    comm.barrier();
    Sample sample(comm, 5);
    try {
      require_header(read_checkpoint("damaged.hdf", sample.named(), geom),
                     {"a", "50% \xc3\xa9", "flux", "count"});
      require(sample == expected, "trial ", trial, " was misread");
    } catch (const InputError& error) {
      require(std::string(error.what()).starts_with("damaged.hdf is damaged: "), "trial ", trial, ": ",
              error.what());
      require(sample == untouched, "trial ", trial, " was refused, and changed a field");
      ++refused;
    }
  }
  if (comm.rank() == 0) std::printf("refused %d of %zu\n", refused, trials);
}

std::string refusal(const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.what();
  }
  return "read";
}

void refusals(Runtime& runtime) {
  Sample sample(runtime.comm(), 3);
  for (const std::string& path : std::span(runtime.args()).subspan(1)) {
    std::puts(refusal([&] { read_header(path); }).c_str());
    std::puts(refusal([&] { read_plotfile(path, sample.cells, {"a", "a"}, geom); }).c_str());
    std::puts(refusal([&] { read_checkpoint(path, sample.named(), geom); }).c_str());
  }
}

void lack_cells(Runtime& runtime) {
  const std::vector<Box> halves = {slice(domain, 0, -3, 0), slice(domain, 0, 1, 3)};
  const MultiFab half(Layout(BoxArray({halves[0]}), runtime.comm()), 1, 0);
  write_plotfile("half.hdf", half, {"a"}, geom, 0, 0);
  MultiFab whole(Layout(BoxArray(halves), DistributionMapping({0, 1}), runtime.comm()), 1, 0);
  whole.set(1);
  std::puts(refusal([&] { read_plotfile("half.hdf", whole, {"a"}, geom); }).c_str());
  require(whole.min() == 1, "a refused read changed the field");
}

// How many of its calls `victim` must make for `read` to succeed.
int fail_each_call(int victim, const std::string& path, const std::function<void()>& read) {
  for (int call = 0;; ++call) {
    const int code = std::array{ESTALE, EIO, 524}[call % 3];
    const std::string expected =
        detail::cat("cannot read ", path, ": ", std::generic_category().message(code));
    for (const std::string what : {"fail", "once"}) {
      const std::string fault = detail::cat(victim, ' ', call, ' ', what, ' ', code);
      setenv("FAULT_READ", fault.c_str(), /*overwrite=*/1);
      const std::string found = refusal(read);
      setenv("FAULT_READ", "", /*overwrite=*/1);
      if (found == "read" && what == "fail") return call;
      require(found == expected || found == "read", "with the fault ", fault, ": ", found);
    }
  }
}

void unreadable(Runtime& runtime) {
  const Comm& comm = runtime.comm();
  const Sample expected = Sample(comm, 5).painted();
  const auto checkpoint = [&] {
    Sample sample(comm, 5);
    read_checkpoint("checkpoint_v1.hdf", sample.named(), geom);
    require(sample == expected, "the checkpoint was misread");
  };
  const auto plotfile = [&] {
    MultiFab cells(expected.cells.layout(), 2, 0);
    read_plotfile("plot_v1.hdf", cells, {"a", "b"}, geom);
    require(same_bits(cells, expected.cells), "the plotfile was misread");
  };
  for (int victim = 0; victim < comm.size(); ++victim) {
    const int of_checkpoint = fail_each_call(victim, "checkpoint_v1.hdf", checkpoint);
    const int of_plotfile = fail_each_call(victim, "plot_v1.hdf", plotfile);
    if (comm.rank() == 0) std::printf("%d %d\n", of_checkpoint, of_plotfile);
  }
}

}  // namespace saved_fields
