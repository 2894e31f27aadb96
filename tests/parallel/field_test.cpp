// Fields: storage, tiles, algebra, formulas, and misuse.
#include "support/fields.hpp"

namespace ashlar::test {
namespace kernels {

void add_one_by_tiles(FabArray<int>& field, const MultiFab& walked, const IntVect& tile) {
  for (const MFIter& mfi : walked.mfiter(tile)) {
    const auto u = field.array(mfi);
    const Box box = walked.type() == field.type() ? mfi.tilebox() : mfi.tilebox(field.type());
    ParallelFor(box, KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) += 1; });
  }
}

}  // namespace kernels

TEST(Field, StartsAtZeroWithAlignedBoxes) {
  FabArray<float> field(chopped(unit_cube({13, 7, 5}), 3), 2, {1, 0, 2});
  EXPECT_TRUE(holds(field, [](const MFIter&, const IntVect&, int) { return 0; }));
  for (const MFIter& mfi : field.mfiter()) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(field.array(mfi).data()) % 128, 0U);
    EXPECT_EQ(mfi.fabbox(), grow(field.layout().boxes()[mfi.index()], {1, 0, 2}));
  }
}

TEST(Field, TilesCoverEachNodeOnce) {
  const Layout layout = chopped(unit_cube(16), 16);
  FabArray<int> nodes(layout, 1, 0, IndexType::node());
  kernels::add_one_by_tiles(nodes, MultiFab(layout, 1, 0, IndexType::node()), 4);
  EXPECT_EQ(nodes.sum(), 4913);
  EXPECT_EQ(nodes.max(), 1);

  Random random(11);
  for (int trial = 0; trial < 20; ++trial) {
    FabArray<int> field(random_layout(random, random.geometry(1, 12).domain(), 5), 1, 1, random.centring());
    kernels::add_one_by_tiles(field, MultiFab(field.layout(), 1, 0, random.centring()), random.vect(2, 7));
    EXPECT_TRUE(holds(
        field, [](const MFIter& mfi, const IntVect& p, int) { return mfi.validbox().contains(p) ? 1 : 0; }));
  }
}

template <class T>
void check_algebra() {
  MultiFab shape(chopped(unit_cube({9, 5, 4}), 4), 1, 0);
  FabArray<T> x(shape.layout(), 3, 1, IndexType::edge(1));
  FabArray<T> y(shape.layout(), 3, 0, IndexType::edge(1));
  assign_valid(x, tag);
  y.set(5);
  y.set(7, 1);
  x.scale(2, Components::range(1, 2));
  x.add(y, 3, 2);
  x.linear_combination(-1, x, 2, y, Components::range(0, 2));
  EXPECT_TRUE(holds(x, [](const MFIter& mfi, const IntVect& p, int n) {
    const double values[] = {10 - tag(p, 0), 14 - 2 * tag(p, 1), 2 * tag(p, 2) + 15};
    return mfi.validbox().contains(p) ? values[n] : unset;
  }));
}

TEST(Field, DoesAlgebraOnValidPoints) {
  check_algebra<double>();
  check_algebra<float>();
  check_algebra<int>();
}

TEST(Field, TakesFormulasAndAveragesThemToCells) {
  Random random(12);
  for (int trial = 0; trial < 12; ++trial) {
    const Geometry geom = trial == 0 ? unit_cube({130, 100, 90}) : random.geometry(1, 9);
    const Layout layout = random_layout(random, geom.domain(), trial == 0 ? 1 : 8);
    MultiFab staggered(layout, 2, 1, random.centring());
    staggered.set([](double x, double y, double z, double t) { return x + 3 * y * z + t; }, geom, 1, 0.5);
    MultiFab cells(layout, 1, 0);
    average_to_cells(cells, 0, staggered, 1);
    const auto expected = [&](const MFIter&, const IntVect& p, int) {
      const auto x = [&](int d) {
        return geom.lo()[d] + (p[d] - geom.domain().lo()[d] + 0.5) * geom.cell_size()[d];
      };
      return x(0) + 3 * x(1) * x(2) + 0.5;
    };
    EXPECT_TRUE(holds(cells, expected, 1e-14));
  }
}

TEST(Field, NamesTheCellWhereAFormulaIsNotFinite) {
  const Geometry geom = unit_cube(8);
  MultiFab field(chopped(geom, 4), 1, 0);
  const Formula formula = [](double x, double y, double z) { return x + y + z > 2.8 ? std::nan("") : 1; };
  EXPECT_TRUE(fails_with("spike: is nan at cell (7,7,7)", [&] { field.set(formula.named("spike"), geom); }));
}

TEST(Field, SwapsAndAcceptsAnEqualLayout) {
  MultiFab a(chopped(unit_cube(8), 4), 1, 1);
  MultiFab b(chopped(unit_cube(8), 4), 1, 0);
  b.set(2);
  std::swap(a, b);
  b.add(a);
  EXPECT_EQ(b.sum(), 1024);
  EXPECT_EQ(b.nghost(), 1);
}

TEST(Field, RefusesMisuse) {
  const Layout layout = chopped(unit_cube(8), 2);
  MultiFab field(layout, 2, 1);
  MultiFab other(chopped(unit_cube(8), 4), 2, 1);
  EXPECT_TRUE(fails_with("ncomp must be 1 or more", [&] { MultiFab(layout, 0, 1); }));
  EXPECT_TRUE(fails_with("must not be negative", [&] { MultiFab(layout, 1, -1); }));
  EXPECT_TRUE(fails_with("the field has 2", [&] { field.sum(2); }));
  EXPECT_TRUE(fails_with("the field has 2", [&] { field.copy_from(other, 1, 0, 2); }));
  EXPECT_TRUE(fails_with("different layouts", [&] { field.add(other); }));
  EXPECT_TRUE(fails_with("on nodes", [&] { field.add(MultiFab(layout, 2, 0, IndexType::node())); }));
  EXPECT_TRUE(fails_with("another layout", [&] { other.array(field.mfiter().begin()); }));
  EXPECT_TRUE(fails_with("beyond its Geometry's domain", [&] { field.fill_boundary(unit_cube(4)); }));
  EXPECT_TRUE(fails_with("the last rank is",
                         [&] { Layout(layout.boxes(), DistributionMapping(std::vector(64, 99)), world()); }));
  EXPECT_TRUE(fails_with("beyond its Geometry's domain", [&] { field.set(1.0, unit_cube(4)); }));
  EXPECT_TRUE(fails_with("more than its Geometry's period", [&] { field.sum(0, unit_cube(4)); }));
  EXPECT_TRUE(fails_with("there is one already", [] { Runtime(0, nullptr); }));
  other = std::move(field);
  // NOLINTNEXTLINE(bugprone-use-after-move): that is the misuse
  EXPECT_TRUE(fails_with("moved from", [&] { field.sum(); }));
}

}  // namespace ashlar::test
