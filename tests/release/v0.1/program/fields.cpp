// Fields: their algebra, reductions, transfers and walls.
#include "released_api.hpp"

namespace released {

// Every component is x + 10 y + 100 z, at the points' positions in the brick.
MultiFab ramp(const Layout& layout, int ncomp, int nghost, IndexType type = IndexType::cell()) {
  MultiFab field(layout, ncomp, nghost, type);
  for (int comp = 0; comp < ncomp; ++comp) {
    field.set([](double x, double y, double z) { return x + 10 * y + 100 * z; }, brick(false), comp);
  }
  return field;
}

void shapes_and_tiles(const Layout& layout) {
  static_assert(std::is_same_v<MultiFab, FabArray<double>>);
  FabArray<float> faces(layout, 2, {1, 2, 0}, IndexType::face(0));
  check(faces.layout() == layout && faces.ncomp() == 2 && faces.nghost() == IntVect(1, 2, 0));
  check(faces.type() == IndexType::face(0) && faces.max(1) == 0);
  for (const MFIter& mfi : faces.mfiter()) {
    check(mfi.layout() == layout && mfi.index() == layout.local_boxes()[mfi.local_index()]);
    check(mfi.validbox() == convert(layout.boxes()[mfi.index()], faces.type()));
    check(mfi.fabbox() == grow(mfi.validbox(), faces.nghost()) && mfi.tilebox() == mfi.validbox());
    check(faces.array(mfi).box() == mfi.fabbox() && faces.const_array(mfi).ncomp() == 2);
  }
  std::int64_t nodes = 0;
  for (const MFIter& mfi : faces.mfiter({2, 1, 2})) {
    const Array4<float> u = faces.array(mfi);
    ParallelFor(mfi.tilebox(), KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k, 1) += 1; });
    nodes += mfi.tilebox(IndexType::node()).num_points();
  }
  check(faces.min(1) == 1 && faces.max(1) == 1 && layout.comm().all_reduce(nodes, Sum{}) == 4 * 45);
  check(faces.sum(1) == 72 && faces.sum(1, brick(true)) == 64);

  MultiFab scratch = MultiFab::scratch(layout, 1, 0, IndexType::node());
  scratch.set(3);
  check(scratch.sum() == 3 * 135 && MultiFab::scratch(layout, 2, 1).type() == IndexType::cell());
}

void algebra(const Layout& layout) {
  MultiFab x(layout, 3, 0);
  MultiFab y(layout, 3, 1);
  x.set(1);
  x.set(2, Components::range(1, 2));
  x.scale(3, 2);
  y.set(-1, Components{});
  y.add(x);
  y.add(x, 10, Components(0));
  y.scale(2);
  check(y.max(0) == 20 && y.max(1) == 2 && y.min(2) == 10);
  y.linear_combination(2, x, -1, y);
  y.linear_combination(1, y, 1, x, 1);
  check(y.max(0) == -18 && y.max(1) == 4 && y.max(2) == 2);
  check(dot(x, y) == 64 * 2 && dot(x, y, 1, brick(true)) == 64 * 8);
  check(norm1(y) == 64 * 24 && norm1(y, 0, brick(true)) == 64 * 18 && norm2(y, 1, brick(true)) == 32);
  check(near(norm2(x), 8 * Kokkos::sqrt(41.0)) && norm_inf(y) == 18 && norm_inf(y, 2, brick(true)) == 2);
  std::swap(x, y);
  check(x.min() == -18 && x.nghost() == 1);
  check(throws<Error>([&] { x.scale(2, 3); }));

  x.set([](double a, double, double, double t) { return a * t; }, brick(false), 1, 4);
  check(x.min(1, brick(true)) == 2 && x.max(1, brick(true)) == 30);
  const auto [least, where] = min_location(ramp(layout, 1, 0));
  check(least == 55.5 && where == 0);
  const auto greatest = max_location(x, 1, brick(true));
  check(greatest.value == 30 && greatest.index == IntVect(7, 0, 0));

  average_to_cells(x, 2, ramp(layout, 2, 0, IndexType::edge(0)), 1);
  average_to_cells(x, 0, ramp(layout, 1, 0, IndexType::face(2)));
  check(x.min(2) == 55.5 && x.max(2) == 192.5 && x.sum(0) == x.sum(2));
}

void transfers(const Layout& layout) {
  const Geometry geom = brick(true);
  MultiFab u = ramp(layout, 2, 2);
  u.fill_boundary(geom);
  check(peek(u, 0, {4, 2, 0}) == 79.5 && peek(u, 0, {-2, -1, -1}, 1) == 191.5);

  u.scale(2);
  const FillOptions narrow{.comps = 1, .faces_only = true, .width = 1};
  const auto [comps, faces_only, width] = narrow;
  check(faces_only && width == 1);
  u.fill_boundary(geom, FillOptions{comps, faces_only, width});
  check(peek(u, 0, {-1, 0, 0}, 1) == 125);
  PendingFill<double> pending = u.start_fill_boundary(geom, {.comps = 0});
  pending.finish();
  check(peek(u, 0, {-2, -1, -1}) == 383);
  u.scale(0.5);
  u.start_fill_boundary(geom).finish();
  check(peek(u, 0, {-2, -1, -1}) == 191.5);

  MultiFab other(Layout(BoxArray(geom.domain(), 3), layout.comm()), 2, 1);
  other.copy_from(u, 0, 1, 1);
  check(other.sum(0) == 0 && other.sum(1) == u.sum());
  other.copy_from(u);
  check(other.sum(0) == u.sum() && peek(other, {5, 3, 1}, {5, 3, 1}) == 190.5);

  // Each of the 4 boxes has 6 x 4 x 4 points with its ghosts.
  MultiFab deposits(layout, 2, 1);
  deposits.set(1);
  deposits.sum_boundary(geom, 1);
  check(deposits.sum(0) == 64 && deposits.sum(1) == 4 * 96);
  deposits.set(2);
  deposits.sum_boundary(geom);
  check(deposits.sum(0) == 8 * 96);
}

void conditions(const Layout& layout) {
  const Geometry geom = brick(false);
  const Wall custom = Wall::custom(KOKKOS_LAMBDA(const WallPoint& p, Read u) {
    const auto [ghost, mirror, comp, position, time] = p;
    return u(mirror, comp) + ghost[0] + p.position[1] + position[0] + time;
  });
  // Each with its ghost beside the first cell, which holds 55.5, at time 2.
  const std::pair<Wall, double> cases[] = {{Wall::dirichlet(3), -49.5},
                                           {Wall::dirichlet([](double t) { return t; }), -51.5},
                                           {Wall::neumann([](double, double y, double) { return y; }), 56},
                                           {Wall::robin(1, 1.5, 4), 29.75},
                                           {Wall::even(), 55.5},
                                           {Wall::odd(), -55.5},
                                           {Wall::extrapolate(0), 55.5},
                                           {Wall::extrapolate(1), 54.5},
                                           {custom, 57}};
  for (const auto& [wall, ghost] : cases) {
    MultiFab u = ramp(layout, 1, 1);
    u.fill_boundary(Walls(geom).set(wall), 2);
    check(near(peek(u, 0, {-1, 0, 0}), ghost));
  }
  const WallPoint point{.ghost = -1, .mirror = 0, .comp = 1, .position = {0, 1, 2}, .time = 3};
  const WallPoint same{point.ghost, point.mirror, point.comp, point.position, point.time};
  check(same.ghost == -1 && same.comp == 1 && same.time == 3);
}

void sides(const Layout& layout) {
  Walls walls(brick(false));
  check(walls.find(0, Side::lo, 0) == nullptr && walls.geometry().domain() == brick(false).domain());
  MultiFab u = ramp(layout, 2, 1);
  check(throws<Error>([&] { u.fill_boundary(walls, 0); }));
  walls.set(Wall::even(), 0).set(Wall::odd(), 1).set(1, Wall::dirichlet(1)).set(2, Wall::even(), 1);
  walls.set(0, Side::hi, Wall::neumann(2)).set(0, Side::lo, Wall::neumann(3), 0);
  check(walls.find(0, Side::hi, 1) != nullptr);
  u.fill_boundary(walls, 0, {.faces_only = true});
  check(peek(u, 0, {-1, 0, 0}, 0) == 58.5 && peek(u, 0, {-1, 0, 0}, 1) == -55.5);
  check(peek(u, 0, {0, -1, 0}, 0) == -53.5 && peek(u, 0, {0, 0, -1}, 1) == 55.5);
  u.scale(2);
  auto pending = u.start_fill_boundary(walls, 0, {.comps = 1});
  pending.finish();
  check(peek(u, {7, 0, 0}, {8, 0, 0}, 1) == 127);
  u.start_fill_boundary(walls, 0).finish();
  check(peek(u, {7, 0, 0}, {8, 0, 0}, 0) == 127);
}

void fields_and_walls(const Comm& comm) {
  for (const auto part : {shapes_and_tiles, algebra, transfers, conditions, sides}) part(brick_layout(comm));
}

}  // namespace released
