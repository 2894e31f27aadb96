// Indices, boxes, geometries, layouts and formulas.
#include "released_api.hpp"

namespace released {

void vectors() {
  IntVect v(1, -2, 3);
  const IntVect two = 2;
  check(v[1] == -2 && two == IntVect(2, 2, 2) && v != two);
  check(v + two == IntVect(3, 0, 5) && v - 1 == IntVect(0, -3, 2) && v * v == IntVect(1, 4, 9));
  check(2 * v == v * two && 1 + v == v + 1 && 0 - v == -v);
  check(v.with(0, 7) == IntVect(7, -2, 3) && IntVect::unit(1) == IntVect(0, 1, 0) && v.product() == -6);
  check(min(v, two) == IntVect(1, -2, 2) && max(v, 0) == IntVect(1, 0, 3));
  check(all_le(v, 3) && !all_le(v, two) && coarsen(IntVect(-1, 3, 4), 2) == IntVect(-1, 1, 2));
  v[2] = 9;
  check(v == IntVect{1, -2, 9});

  RealVect r(0.5, 1.5, 2.5);
  r[0] = 4;
  check(r[1] == 1.5 && r == RealVect{4, 1.5, 2.5});

  check(IndexType::cell().nodal() == 0 && IndexType::node().nodal() == 1);
  check(IndexType::face(1).nodal() == IntVect(0, 1, 0) && IndexType::edge(1).nodal() == IntVect(1, 0, 1));
}

void box_algebra() {
  const Box box({-2, 0, 1}, {3, 3, 2});
  check(box.lo() == IntVect(-2, 0, 1) && box.hi() == IntVect(3, 3, 2) && box.type() == IndexType::cell());
  check(box.size() == IntVect(6, 4, 2) && box.num_points() == 48 && !box.empty() && Box().empty());
  check(box.contains(IntVect(3, 0, 2)) && grow(box, 1).contains(box) && !box.contains(shift(box, 1)));
  check(grow(box, {1, 0, 0}) == Box({-3, 0, 1}, {4, 3, 2}) && shift(box, 1) == Box({-1, 1, 2}, {4, 4, 3}));
  check(intersect(box, Box(0, 1)) == Box({0, 0, 1}, 1) && slice(box, 0, 1, 9) == Box({1, 0, 1}, box.hi()));
  check(convert(box, IndexType::face(0)) == Box(box.lo(), {4, 3, 2}, IndexType::face(0)));
  check(coarsen(box, 2) == Box({-1, 0, 0}, 1) && refine(box, 2) == Box({-4, 0, 2}, {7, 7, 5}));
}

void geometries() {
  const Box domain({-2, 0, 5}, {1, 7, 5});
  const Geometry geom(domain, {-1., 0., 2.}, {1., 2., 3.}, {true, false, false});
  check(geom.domain() == domain && geom.lo() == RealVect(-1, 0, 2) && geom.hi() == RealVect(1, 2, 3));
  check(geom.cell_size() == RealVect(0.5, 0.25, 1) && geom.reach(2) == IntVect(2, 2, 0));
  check(geom.position({-2, 1, 5}) == RealVect(-0.75, 0.375, 2.5));
  check(geom.position({2, 1, 5}, IndexType::face(0)) == RealVect(1, 0.375, 2.5));
  check(geom.is_periodic(0) && !geom.is_periodic(1) && geom.is_flat(2) && !geom.is_flat(0));
  const Periodicity wrapping = geom;
  check(wrapping != Periodicity());

  // Kernels may use all of these.
  const double total = ParallelReduce(
      domain, Sum{}, KOKKOS_LAMBDA(int i, int j, int k) {
        const IntVect index = IntVect(i, j, k) + IntVect::unit(1);
        const Box faces = convert(geom.domain(), IndexType::face(1));
        return grow(faces, -geom.reach(0)).contains(index) ? geom.position(index, faces.type())[1] : -1.0;
      });
  check(total == 36);
}

void layouts(const Comm& comm) {
  const Box domain(0, {7, 3, 1});
  const BoxArray boxes(domain, 4);
  check(boxes.size() == 2 && boxes[1] == Box({4, 0, 0}, {7, 3, 1}) && boxes.num_cells() == 64);
  check(boxes.bounds() == domain && boxes.intersecting(Box({5, 0, 0}, 9)) == std::vector<int>{1});
  check(BoxArray(std::vector<Box>{boxes[0], boxes[1]}) == boxes);
  check(throws<Error>([&] { static_cast<void>(BoxArray(std::vector<Box>{domain, boxes[1]})); }));
  const BoxArray shares = BoxArray::for_ranks(Box(0, 63), 4);
  check(shares.size() <= 4 && shares.num_cells() == Box(0, 63).num_points());

  const DistributionMapping even(boxes, 2);
  check(even[0] + even[1] == 1);
  check(DistributionMapping(boxes, std::vector<double>{0, 1}).boxes_of(1) == std::vector<int>{0, 1});
  const DistributionMapping listed({comm.size() - 1, 0});
  check(listed[0] == comm.size() - 1 && listed[1] == 0);

  const Layout chosen(boxes, listed, comm);
  check(chosen.boxes() == boxes && chosen.owners() == listed && chosen.comm().size() == comm.size());
  check(chosen.local_boxes() == listed.boxes_of(comm.rank()));
  const Layout balanced(boxes, comm);
  check(comm.all_reduce(static_cast<int>(balanced.local_boxes().size()), Sum{}) == 2);
}

void formulas() {
  const Formula number = 3;
  const Formula of_time = [](double t) { return 2 * t; };
  const Formula of_space = [](double x, double y, double z) { return x + y * z; };
  const Formula of_both = [](double x, double, double, double t) { return x * t; };
  check(!number.varies_in_space() && !number.varies_in_time() && number({}, 0) == 3);
  check(!of_time.varies_in_space() && of_time.varies_in_time() && of_time({}, 4) == 8);
  check(of_space.varies_in_space() && !of_space.varies_in_time() && of_space({1, 2, 3}, 0) == 7);
  check(of_both.varies_in_space() && of_both.varies_in_time() && of_both({5, 0, 0}, 2) == 10);
  check(number.named("three").name() == "three" && number.name() != "three");
}

void indices_and_meshes(const Comm& comm) {
  vectors();
  box_algebra();
  geometries();
  layouts(comm);
  formulas();
}

}  // namespace released
