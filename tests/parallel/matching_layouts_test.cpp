// Loops and fused launches over one layout that take fields on a coarsening or refinement of it.
#include "support/fields.hpp"

namespace ashlar::test {
namespace {

struct SumOfChildren {
  IntVect ratio;
  KOKKOS_FUNCTION double operator()(int i, int j, int k, const Array4<const double>& fine) const {
    const Box children = refine(Box({i, j, k}, {i, j, k}), ratio);
    double sum = 0;
    for (int z = children.lo()[2]; z <= children.hi()[2]; ++z) {
      for (int y = children.lo()[1]; y <= children.hi()[1]; ++y) {
        for (int x = children.lo()[0]; x <= children.hi()[0]; ++x) sum += fine(x, y, z);
      }
    }
    return sum;
  }
};

struct Restrict {
  SumOfChildren sum;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& coarse,
                                  const Array4<const double>& fine) const {
    coarse(i, j, k) = sum(i, j, k, fine);
  }
};

struct Prolong {
  IntVect ratio;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& fine,
                                  const Array4<const double>& coarse) const {
    fine(i, j, k) = coarse(coarsen(IntVect(i, j, k), ratio));
  }
};

struct ProlongBox {
  Prolong prolong;
  Array4<double> fine;
  Array4<const double> coarse;
  KOKKOS_FUNCTION void operator()(int i, int j, int k) const { prolong(i, j, k, fine, coarse); }
};

struct TimesParent {
  IntVect ratio;
  KOKKOS_FUNCTION double operator()(int i, int j, int k, const Array4<const double>& fine,
                                    const Array4<const double>& coarse) const {
    return fine(i, j, k) * coarse(coarsen(IntVect(i, j, k), ratio));
  }
};

void prolong_box_by_box(MultiFab& fine, const MultiFab& coarse, const IntVect& ratio) {
  for (const MFIter& mfi : fine.mfiter())
    ParallelFor(mfi.fabbox(), ProlongBox{{ratio}, fine.array(mfi), coarse.array(mfi)});
}

double tag_at(const MFIter& /*box*/, const IntVect& p, int /*n*/) { return tag(p); }

}  // namespace

TEST(MatchingLayouts, ShareLaunchesAndLoops) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Layout layout = random_layout(random, random.geometry(1, 6).domain(), 6, /*holes=*/true);
    const IntVect ratio = random.vect(1, 3);
    MultiFab fine(refine(layout, ratio), 1, ratio);
    MultiFab coarse(random.coin() ? layout : coarsen(fine.layout(), ratio), 1, 1);
    const auto restricted = [&](const MFIter&, const IntVect& p, int) {
      double sum = 0;
      for_each_point(Box(p * ratio, p * ratio + ratio - 1), [&](const IntVect& child) { sum += tag(child); });
      return sum;
    };
    const auto prolonged = [&](const MFIter&, const IntVect& p, int) { return tag(coarsen(p, ratio)); };

    fine.set(0);
    assign(fine, tag_at);
    ParallelFor(std::tie(coarse, std::as_const(fine)), Grow{1}, Restrict{{ratio}});
    EXPECT_TRUE(holds(coarse, restricted));

    assign(coarse, tag_at);
    double product = 0;
    for (const Box& box : fine.layout().boxes())
      for_each_point(box, [&](const IntVect& p) { product += tag(p) * tag(coarsen(p, ratio)); });
    EXPECT_EQ(ParallelReduce(std::tie(fine, coarse), Sum{}, TimesParent{ratio}), product);

    // The coarse field has fewer ghosts than the launch covers, and yet all that it needs.
    ParallelFor(std::tie(fine, std::as_const(coarse)), Grow{ratio}, Prolong{ratio});
    EXPECT_TRUE(holds(fine, prolonged));
    fine.set(0);
    prolong_box_by_box(fine, coarse, ratio);
    EXPECT_TRUE(holds(fine, prolonged));
  }
}

TEST(MatchingLayouts, AreOnlyThoseMadeFromEachOther) {
  MultiFab coarse(chopped(unit_cube(4), 2), 1, 0);
  MultiFab lookalike(chopped(unit_cube(8), 4), 1, 0);
  ASSERT_EQ(lookalike.layout(), refine(coarse.layout(), 2));
  EXPECT_TRUE(fails_with("must share one layout, or have ones that coarsen or refine made",
                         [&] { ParallelFor(std::tie(lookalike, coarse), Prolong{2}); }));
  EXPECT_TRUE(fails_with("another layout", [&] { lookalike.array(coarse.mfiter().begin()); }));
}

TEST(MatchingLayouts, DoNotServePointwiseWork) {
  MultiFab coarse(chopped(unit_cube(4), 2), 1, 0);
  MultiFab fine(refine(coarse.layout(), 2), 1, 0);
  EXPECT_TRUE(fails_with("different layouts", [&] { fine.add(coarse); }));
  EXPECT_TRUE(fails_with("different layouts", [&] { fine.linear_combination(1, fine, 1, coarse); }));
  EXPECT_TRUE(fails_with("different layouts", [&] { dot(fine, coarse); }));
  EXPECT_TRUE(fails_with("must share one layout", [&] { average_to_cells(fine, 0, coarse); }));
}

#ifdef ASHLAR_CHECKED
TEST(MatchingLayouts, AreCheckedForStaleGhostsAndBounds) {
  if (world().all_reduce(detail::on_gpu() ? 1 : 0, Max{}) == 1)
    GTEST_SKIP() << "the checks are made on the CPU";
  const Geometry geom = unit_cube(4);
  MultiFab coarse(Layout(BoxArray(geom.domain(), 2), Comm(MPI_COMM_SELF)), 1, 1);
  MultiFab fine(refine(coarse.layout(), 2), 1, 2);
  const auto fused = [&](int ratio) {
    ParallelFor(std::tie(fine, std::as_const(coarse)), Grow{2}, Prolong{ratio});
  };
  const std::function<void()> ways[] = {[&] { fused(2); }, [&] { prolong_box_by_box(fine, coarse, 2); }};
  for (const auto& prolong : ways) {
    coarse.set(1);
    coarse.fill_boundary(geom);
    prolong();
    coarse.scale(2);
    EXPECT_TRUE(fails_with("after its source changed", prolong));
  }
  coarse.fill_boundary(geom);
  EXPECT_TRUE(fails_with("outside its array", [&] { fused(1); }));
}
#endif

}  // namespace ashlar::test
