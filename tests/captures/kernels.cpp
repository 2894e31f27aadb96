// Pairs of kernels: one that compiles and, with FAULTS defined, its twin that must not. check.py reads the
// comments.
#include <ashlar/ashlar.hpp>
#include <string>
#include <vector>

#ifdef FAULTS
#define EITHER(right, wrong) wrong
#else
#define EITHER(right, wrong) right
#endif

using namespace ashlar;

struct Material {
  explicit Material(double k) : conductivity(k) {}
  double conductivity;
};

struct Counter {
  int calls = 0;
  KOKKOS_FUNCTION void operator()(int /*i*/, int /*j*/, int /*k*/) EITHER(const, ) {}
};

struct Table {
  Kokkos::View<double*> values;
  KOKKOS_FUNCTION void operator()(int i, int /*j*/, int /*k*/) const { values(i) = 0; }
};

struct Undeclared {};

template <>
inline constexpr bool ashlar::safe_on_device<EITHER(Table, Undeclared)> = true;

void changing(const Box& box, const Array4<double>& u, MultiFab& field, double n) {
  // refused: must not be mutable
  ParallelFor(box, KOKKOS_LAMBDA(int i, int j, int k) EITHER(, mutable) { u(i, j, k) = n; });
  // refused: must not be mutable
  ParallelFor(
      field, KOKKOS_LAMBDA(int i, int j, int k, Array4<double> v) EITHER(, mutable) { v(i, j, k) = n; });
  // refused: must not be mutable
  ParallelFor(box, Counter{});
  // refused: cannot take this launch's arguments
  ParallelFor(
      EITHER(field, std::as_const(field)),
      KOKKOS_LAMBDA(int i, int j, int k, Array4<double> v) { v(i, j, k) = 0; });
}

void owning(const Box& box, const Array4<double>& u, MultiFab& field, const Geometry& geom,
            const std::vector<double>& host, [[maybe_unused]] const std::string& name, const Table& table) {
  const DeviceBuffer<double> buffer(host);
  const auto weights = EITHER(buffer.span(), host);
  // refused: cannot be copied to a device
  ParallelFor(box, 2, KOKKOS_LAMBDA(int i, int j, int k, int n) { u(i, j, k) = weights[n]; });
  // refused: cannot be copied to a device
  ParallelReduce(field, Sum{}, KOKKOS_LAMBDA(int i, int, int, Array4<const double>) { return weights[i]; });
  // refused: cannot be copied to a device
  Stencil<1>(field, Walls(geom)).advance(1, KOKKOS_LAMBDA(const Stencil<1>::Point&) { return weights[0]; });
  // refused: cannot be copied to a device
  Wall::custom(KOKKOS_LAMBDA(const WallPoint&, const Array4<const double>&) { return weights[0]; });
  // refused: cannot be copied to a device
  cfl_limit(
      field, geom, KOKKOS_LAMBDA(int, int, int, Array4<const double>) { return RealVect(weights[0], 0, 0); });

  const auto text = EITHER(weights, name);
  // refused: cannot be copied to a device
  ParallelReduce(box, Max{}, KOKKOS_LAMBDA(int, int, int) { return text.size(); });

  const auto view = EITHER(borrow(table.values), table.values);
  // refused: cannot be copied to a device
  ParallelFor(box, KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) = view(i); });
  // refused: cannot be copied to a device
  ParallelFor(box, table);
  // refused: borrow takes a Kokkos::View
  borrow(table);

  const Kokkos::Array<double, EITHER(300, 400)> large{};
  // refused: at most 3072 bytes
  ParallelFor(box, KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) = large[i]; });

  // No compiler may take a class for a pointer only because it has no constexpr constructor.
  const Material material(2);
  ParallelFor(box, KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) = material.conductivity; });
}

struct Solver {
  double rate = 1;

  void step(const Box& box, const Array4<double>& u, const Geometry& geom, double* pointer) const {
    const auto values = EITHER(DeviceSpan<double>(pointer, 9), pointer);
    // refused when checked: a reference, `this` or a pointer
    ParallelFor(box, KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) = values[i] * geom.cell_size()[0]; });
#if !defined(__NVCC__)  // It refuses references itself.
    [[maybe_unused]] const double local = rate;
    // refused when checked: a reference, `this` or a pointer
    ParallelFor(box, [u, EITHER(local, this)](int i, int j, int k) { u(i, j, k) = EITHER(local, rate); });
    // refused when checked: a reference, `this` or a pointer
    ParallelFor(box, [EITHER(=, &)](int i, int j, int k) { u(i, j, k) = local; });
#endif
  }
};
