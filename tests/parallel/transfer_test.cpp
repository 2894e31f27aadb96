// Copies and additions between layouts, with ghosts and periods, compared with a map of every point.
#include <map>

#include "support/fields.hpp"

namespace ashlar::test {
namespace {

// What a box of the source holds. Copies of a shared point differ, so that it shows which were taken.
double offered(int box, const IntVect& p, int n) { return std::sin(box + tag(p, n)); }

// For each point of space, the owner's value of component 1, or for a deposit the sum of every place's.
std::map<double, double> arriving(const MultiFab& src, const Geometry& geom, bool deposit) {
  std::map<double, double> values;
  for (int b = 0; b < src.layout().boxes().size(); ++b) {
    const Box valid = convert(src.layout().boxes()[b], src.type());
    for_each_point(deposit ? grow(valid, src.nghost()) : valid, [&](const IntVect& p) {
      const auto [entry, is_new] = values.try_emplace(tag(wrapped(p, geom)), offered(b, p, 1));
      if (deposit && !is_new) entry->second += offered(b, p, 1);
    });
  }
  return values;
}

struct NeighboursAlongX {
  KOKKOS_FUNCTION double operator()(int i, int j, int k, const Array4<const double>& u) const {
    return u(i - 1, j, k) + u(i + 1, j, k);
  }
};

}  // namespace

TEST(Transfer, FillsAndAddsToGhostsThroughPeriods) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const Geometry geom = random.geometry(1, 6);
    const IndexType type = random.centring();
    MultiFab src(random_layout(random, geom.domain(), 8, random.coin()), 2, random.vect(0, 2), type);
    const auto held = [](const MFIter& mfi, const IntVect& p, int n) { return offered(mfi.index(), p, n); };
    assign(src, held);
    // The destination may reach beyond the domain, as a coarse patch round a fine box does.
    MultiFab dst(random_layout(random, grow(geom.domain(), random.vect(0, 1)), 8, random.coin()), 3, 2, type);
    const bool adds = seed % 3 != 0;
    const CopyOptions options{.src_comps = 1,
                              .dst_comp = 2,
                              .dst_ghosts = random.vect(0, 2),
                              .periodicity = geom,
                              .deposit = seed % 3 == 2};
    dst.set(5);
    adds ? dst.add_from(src, options) : dst.copy_from(src, options);
    const auto values = arriving(src, geom, options.deposit);
    const auto expected = [&](const MFIter& mfi, const IntVect& p, int n) {
      const auto found = values.find(tag(wrapped(p, geom)));
      if (n != 2 || found == values.end() || !grow(mfi.validbox(), options.dst_ghosts).contains(p))
        return 5.0;
      return found->second + (adds ? 5 : 0);
    };
    EXPECT_TRUE(holds(dst, expected, options.deposit ? 1e-12 : 0)) << "seed " << seed;
    if (!options.deposit) continue;

    const Comm self(MPI_COMM_SELF);
    MultiFab whole_src(Layout(src.layout().boxes(), self), 2, src.nghost(), type);
    MultiFab whole_dst(Layout(dst.layout().boxes(), self), 3, 2, type);
    assign(whole_src, held);
    whole_dst.set(5);
    whole_dst.add_from(whole_src, options);
    std::vector<HostBox<double>> alone;
    for (const MFIter& mfi : whole_dst.mfiter()) alone.emplace_back(whole_dst, mfi);
    EXPECT_TRUE(
        holds(dst, [&](const MFIter& mfi, const IntVect& p, int n) { return alone[mfi.index()].at(p, n); }))
        << "the ranks changed the bits; seed " << seed;
  }
}

TEST(Transfer, GhostsThatItFillsMayBeRead) {
  const Geometry geom = unit_cube(8);
  const MultiFab zeros(chopped(geom, 8), 1, 0);
  MultiFab dst(chopped(geom, 4), 1, 1);
  dst.copy_from(zeros, {.dst_ghosts = 1, .periodicity = geom});
  EXPECT_EQ(ParallelReduce(std::as_const(dst), Sum{}, NeighboursAlongX{}), 0);
}

TEST(Transfer, NamesWhatIsWrong) {
  const Geometry geom = unit_cube(8);
  const MultiFab src(chopped(geom, 8), 2, 0);
  MultiFab dst(chopped(geom, 4), 2, 1);
  EXPECT_TRUE(fails_with("dst_ghosts is (2,2,2), and the destination has (1,1,1)",
                         [&] { dst.copy_from(src, {.dst_ghosts = 2}); }));
  EXPECT_TRUE(fails_with("add_from: dst_ghosts", [&] { dst.add_from(src, {.dst_ghosts = -1}); }));
  EXPECT_TRUE(
      fails_with("add_from: asked for 2 component(s) from 1", [&] { dst.add_from(src, {.dst_comp = 1}); }));
  EXPECT_TRUE(fails_with("needs add_from", [&] { dst.copy_from(src, {.deposit = true}); }));
  EXPECT_TRUE(fails_with("more than its Geometry's period",
                         [&] { dst.copy_from(src, {.periodicity = coarsen(geom, 2)}); }));
  EXPECT_TRUE(fails_with("must not overlap", [&] { dst.add_from(dst); }));
}

TEST(Transfer, LayoutsMatchByDescent) {
  const Layout fine = chopped(unit_cube(16), 8);
  const Layout coarse = coarsen(fine, 2);
  EXPECT_TRUE(coarse.matches(fine) && fine.matches(coarse) && coarse != fine);
  EXPECT_TRUE(coarsen(coarse, 2).matches(refine(chopped(unit_cube(16), 8), {1, 2, 3})));
  EXPECT_EQ(refine(coarse, 2), fine);
  EXPECT_EQ(coarse.owners(), fine.owners());
  EXPECT_FALSE(chopped(unit_cube(32), 16).matches(fine));
}

}  // namespace ashlar::test
