// Sound work raises none of the floating-point exceptions that programs trap.
#include <cfenv>
#include <cmath>

#include "support/fields.hpp"

namespace ashlar::test {
namespace kernels {

double limit_at_speed(const MultiFab& field, const Geometry& geom, const double speed) {
  return cfl_limit(
      field, geom, KOKKOS_LAMBDA(int, int, int, Array4<const double>) { return RealVect(speed, 0, 0); });
}

void invert(Stencil<1>& stencil, int steps) {
  stencil.advance(steps, KOKKOS_LAMBDA(const Stencil<1>::Point& u) { return 1 / u(0, 0, 0); });
}

}  // namespace kernels

// The flags are this thread's, which takes the first share of each launch on a CPU.
struct Traps : testing::Test {
  Geometry geom = unit_cube({9, 6, 4}, false);
  MultiFab field{Layout(BoxArray(geom.domain(), 9), Comm(MPI_COMM_SELF)), 1, 1};

  void SetUp() override { std::feclearexcept(FE_ALL_EXCEPT); }
  void TearDown() override {
    if (detail::on_gpu()) return;  // Its driver's arithmetic is not ours.
    EXPECT_EQ(std::fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW), 0);
  }
};

TEST_F(Traps, TheCourantLimitAtRest) {
  for (const double speed : {0.0, 1e-320})
    EXPECT_EQ(kernels::limit_at_speed(field, geom, speed), std::numeric_limits<double>::infinity());
}

TEST_F(Traps, AFormulaPastTheEndOfItsWall) {
  const Wall root = Wall::dirichlet([](double x, double y, double z) { return std::sqrt(x * y * z); });
  field.fill_boundary(Walls(geom).set(Wall::even()).set(2, Side::hi, root), 0);
  for (const MFIter& mfi : field.mfiter()) {
    const HostBox<double> box(field, mfi);
    EXPECT_NEAR(box.at(-1, 0, 4), 2 * std::sqrt(1.0 / (18 * 12)), 1e-15);
  }
}

TEST_F(Traps, AKernelThatDividesInAPassOfSeveralSteps) {
  field.set(2);
  Stencil<1> stencil(field, Walls(geom).set(Wall::even()), {3});
  kernels::invert(stencil, 3);
  EXPECT_EQ(field.max(), 0.5);
}

TEST_F(Traps, ReductionsOfNothingAndOfZeros) {
  EXPECT_EQ(field.sum() + norm2(field) + norm_inf(field) + min_location(field).value, 0);
  const MultiFab none(Layout(BoxArray(std::vector<Box>()), field.layout().comm()), 1, 0);
  EXPECT_EQ(none.sum() + norm2(none), 0);
  EXPECT_EQ(none.min(), std::numeric_limits<double>::infinity());
}

}  // namespace ashlar::test
