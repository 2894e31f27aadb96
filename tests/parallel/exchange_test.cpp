// Filling ghosts without walls, copying between layouts, and summing ghosts back.
#include <map>

#include "support/fields.hpp"

namespace ashlar::test {
namespace kernels {

void set_slowly(MultiFab& field, int value) {
  ParallelFor(
      field, KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& u) {
        double x = u(i, j, k);
        for (int n = 0; n < (detail::has_gpu ? 3000 : 3); ++n) x = Kokkos::sqrt(x * x + 1);
        u(i, j, k) = x > 0 ? value : -1;
      });
}

}  // namespace kernels

namespace {

template <class T>
void expect_wrapped_ghosts(const Geometry& geom, const IntVect& box_size, const IntVect& nghost) {
  FabArray<T> field(chopped(geom, box_size), 1, nghost);
  assign_valid(field, tag);
  field.fill_boundary(geom);
  EXPECT_TRUE(holds(field, [&](const MFIter&, const IntVect& p, int) { return tag(wrapped(p, geom)); }));
}

// The boxes that hold `p` or a periodic image of it as a valid point, lowest first.
std::vector<int> holders(const Layout& layout, IndexType type, const Geometry& geom, const IntVect& p) {
  std::vector<int> found;
  for (int b = 0; b < layout.boxes().size(); ++b) {
    bool has = false;
    for_each_point(Box(0, type.nodal()), [&](const IntVect& image) {
      has = has ||
            convert(layout.boxes()[b], type).contains(wrapped(p, geom) + image * Periodicity(geom).period());
    });
    if (has) found.push_back(b);
  }
  return found;
}

}  // namespace

TEST(Ghosts, WrapRoundADomainThinnerThanThey) {
  const Geometry geom = unit_cube({8, 1, 2});
  EXPECT_EQ(tag(wrapped(-3, geom)), 10005);
  expect_wrapped_ghosts<double>(geom, 8, 3);
  expect_wrapped_ghosts<float>(geom, 2, 3);
  expect_wrapped_ghosts<int>(geom, 3, 3);
}

TEST(Ghosts, FillForTensOfThousandsOfBoxes) {
  if (world().size() != 2) GTEST_SKIP() << "once, on 2 ranks, is enough";
  expect_wrapped_ghosts<double>(unit_cube(64), 2, 1);
}

TEST(Ghosts, FillForLargeBoxes) {
  expect_wrapped_ghosts<double>(unit_cube({99, 70, 40}), {99, 35, 20}, {4, 2, 3});
}

TEST(Ghosts, WaitForTheKernelBeforeThem) {
  const Geometry geom = unit_cube(12);
  MultiFab field(chopped(geom, {12, 12, 6}), 1, 1);
  for (int round = 0; round < 200; ++round) {
    kernels::set_slowly(field, round);
    field.fill_boundary(geom);
    EXPECT_TRUE(holds(field, [&](const MFIter&, const IntVect&, int) { return round; }));
  }
}

TEST(Ghosts, TakeTheOwnersValueAndLeaveTheRestAlone) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const Geometry geom = random.geometry(1, 6);
    MultiFab field(random_layout(random, geom.domain(), 8, random.coin()), 3, random.vect(0, 3),
                   random.centring());
    const FillOptions options{Components::range(static_cast<int>(seed % 2), random.between(1, 2)),
                              random.coin(), random.vect(1, 3)};
    const auto own = [&](int box, const IntVect& p, int n) { return tag(wrapped(p, geom), n) + box / 64.0; };
    const auto before = [&](const MFIter& mfi, const IntVect& p, int n) {
      return mfi.validbox().contains(p) ? own(mfi.index(), p, n) : unset;
    };
    assign(field, before);
    field.fill_boundary(geom, options);
    EXPECT_TRUE(holds(field,
                      [&](const MFIter& mfi, const IntVect& p, int n) {
                        const std::vector<int> boxes = holders(field.layout(), field.type(), geom, p);
                        const bool asked = n >= options.comps.first &&
                                           n < options.comps.first + options.comps.count &&
                                           grow(mfi.validbox(), options.width).contains(p) &&
                                           (!options.faces_only || axes_outside(mfi.validbox(), p) <= 1);
                        return asked && !boxes.empty() ? own(boxes[0], p, n) : before(mfi, p, n);
                      }))
        << "seed " << seed;
  }
}

TEST(Ghosts, FillInTwoHalvesForSeveralFieldsAtOnce) {
  const Geometry geom = unit_cube({40, 36, 20});
  MultiFab a(chopped(geom, {40, 12, 10}), 1, 2);
  MultiFab b(a.layout(), 2, 2);
  assign_valid(a, tag);
  assign_valid(b, [](const IntVect& p, int n) { return -tag(p, n); });
  {
    const auto first = a.start_fill_boundary(geom);
    auto second = b.start_fill_boundary(geom);
    EXPECT_EQ(a.max(), tag(geom.domain().hi()));
    second.finish();
    second.finish();
  }
  EXPECT_TRUE(holds(a, [&](const MFIter&, const IntVect& p, int) { return tag(wrapped(p, geom)); }));
  EXPECT_TRUE(holds(b, [&](const MFIter&, const IntVect& p, int n) { return -tag(wrapped(p, geom), n); }));
}

TEST(Copy, GoesBetweenAnyTwoLayouts) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const Geometry geom(grow(random.geometry(2, 9).domain(), 1), {0, 0, 0}, {1, 1, 1}, {});
    const IndexType type = random.centring();
    FabArray<int> dst(random_layout(random, grow(geom.domain(), -1), 10, random.coin()), 3, random.vect(0, 2),
                      type);
    // A source whose layout has died must not leave its plan to the next one.
    for (int round = 0; round < 2; ++round) {
      FabArray<int> src(random_layout(random, geom.domain(), 10, random.coin()), 2, 1, type);
      assign_valid(src, tag);
      dst.set(-1);
      dst.copy_from(src, 0, 1, 2);
      EXPECT_TRUE(holds(dst,
                        [&](const MFIter& mfi, const IntVect& p, int n) {
                          return n > 0 && mfi.validbox().contains(p) &&
                                         !holders(src.layout(), type, geom, p).empty()
                                     ? tag(p, n - 1)
                                     : -1;
                        }))
          << "seed " << seed;
    }
  }
}

TEST(SumBoundary, AddsEveryCopyToItsOwnerWhateverTheRanks) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const Geometry geom = random.geometry(1, 6);
    const Layout layout = random_layout(random, geom.domain(), 8);
    MultiFab field(layout, 2, random.vect(0, 3), random.centring());
    const auto deposit = [](int box, const IntVect& p, int n) { return std::sin(box + tag(p, n)); };
    const auto before = [&](const MFIter& mfi, const IntVect& p, int n) {
      return deposit(mfi.index(), p, n);
    };
    std::map<double, double> totals;
    for (int b = 0; b < layout.boxes().size(); ++b) {
      for_each_point(grow(convert(layout.boxes()[b], field.type()), field.nghost()),
                     [&](const IntVect& p) { totals[tag(wrapped(p, geom))] += deposit(b, p, 1); });
    }
    assign(field, before);
    field.sum_boundary(geom, 1);
    const auto expected = [&](const MFIter& mfi, const IntVect& p, int n) {
      return n == 1 && mfi.validbox().contains(p) ? totals[tag(wrapped(p, geom))] : before(mfi, p, n);
    };
    EXPECT_TRUE(holds(field, expected, 1e-12)) << "seed " << seed;

    MultiFab alone(Layout(layout.boxes(), Comm(MPI_COMM_SELF)), 2, field.nghost(), field.type());
    assign(alone, before);
    alone.sum_boundary(geom, 1);
    EXPECT_EQ(norm1(field, 1, geom), norm1(alone, 1, geom)) << "seed " << seed;
  }
}

}  // namespace ashlar::test
