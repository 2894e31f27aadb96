// The conductivity on faces, for the methods that heat3d builds itself.
#include <sstream>

#include "heat3d.hpp"

using namespace ashlar;

namespace {

// It is 0 beside an infinite resistivity.
struct HarmonicMean {
  IntVect step;
  double factor;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& face,
                                  const Array4<const double>& resistivity) const {
    face(i, j, k) = 2 * factor / (resistivity(IntVect(i, j, k) - step) + resistivity(i, j, k));
  }
};

}  // namespace

double set_resistivity(MultiFab& resistivity, const Formula& conductivity, const Geometry& geom) {
  resistivity.set(conductivity, geom);
  if (const auto [least, cell] = min_location(resistivity); least < 0) {
    std::ostringstream message;
    message << conductivity.name() << ": is " << least << " at cell " << cell << "; it must not be negative";
    throw InputError(message.str());
  }
  const double greatest = resistivity.max();
  ParallelFor(
      resistivity, KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& r) {
        r(i, j, k) = 1 / Kokkos::fabs(r(i, j, k));
      });
  resistivity.fill_boundary(Walls(geom).set(Wall::extrapolate(0)), 0,
                            {.faces_only = true, .width = geom.reach(1)});
  return greatest;
}

void set_face_conductivity(MultiFab& faces, int axis, const MultiFab& resistivity, double factor) {
  ParallelFor(std::tie(faces, resistivity), HarmonicMean{IntVect::unit(axis), factor}, "heat3d::faces");
}
