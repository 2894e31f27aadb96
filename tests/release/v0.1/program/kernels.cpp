// Launches, reductions and the device's memory.
#include "released_api.hpp"

namespace released {

struct Table {
  const double* values;
  KOKKOS_FUNCTION double operator()(int n) const { return values[n]; }
};

}  // namespace released

template <>
inline constexpr bool ashlar::safe_on_device<released::Table> = true;

namespace released {

using Numbers = std::vector<double>;

void buffers() {
  DeviceBuffer<double> buffer(Numbers{1, 2, 3, 4});
  DeviceBuffer<double> squares(4);
  check(squares.size() == 4);
  const DeviceSpan<const double> from = std::as_const(buffer).span();
  const DeviceSpan<double> to(squares.data(), squares.size());
  check(from.size() == 4 && from.data() == buffer.data() && buffer.span().size() == 4);
  ParallelFor(Box(0, {3, 0, 0}), KOKKOS_LAMBDA(int i, int, int) { to[i] = from[i] * from[i]; }, "squares");
  check(squares.to_host() == Numbers{1, 4, 9, 16});

  Numbers two = {-1, -2};
  squares.copy_from_host(two, 1);
  squares.copy_to_host(two, 2);
  check(two == Numbers{-2, 16});
  squares.copy_from_host(two);
  squares.copy_to_host(two);
  check(two == Numbers{-2, 16} && throws<Error>([&] { squares.copy_to_host(two, 3); }));
}

void raw_memory() {
  Numbers host = {5, 6, 7};
  const std::size_t bytes = 3 * sizeof(double);
  void* const first = device_allocate(bytes);
  void* const second = device_allocate(bytes);
  copy_to_device(first, host.data(), bytes);
  copy_on_device(second, first, bytes);
  synchronize();
#if defined(KOKKOS_ENABLE_CUDA)
  check(cudaStreamSynchronize(native_stream()) == cudaSuccess);
#elif defined(KOKKOS_ENABLE_HIP)
  check(hipStreamSynchronize(native_stream()) == hipSuccess);
#endif
  host.assign(3, 0);
  copy_to_host(host.data(), second, bytes);
  check(host == Numbers{5, 6, 7});

  static_assert(safe_on_device<Table> && !safe_on_device<Numbers>);
  const Table table{static_cast<const double*>(second)};
  const auto lent = borrow(table);
  check(ParallelReduce(Box(0, {2, 0, 0}), Sum{}, KOKKOS_LAMBDA(int i, int, int) { return lent(i); }) == 18);
  device_free(first);
  device_free(second);
}

void one_box() {
  const Box box({-1, 2, 0}, {1, 3, 1});
  DeviceBuffer<double> memory(2 * box.num_points());
  const Array4<double> u(memory.data(), box, 2);
  check(u.box() == box && u.ncomp() == 2 && u.data() == memory.data());
  check(u.stride(0) == 1 && u.stride(1) == 3 && u.stride(2) == 6 && u.stride(3) == 12);
  ParallelFor(
      box, 2, KOKKOS_LAMBDA(int i, int j, int k, int n) { u(i, j, k, n) = i + 10 * j + 100 * k + 1000 * n; },
      std::string("count"));
  check(memory.to_host()[0] == 19 && memory.to_host()[23] == 1131);

  const auto view = kokkos_view(u);
  check(view.extent(0) == 3 && view.extent(3) == 2 && view.data() == u.data());
  const auto lent = borrow(view);
  check(ParallelReduce(
            Box(0, 1), Max{}, KOKKOS_LAMBDA(int i, int j, int k) { return lent(i, j, k, 1); }) == 1130);

  ScratchFab<double> scratch(box, 1);
  const Array4<double> w = scratch.array();
  const Array4<const double> r = scratch.const_array();
  ParallelFor(box, KOKKOS_LAMBDA(int i, int j, int k) { w(i, j, k) = multiply_add(2, u({i, j, k}, 0), 1); });
  const auto value = KOKKOS_LAMBDA(int i, int j, int k) { return r(IntVect(i, j, k)); };
  check(ParallelReduce(box, Min{}, value) == 39 && ParallelReduce(box, Max{}, value, "largest") == 263);
  check(ParallelReduce(box, Sum{}, value) == 12 * 151);
}

void random_numbers() {
  const CellRandom random(42, 7);
  const Box cell({1, -2, 3}, {1, -2, 3});
  const double uniform =
      ParallelReduce(cell, Max{}, KOKKOS_LAMBDA(int i, int j, int k) { return random.uniform(i, j, k, 1); });
  const double normal =
      ParallelReduce(cell, Max{}, KOKKOS_LAMBDA(int i, int j, int k) { return random.normal(i, j, k, 1); });
  check(uniform == 0.44492282648690185 && near(normal, -1.693113915981026));
  check(CellRandom(42).uniform(1, -2, 3) == CellRandom(42, 0).uniform(1, -2, 3, 0));
  check(CellRandom(42).normal(1, -2, 3) == CellRandom(42, 0).normal(1, -2, 3, 0));
}

void many_boxes(const Comm& comm) {
  MultiFab a(brick_layout(comm), 1, 1);
  FabArray<int> b(a.layout(), 1, 0);
  ParallelFor(a, Grow{1}, KOKKOS_LAMBDA(int i, int j, int k, Write u) { u(i, j, k) = i; });
  const Grow layers{.width = {1, 0, 0}};
  const auto [width] = layers;
  check(width == IntVect::unit(0));
  ParallelFor(a, layers, KOKKOS_LAMBDA(int i, int j, int k, Write u) { u(i, j, k) *= 2; }, "double");
  ParallelFor(
      std::tie(b, std::as_const(a)),
      KOKKOS_LAMBDA(int i, int j, int k, const Array4<int>& n, Read u) {
        n(i, j, k) = static_cast<int>(u(i + 1, j, k));
      },
      "shift");
  const auto product = KOKKOS_LAMBDA(int i, int j, int k, Read u, const Array4<const int>& n) {
    return u(i, j, k) * n(i, j, k);
  };
  check(b.sum() == 576 && ParallelReduce(std::tie(a, b), Max{}, product, "product") == 14 * 16);

  const MultiFab nodes(a.layout(), 1, 0, IndexType::node());
  const auto one = KOKKOS_LAMBDA(int, int, int, Read) { return 1; };
  check(ParallelReduce(nodes, Sum{}, one) == 9 * 5 * 3);
  check(ParallelReduce(nodes, brick(true), Sum{}, one, "count") == 64);
}

void kernels_and_memory(const Comm& comm) {
  buffers();
  raw_memory();
  one_box();
  random_numbers();
  many_boxes(comm);
}

}  // namespace released
