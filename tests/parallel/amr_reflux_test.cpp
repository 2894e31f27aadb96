// A subcycled loop made of the public pieces: refluxing keeps its totals, and its launches do not grow.
#include "parallel/amr_meshes.hpp"

namespace ashlar::test::amr_transfer {

struct Upwind {
  IntVect step;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& flux,
                                  const Array4<const double>& speed, const Array4<const double>& u) const {
    const IntVect face(i, j, k);
    for (int n = 0; n < 2; ++n) flux(face, n) = speed(face) * u(speed(face) > 0 ? face - step : face, n);
  }
};

struct AddGain {
  IntVect step;
  double dt_over_dx;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& u,
                                  const Array4<const double>& flux) const {
    const IntVect cell(i, j, k);
    for (int n = 0; n < 2; ++n) u(cell, n) += dt_over_dx * (flux(cell, n) - flux(cell + step, n));
  }
};

namespace {

// Upwind advection with subcycling, on a periodic unit cube. Component 0 is noise, and component 1 is 1.
class Advection {
 public:
  explicit Advection(const AmrMesh& mesh) : mesh_(mesh) {
    u = fields_on(mesh, 2,
                  [](int level, const IntVect& p, int n) { return n == 0 ? noise(level, p, 0) : 1; });
    average_down(mesh, u);
    for (int level = 0; level < mesh.num_levels(); ++level) {
      old_.emplace_back(mesh.layout(level), 2, u[0].nghost());
      if (level > 0) registers_.emplace_back(mesh, level, 2);
      for (int axis = 0; axis < 3; ++axis) {
        speeds_.emplace_back(mesh.layout(level), 1, 0, IndexType::face(axis));
        assign_valid(speeds_.back(), [&](const IntVect& p, int) { return speed(level, axis, p); });
      }
    }
  }

  void step(bool refluxes = true) { advance(0, 0.02, 0, refluxes); }
  CompositeStats stats(int comp) const { return composite_stats(mesh_.levels(u), comp); }

  Levels u;

 private:
  // A drift, and a swirl in each plane from a stream function at the nodes.
  double speed(int level, int axis, const IntVect& face) const {
    const Geometry& geom = mesh_.geometry(level);
    const auto psi = [&](const IntVect& node, int a, int b) {
      const RealVect x = geom.position(wrapped(node, geom), IndexType::node());
      return std::sin(2 * std::numbers::pi * x[a] + 1) * std::cos(2 * std::numbers::pi * x[b]) / 16;
    };
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    return 0.1 +
           (psi(face + IntVect::unit(next), axis, next) - psi(face, axis, next)) / geom.cell_size()[next] -
           (psi(face + IntVect::unit(last), last, axis) - psi(face, last, axis)) / geom.cell_size()[last];
  }

  void fill(int level, MultiFab& field, double fraction) {
    if (level == 0) return field.fill_boundary(walls_, 0);
    fill_patch(mesh_, level, field, {old_[level - 1], u[level - 1], fraction}, walls_, 0);
  }

  void advance(int level, double dt, int substep, bool refluxes) {
    const int ratio = mesh_.options().ratio;
    const bool has_finer = level + 1 < mesh_.num_levels();
    old_[level].copy_from(u[level]);
    fill(level, old_[level], 1.0 * substep / ratio);
    for (int axis = 0; axis < 3; ++axis) {
      const IntVect step = IntVect::unit(axis);
      MultiFab flux = MultiFab::scratch(mesh_.layout(level), 2, 0, IndexType::face(axis));
      ParallelFor(std::tie(flux, std::as_const(speeds_[3 * level + axis]), std::as_const(old_[level])),
                  Upwind{step});
      ParallelFor(std::tie(u[level], std::as_const(flux)),
                  AddGain{step, dt / mesh_.geometry(level).cell_size()[axis]});
      if (level > 0) registers_[level - 1].add_fine(flux, dt);
      if (has_finer) registers_[level].add_coarse(flux, dt);
    }
    if (!has_finer) return;
    fill(level, u[level], (substep + 1.0) / ratio);
    for (int n = 0; n < ratio; ++n) advance(level + 1, dt / ratio, n, refluxes);
    if (refluxes) registers_[level].reflux(u[level]);
    average_down(mesh_, level + 1, u[level + 1], u[level]);
  }

  const AmrMesh& mesh_;
  Walls walls_{mesh_.geometry(0)};
  Levels old_, speeds_;
  std::vector<FluxRegister> registers_;
};

std::vector<std::string> launches;

// Of a step, and of a regrid that moves level 1.
std::vector<std::string> launches_with(int box_size, int boxes) {
  namespace tools = Kokkos::Tools::Experimental;
  const Geometry geom = unit_cube(16);
  AmrMesh mesh(geom, Layout(BoxArray(geom.domain(), box_size), Comm(MPI_COMM_SELF)),
               {.max_level = 1, .buffer = 0, .max_grid_size = box_size});
  mesh.set_cells(1, BoxArray(Box(8, 23), box_size));
  for (int level = 0; level < 2; ++level) EXPECT_EQ(mesh.layout(level).boxes().size(), boxes);
  Advection flow(mesh);
  launches.clear();
  const tools::EventSet before = tools::get_callbacks();
  const auto note = [](const char* name, std::uint32_t, std::uint64_t*) { launches.emplace_back(name); };
  tools::set_begin_parallel_for_callback(note);
  tools::set_begin_parallel_reduce_callback(note);
  flow.step();
  mesh.regrid(0, [](int, FabArray<int>& tags) {
    assign_valid(tags, [](const IntVect& p, int) { return Box(8, 15).contains(p) ? 1 : 0; });
  });
  remake_levels(mesh, flow.u, Walls(geom), 0);
  tools::set_callbacks(before);
  return launches;
}

}  // namespace

TEST(FluxRegister, KeepsTotalsAndConstantsAtConcaveCornersWithTheSameBits) {
  for (const int ratio : {2, 4}) {
    SCOPED_TRACE(ratio);
    const auto run = [&](int box_size) {
      const AmrMesh mesh = concave_mesh(ratio, box_size);
      Advection flow(mesh);
      const double total = flow.stats(0).sum;
      for (int step = 0; step < 2; ++step) flow.step();
      EXPECT_NEAR(flow.stats(0).sum, total, 1e-14 * total);
      EXPECT_NEAR(flow.stats(1).min, 1, 1e-14);
      EXPECT_NEAR(flow.stats(1).max, 1, 1e-14);
      std::vector<std::vector<double>> values;
      for (const MultiFab& level : flow.u) values.push_back(whole(level).values());
      return values;
    };
    const auto first = run(3);
    EXPECT_TRUE(run(3) == first);
    EXPECT_TRUE(run(8) == first);
  }
}

TEST(FluxRegister, IsWhatKeepsTheTotal) {
  const AmrMesh mesh = concave_mesh(2, 8);
  Advection flow(mesh);
  const double total = flow.stats(0).sum;
  flow.step(/*refluxes=*/false);
  EXPECT_GT(std::abs(flow.stats(0).sum - total), 1e-7 * total);
}

TEST(LevelTransfers, LaunchAsOftenFor8BoxesAsFor512) {
  const std::vector<std::string> few = launches_with(8, 8);
  EXPECT_EQ(launches_with(2, 512), few);
  EXPECT_EQ(std::ranges::count(few, "ashlar::interpolate"), 3);
}

}  // namespace ashlar::test::amr_transfer
